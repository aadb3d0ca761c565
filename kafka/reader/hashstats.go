package reader

import (
	"cmp"
	"context"

	"batchscope/kafka"
	"batchscope/kafka/partition"
)

// KeyHashStats looks at where the keys of about so many of a topic's latest records lie. With an error it holds those that could be read.
func KeyHashStats(ctx context.Context, cluster *kafka.Cluster, topic string, records int) (stats partition.HashStats, err error) {
	const bytesEach = 64 << 10
	var coverage Coverage
	query, report := Query{Topics: []string{topic}}, func(notice Notice) { coverage = coverage.with(notice) }
	plan, todo, err := newPlan(ctx, cluster, query, report)
	if err != nil {
		return stats, err
	}
	s := scanner{cluster: cluster, query: query, readState: &readState{}, fetchBytes: bytesEach, patience: pagePatience, report: report}
	count := plan.first.Topics[0].Count()
	decode := newRowDecoder(ctx, query, nil)
	keysOnly := func(c chunk, budget int) decoded[Row] {
		got := decode(c, budget)
		for i := range got.items {
			row := &got.items[i]
			row.Value, row.Headers, row.Size = nil, nil, len(row.Key)
		}
		return got
	}
	sampler := pager[Row]{scanner: s, topics: plan.first.Topics, decode: keysOnly, count: 1 + records/int(count), bytes: bytesEach}
	found, err := sampler.last(ctx, todo)
	for _, sampled := range found.interleaved() {
		// It is a sample, so a key for which there was no room is not read again.
		if row := sampled.item; row != nil {
			stats.Add(row.Key, row.Partition, count)
		}
	}
	return stats, cmp.Or(err, coverage.FirstUnreadable())
}
