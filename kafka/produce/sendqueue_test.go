package produce_test

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/produce"
	"batchscope/kafka/serde"
)

func TestAFlushAfterStoppingTrafficCoversItsLastRecord(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	producer := produce.New(b.Cluster(), kafkatest.Settings(t), nil)
	queue := produce.NewSendQueue(producer)
	defer queue.Close(t.Context())
	// Each record is slow to make, so the traffic is stopped in the middle of one.
	slow := produce.Field{Text: bytes.Repeat([]byte("{{int 1 9}}"), 50_000), Format: serde.String}
	topic := b.Topic(1)
	source, err := produce.NewSource(produce.Draft{Topic: topic, Templated: true, Value: slow}, 1)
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
		kafkatest.Must(t, queue.Do(producer.Flush)())
		flushed := traffic.Tally()
		<-traffic.Done()
		kafkatest.Equal(t, "the tally at the end", traffic.Tally(), flushed)
	}
}

func TestARecordOnItsWayToTheProducerCountsAsUnsettled(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	cluster, topic := b.Cluster(), b.Topic(1)
	// In short rounds, since on a busy machine one long round outlasts the longest linger.
	for range 6 {
		countWhileLingering(t, produce.New(cluster, kafkatest.Settings(t, "linger.ms=60000"), nil), topic)
	}
}

func countWhileLingering(t *testing.T, producer *produce.Producer, topic string) {
	queue := produce.NewSendQueue(producer)
	defer queue.Close(t.Context())
	for sent := int64(1); sent <= 25; sent++ {
		queue.Send(&produce.Message{Topic: topic})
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
