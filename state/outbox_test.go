package state_test

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"batchscope/demo/testbroker"
	"batchscope/kafka/produce"
	"batchscope/kafka/serde"
	"batchscope/state"
)

func TestAFlushAfterStoppingTrafficCoversItsLastRecord(t *testing.T) {
	t.Parallel()
	b := testbroker.New(t)
	producer := produce.New(b.Cluster(), testbroker.Settings(t))
	outbox := state.NewOutbox(producer)
	defer outbox.Close(t.Context())
	// Each record is slow to make, so the traffic is stopped in the middle of one.
	slow := produce.Field{Text: bytes.Repeat([]byte("{{int 1 9}}"), 50_000), Format: serde.String}
	topic := b.Topic(1)
	source, err := produce.NewSource(produce.Draft{Topic: topic, Templated: true, Value: slow}, 1)
	testbroker.Must(t, err)
	for range 5 {
		traffic := outbox.StartTraffic(topic, source, 0, 0)
		testbroker.Eventually(t, func() error {
			if traffic.Tally().Stored == 0 {
				return errors.New("nothing is stored yet")
			}
			return nil
		})
		outbox.StopTraffic()
		testbroker.Must(t, outbox.Do(producer.Flush)())
		flushed := traffic.Tally()
		<-traffic.Done()
		testbroker.Equal(t, "the tally at the end", traffic.Tally(), flushed)
	}
}

func TestARecordOnItsWayToTheProducerCountsAsUnsettled(t *testing.T) {
	t.Parallel()
	b := testbroker.New(t)
	producer := produce.New(b.Cluster(), testbroker.Settings(t, "linger.ms=60000", "batch.size=1000000"))
	outbox := state.NewOutbox(producer)
	defer outbox.Close(t.Context())
	topic := b.Topic(1)
	for sent := int64(1); sent <= 500; sent++ {
		outbox.Send(&produce.Message{Topic: topic})
		var handed atomic.Bool
		outbox.Do(func(context.Context) error {
			handed.Store(true)
			return nil
		})
		// The count is taken without a pause, since the record changes hands in a moment.
		for !handed.Load() {
			if unsettled := outbox.Unsettled(); unsettled < sent {
				t.Fatalf("%d records linger, and %d are counted", sent, unsettled)
			}
		}
	}
}
