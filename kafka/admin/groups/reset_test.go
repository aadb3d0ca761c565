package groups_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
)

func everywhere(kafka.TopicPartition) bool { return true }

func TestAResetGoesWhereItsPreviewSays(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, cluster, noon := b.Topic(2), b.Cluster(), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for i := range 10 {
		b.Write(topic, &kgo.Record{Value: []byte("v"), Timestamp: noon.Add(time.Duration(i) * time.Minute)})
	}
	b.DeleteBefore(topic, 0, 2)
	// The second partition is empty and has no commit.
	for name, c := range map[string]struct {
		target kafka.Target
		want   [2]int64
	}{
		"start": {kafka.Target{Start: true}, [2]int64{2, 0}}, "end": {kafka.Target{End: true}, [2]int64{10, 0}},
		"offset": {kafka.Target{Offset: new(int64(7))}, [2]int64{7, 0}}, "time": {kafka.Target{Time: noon.Add(150 * time.Second)}, [2]int64{3, 0}},
		"forward": {kafka.Target{By: new(int64(1))}, [2]int64{6, -1}}, "too far back": {kafka.Target{By: new(int64(-100))}, [2]int64{2, -1}},
	} {
		group := kafkatest.Name("g")
		commits := func() [2]int64 {
			g := observe(t, b, groups.Scope{Group: group})
			return [2]int64{g.Partitions[0].Committed, g.Partitions[1].Committed}
		}
		b.Commit(group, topic, map[int32]int64{0: 5})
		reset, err := groups.PlanReset(t.Context(), cluster, group, everywhere, c.target)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, name+": preview", [2]int64{reset.Moves[0].To, reset.Moves[1].To}, c.want)
		kafkatest.Equal(t, name+": before", commits(), [2]int64{5, -1})
		kafkatest.Must(t, reset.Apply(t.Context(), cluster))
		kafkatest.Equal(t, name+": after", commits(), c.want)
	}
}

func TestAGroupThatIsActiveOrHasMovedIsLeftAlone(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group, cluster := b.Topic(1), kafkatest.Name("g"), b.Cluster()
	b.Flood(topic, 0, 1, 10)
	b.Commit(group, topic, map[int32]int64{0: 5})
	reset, err := groups.PlanReset(t.Context(), cluster, group, everywhere, kafka.Target{Start: true})
	kafkatest.Must(t, err)
	b.Commit(group, topic, map[int32]int64{0: 6})
	kafkatest.Says(t, reset.Apply(t.Context(), cluster), "changed since the preview")

	member := b.Client(kgo.ClientID("worker"), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
	member.PollFetches(t.Context())
	kafkatest.Says(t, reset.Apply(t.Context(), cluster), "is active (worker on 127.0.0.1)")
	kafkatest.Says(t, groups.Delete(t.Context(), cluster, group), "has members")
	member.Close()
	kafkatest.Eventually(t, func() error { return groups.Delete(t.Context(), cluster, group) })
	if _, err := groups.NewObserver(cluster, groups.Scope{Group: group}).Observe(t.Context()); !groups.IsUnknown(err) {
		t.Errorf("the deleted group gave %v", err)
	}
}
