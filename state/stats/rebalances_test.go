package stats_test

import (
	"strings"
	"testing"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
	"batchscope/state/stats"
)

// look is a group of two partitions, with each member's written as in "a=0 b=1".
func look(status, members string) []groups.Group {
	g := groups.Group{Name: "g", State: status, Partitions: []groups.Lag{{TopicPartition: kafka.TopicPartition{Topic: "t"}}, {TopicPartition: kafka.TopicPartition{Topic: "t", Partition: 1}}}}
	for pair := range strings.FieldsSeq(members) {
		name, digits, _ := strings.Cut(pair, "=")
		member := groups.Member{ID: name, ClientID: name, Subscribed: []string{"t"}}
		for _, digit := range digits {
			member.Assigned = append(member.Assigned, kafka.TopicPartition{Topic: "t", Partition: digit - '0'})
		}
		g.Members = append(g.Members, member)
	}
	return []groups.Group{g}
}

func TestACooperativeRebalanceIsOneEventWithBoundsOnItsTime(t *testing.T) {
	var timeline stats.Rebalances
	start := time.Unix(0, 0)
	for second, seen := range [][]groups.Group{
		look("Stable", "a=01"), look("PreparingRebalance", "a= b="), look("Stable", "a=0 b="), look("Stable", "a=0 b=1"), look("Stable", "a=0 b=1"),
	} {
		timeline.Observe(start.Add(time.Duration(second)*time.Second), seen)
	}
	kafkatest.Equal(t, "timeline", timeline.Of("g"), []stats.Rebalance{{
		At: start.Add(time.Second), Joined: []string{"b"}, Stayed: 1, Settled: true, Seen: 2 * time.Second, AtMost: 3 * time.Second,
		Moves: []stats.Handover{{TopicPartition: kafka.TopicPartition{Topic: "t", Partition: 1}, From: "a", To: "b"}},
	}})
	timeline.Observe(start.Add(time.Minute), look("Stable", "a=01"))
	kafkatest.Equal(t, "after a gap in the looks, unwatched", timeline.Of("g")[1].Unwatched, true)
}

func TestABrokerThatAnswersWithAnOlderEpochMakesNoFailover(t *testing.T) {
	var timeline stats.Failovers
	for second, p := range []kafka.Partition{{Leader: 1, ISR: []int32{1, 2}}, {Leader: 2, Epoch: 1, ISR: []int32{2}}, {Leader: 1, ISR: []int32{1, 2}}} {
		timeline.Observe(time.Unix(int64(second), 0), []kafka.Topic{{Name: "t", Partitions: []kafka.Partition{p}}})
	}
	kafkatest.Equal(t, "shifts", len(timeline.Shifts), 1)
	kafkatest.Equal(t, "dropped", timeline.Shifts[0].Dropped(), []int32{1})
}
