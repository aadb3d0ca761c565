package reader

import (
	"context"

	"batchscope/kafka"
)

// Range is the offsets of a partition from From up to, and not including, Until.
type Range struct{ From, Until int64 }

// Ranges reads the committed records in one range of each partition, with small fetches. It is for samples of many
// topics. take gets each partition's records in order, with the offset that the read has reached, and reports whether
// that partition has given enough. Cancelling closes connections, so the cluster should be a fork.
func Ranges(
	ctx context.Context, cluster *kafka.Cluster, topics []kafka.Topic, ranges map[kafka.TopicPartition]Range,
	take func(tp kafka.TopicPartition, rows []Row, reached int64) (enough bool), notify func(Notice),
) error {
	todo := spans{}
	var query Query
	for _, topic := range topics {
		query.Topics = append(query.Topics, topic.Name)
	}
	for tp, one := range ranges {
		todo[tp] = span{one.From, one.Until}
	}
	s := scanner{
		cluster: cluster, query: query, readState: &readState{},
		fetchBytes: pageFetchBytes, patience: pagePatience, report: notify,
	}
	p := pager[Row]{scanner: s, topics: topics, decode: rowDecoder{}.decode}
	return p.scan(ctx, todo, func(tp kafka.TopicPartition, got decoded[Row]) bool {
		return take(tp, got.items, got.covered.until)
	})
}
