package timeline_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/state/stats"
	"batchscope/views/kit/timeline"
)

func TestATimelineCountsClientsThatShareAName(t *testing.T) {
	events := timeline.RebalanceEvents([]stats.Rebalance{{Joined: []string{"app", "audit", "app"}, Left: []string{"app"}, Settled: true}})
	kafkatest.Equal(t, "the event", events[0].Text, "2 × app, audit joined · app left · stable within 100 ms")
}
