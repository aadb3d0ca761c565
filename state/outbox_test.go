package state_test

import (
	"bytes"
	"errors"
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
	source, err := produce.NewSource(produce.Draft{Topic: b.Topic(1), Templated: true, Value: slow}, 1)
	testbroker.Must(t, err)
	for range 5 {
		traffic := outbox.StartTraffic(source, 0, 0)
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
