package producer_test

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"batchscope/kafka/admin/topics"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/producer"
)

func TestAFlushAfterStoppingTrafficCoversItsLastRecord(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	p := producer.New(b.Cluster(), kafkatest.Settings(t), nil)
	queue := producer.NewSendQueue(p)
	defer queue.Close(t.Context())
	// Each record is slow to make, so the traffic is stopped in the middle of one.
	slow := producer.Field{Text: bytes.Repeat([]byte("{{int 1 9}}"), 50_000), Format: serde.String}
	topic := b.Topic(1)
	source, err := producer.NewSource(producer.Draft{Topic: topic, Templated: true, Value: slow}, 1)
	kafkatest.Must(t, err)
	for range 5 {
		traffic := queue.StartTraffic(topic, source, 0, 0)
		kafkatest.Eventually(t, func() error {
			if traffic.Tally().Stored == 0 {
				return errors.New("nothing is stored yet")
			}
			return nil
		})
		queue.StopTraffic()
		kafkatest.Must(t, queue.Do(p.Flush)())
		flushed := traffic.Tally()
		<-traffic.Done()
		kafkatest.Equal(t, "the tally at the end", traffic.Tally(), flushed)
	}
}

func TestARecordOnItsWayToTheProducerCountsAsUnsettled(t *testing.T) {
	// It runs alone: it spins on one core, and needs another for the queue.
	b := kafkatest.New(t)
	cluster, topic := b.Cluster(), b.Topic(1)
	// In short rounds, since on a busy machine one long round outlasts the longest linger.
	for range 6 {
		countWhileLingering(t, producer.New(cluster, kafkatest.Settings(t, "linger.ms=60000"), nil), topic)
	}
}

func countWhileLingering(t *testing.T, p *producer.Producer, topic string) {
	queue := producer.NewSendQueue(p)
	defer queue.Close(t.Context())
	for sent := int64(1); sent <= 25; sent++ {
		queue.Send(&producer.Message{Topic: topic})
		var handed atomic.Bool
		queue.Do(func(context.Context) error {
			handed.Store(true)
			return nil
		})
		// The count is taken without a pause, since the record changes hands in a moment.
		for !handed.Load() {
			if unsettled := queue.Unsettled(); unsettled < sent {
				t.Fatalf("%d records linger, and %d are counted", sent, unsettled)
			}
		}
	}
}

func TestASendWaitsForTheCreationOfItsTopicAndOfNoOther(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	cluster, existing, future := b.Cluster(), b.Topic(1), b.Topic(1)
	b.DeleteTopic(future)
	queue := producer.NewSendQueue(producer.New(cluster, kafkatest.Settings(t), nil))
	defer queue.Close(t.Context())
	// The topic comes to exist only if the queue waits for it.
	var awaited atomic.Bool
	queue.AwaitCreation(future, func() error {
		awaited.Store(true)
		return topics.Create(t.Context(), cluster, topics.NewTopic{Name: future, Partitions: 1, Replicas: 1})
	})

	kafkatest.Must(t, queue.Send(&producer.Message{Topic: existing})()[0].Err)
	kafkatest.Equal(t, "a send to another topic waited", awaited.Load(), false)
	kafkatest.Must(t, queue.Send(&producer.Message{Topic: future, Value: []byte("first")})()[0].Err)
	kafkatest.Equal(t, "the new topic's log", kafkatest.ValuesOf(b.Log(future)), []string{"first"})
}
