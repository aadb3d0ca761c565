package graph_test

import (
	"fmt"
	"testing"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/graph"
	"batchscope/kafka/traffic/ledger"
)

// BenchmarkBuild maps 5,000 topics and 5,000 groups, for the first time and again with the same nodes and arrows.
func BenchmarkBuild(b *testing.B) {
	found := event.Survey{Topics: &event.TopicList{}, Groups: &event.GroupList{}, Tally: &event.Tally{}}
	for i := range 5000 {
		topic, group := fmt.Sprintf("topic-%04d", i), fmt.Sprintf("group-%04d", i)
		found.Topics.Topics = append(found.Topics.Topics, event.ListedTopic{Name: topic, Partitions: 3})
		found.Groups.Groups = append(found.Groups.Groups, outline(group, "a b", topic, topic))
		found.Tally.Logs = append(found.Tally.Logs, event.LogTally{Topic: topic, End: 10_000})
		found.Tally.Commits = append(found.Tally.Commits, event.CommitTally{Group: group, Topic: topic, Lag: int64(i * 7 % 100)})
	}
	snapshot := ledger.Fold(event.Event{At: 1, Survey: &found}).Snapshot(1)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			new(graph.Builder).Build(snapshot)
		}
	})
	b.Run("again", func(b *testing.B) {
		var builder graph.Builder
		builder.Build(snapshot)
		for b.Loop() {
			builder.Build(snapshot)
		}
	})
}
