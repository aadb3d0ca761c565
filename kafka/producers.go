package kafka

import (
	"cmp"
	"context"
	"fmt"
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

// Name is what to call it in a sentence.
func (t OpenTransaction) Name() string {
	switch {
	case t.ID != "":
		return fmt.Sprintf("transaction %q", t.ID)
	case t.ProducerID >= 0:
		return fmt.Sprintf("a transaction of producer %d", t.ProducerID)
	}
	return "a transaction"
}

// ActiveProducer is an idempotent producer that a partition's leader remembers. A leader keeps no note of any other kind.
type ActiveProducer struct {
	ID       int64
	Epoch    int16
	Sequence int32
	// LastWrite is the time that its latest batch carried, in epoch milliseconds.
	LastWrite int64
	// TransactionFrom is the first offset of its open transaction, and -1 if it has none.
	TransactionFrom int64
}

// ActiveProducers asks a partition's leader for them, the latest to write first.
func (c *Cluster) ActiveProducers(ctx context.Context, tp TopicPartition) (active []ActiveProducer, err error) {
	c.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		var topics kadm.DescribedProducersTopics
		if topics, err = admin.DescribeProducers(ctx, kadm.TopicsSet{tp.Topic: {tp.Partition: {}}}); err != nil {
			return
		}
		partition := topics[tp.Topic].Partitions[tp.Partition]
		err = partition.Err
		for _, p := range partition.ActiveProducers {
			active = append(active, ActiveProducer{p.ProducerID, p.ProducerEpoch, p.LastSequence, p.LastTimestamp, p.CurrentTxnStartOffset})
		}
	})
	slices.SortFunc(active, func(a, b ActiveProducer) int {
		return cmp.Or(cmp.Compare(b.LastWrite, a.LastWrite), cmp.Compare(a.ID, b.ID))
	})
	return active, TopicProblem(tp.Topic, err)
}

// OpenTransactions lists the producers that are in a transaction in a partition, oldest first.
func (c *Cluster) OpenTransactions(ctx context.Context, tp TopicPartition) (open []OpenTransaction, err error) {
	active, err := c.ActiveProducers(ctx, tp)
	for _, producer := range active {
		if producer.TransactionFrom >= 0 {
			open = append(open, OpenTransaction{ProducerID: producer.ID, FirstOffset: producer.TransactionFrom})
		}
	}
	slices.SortFunc(open, func(a, b OpenTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	return open, err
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
