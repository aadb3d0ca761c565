package timeline_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/kit/timeline"
)

func TestATimelineCountsClientsThatShareAName(t *testing.T) {
	events := timeline.GroupEvents(&ledger.Group{Rebalances: []ledger.Rebalance{
		{Joined: []string{"app", "audit", "app"}, Left: []string{"app"}, Settled: true},
	}})
	kafkatest.Equal(t, "the event", events[0].Text, "2 × app, audit joined · app left · stable within 100 ms")
}
