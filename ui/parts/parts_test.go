package parts_test

import (
	"testing"

	tb "batchscope/demo/testbroker"
	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/state"
	"batchscope/ui/parts"
)

func TestATimelineCountsClientsThatShareAName(t *testing.T) {
	events := parts.RebalanceEvents([]state.Rebalance{{Joined: []string{"app", "audit", "app"}, Left: []string{"app"}, Settled: true}})
	tb.Equal(t, "the event", events[0].Text, "2 × app, audit joined · app left · stable within 100 ms")
}

func TestADeadLetterShowsWhichHeadersItLacks(t *testing.T) {
	record := &kafka.Record{Record: batch.Record{Headers: []batch.Header{
		{Key: "__connect.errors.connector.name", Value: []byte("sink")},
		{Key: "__connect.errors.exception.message", Value: []byte("not JSON")},
	}}}
	tb.Equal(t, "the cause", parts.Cause(record), "dead letter of sink, task ?, from ? p? offset ?: ? in ?: not JSON")
	tb.Equal(t, "an ordinary record's", parts.Cause(&kafka.Record{}), "")
}
