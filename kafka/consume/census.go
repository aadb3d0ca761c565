package consume

import (
	"cmp"
	"context"

	"batchscope/kafka"
	"batchscope/kafka/partition"
)

// KeyCensus looks at where the keys of about so many of a topic's latest records lie. With an error it holds those that could be read.
func KeyCensus(ctx context.Context, cluster *kafka.Cluster, topic string, records int) (census partition.Census, err error) {
	const bytesEach = 64 << 10
	var coverage Coverage
	query, report := Query{Topics: []string{topic}}, func(notice Notice) { coverage = coverage.with(notice) }
	plan, todo, err := newPlan(ctx, cluster, query, report)
	if err != nil {
		return census, err
	}
	s := scanner{cluster: cluster, query: query, ledger: &ledger{}, fetchBytes: bytesEach, patience: pagePatience, report: report}
	count := plan.first.Topics[0].Count()
	reap := newRowReaper(ctx, query, nil)
	keysOnly := func(c chunk, budget int) harvest[Row] {
		got := reap(c, budget)
		for i := range got.items {
			row := &got.items[i]
			row.Value, row.Headers, row.Size = nil, nil, len(row.Key)
		}
		return got
	}
	sampler := pager[Row]{scanner: s, topics: plan.first.Topics, reap: keysOnly, count: 1 + records/int(count), bytes: bytesEach}
	found, err := sampler.last(ctx, todo)
	for _, sampled := range found.interleaved() {
		// It is a sample, so a key for which there was no room is not read again.
		if row := sampled.item; row != nil {
			census.Add(row.Key, row.Partition, count)
		}
	}
	return census, cmp.Or(err, coverage.FirstUnreadable())
}
