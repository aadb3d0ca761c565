package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

// OpenTransaction is a transaction that holds back a partition's last stable offset.
type OpenTransaction struct {
	ProducerID  int64
	FirstOffset int64
	// ID and Began come from the transaction's coordinator, and are zero if it would not say.
	ID    string
	Began time.Time
}

// OpenTransactions asks a partition's leader which producers are in a transaction there, oldest first.
func (c *Cluster) OpenTransactions(ctx context.Context, tp TopicPartition) (open []OpenTransaction, err error) {
	c.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		var topics kadm.DescribedProducersTopics
		if topics, err = admin.DescribeProducers(ctx, kadm.TopicsSet{tp.Topic: {tp.Partition: {}}}); err != nil {
			return
		}
		partition := topics[tp.Topic].Partitions[tp.Partition]
		err = partition.Err
		for _, producer := range partition.ActiveProducers {
			if producer.CurrentTxnStartOffset >= 0 {
				open = append(open, OpenTransaction{ProducerID: producer.ProducerID, FirstOffset: producer.CurrentTxnStartOffset})
			}
		}
	})
	slices.SortFunc(open, func(a, b OpenTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	return open, TopicProblem(tp.Topic, err)
}

// Identify adds the transactional id and the start time, where the coordinator gives them.
func (c *Cluster) Identify(ctx context.Context, open OpenTransaction) OpenTransaction {
	c.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		listed, _ := admin.ListTransactions(ctx, []int64{open.ProducerID}, nil)
		for id := range listed {
			open.ID = id
			described, _ := admin.DescribeTransactions(ctx, id)
			if began := described[id].StartTimestamp; began > 0 {
				open.Began = time.UnixMilli(began)
			}
		}
	})
	return open
}
