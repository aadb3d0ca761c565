package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"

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
	return t.Event().Name()
}

// Event is the transaction as plain data.
func (t OpenTransaction) Event() event.OpenTransaction {
	return event.OpenTransaction{ID: event.Text(t.ID), ProducerID: t.ProducerID, FirstOffset: t.FirstOffset}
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
func (c *Cluster) ActiveProducers(ctx context.Context, tp TopicPartition) ([]ActiveProducer, error) {
	all, err := c.describeProducers(ctx, tp.Topic, tp.Partition)
	active := all[tp.Partition]
	slices.SortFunc(active, func(a, b ActiveProducer) int {
		return cmp.Or(cmp.Compare(b.LastWrite, a.LastWrite), cmp.Compare(a.ID, b.ID))
	})
	return active, err
}

// TopicProducers asks the leaders of all a topic's partitions. It gives what it can, and the first failure.
func (c *Cluster) TopicProducers(ctx context.Context, topic Topic) (map[int32][]ActiveProducer, error) {
	partitions := make([]int32, len(topic.Partitions))
	for i, p := range topic.Partitions {
		partitions[i] = p.ID
	}
	return c.describeProducers(ctx, topic.Name, partitions...)
}

func (c *Cluster) describeProducers(ctx context.Context, topic string, partitions ...int32) (active map[int32][]ActiveProducer, err error) {
	active = map[int32][]ActiveProducer{}
	c.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		var asked kadm.TopicsSet
		asked.Add(topic, partitions...)
		var topics kadm.DescribedProducersTopics
		topics, err = admin.DescribeProducers(ctx, asked)
		for id, partition := range topics[topic].Partitions {
			err = cmp.Or(err, partition.Err)
			for _, p := range partition.ActiveProducers {
				active[id] = append(active[id], ActiveProducer{p.ProducerID, p.ProducerEpoch, p.LastSequence, p.LastTimestamp, p.CurrentTxnStartOffset})
			}
		}
	})
	return active, TopicProblem(topic, err)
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
