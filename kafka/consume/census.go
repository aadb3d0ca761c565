package consume

import (
	"context"

	"batchscope/kafka"
	"batchscope/kafka/partition"
)

// KeyCensus looks at where a topic's latest keys lie. It is empty if they cannot be read.
func KeyCensus(ctx context.Context, cluster *kafka.Cluster, topic string) (census partition.Census) {
	const records, bytesEach = 100, 64 << 10
	query, ignore := Query{Topics: []string{topic}}, func(Notice) {}
	plan, todo, err := newPlan(ctx, cluster, query, ignore)
	if err != nil {
		return census
	}
	s := scanner{cluster: cluster, query: query, ledger: &ledger{}, fetchBytes: bytesEach, patience: pagePatience, report: ignore}
	count := plan.first.Topics[0].Count()
	sampler := pager[Row]{scanner: s, topics: plan.first.Topics, reap: newRowReaper(ctx, query, false, nil), count: 1 + records/int(count), bytes: bytesEach}
	found, _ := sampler.last(ctx, todo)
	for _, row := range found.items() {
		census.Add(row.Key, row.Partition, count)
	}
	return census
}
