package topics_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/kafkatest"
)

func TestATopicIsCreatedChangedGrownTrimmedAndDeleted(t *testing.T) {
	t.Parallel()
	b, ctx, name := kafkatest.New(t), t.Context(), kafkatest.Name("t")
	cluster := b.Cluster()
	kafkatest.Says(t, topics.Create(ctx, cluster, topics.NewTopic{Name: "no spaces"}), "cannot be used")
	topic := topics.NewTopic{Name: name, Partitions: 2, Replicas: topics.BrokerDefault, Configs: map[string]string{"retention.ms": "-1"}}
	kafkatest.Must(t, topics.Create(ctx, cluster, topic))
	if err := topics.Create(ctx, cluster, topic); !errors.Is(err, kerr.TopicAlreadyExists) {
		t.Errorf("creating it again gave %v", err)
	}
	b.AwaitPartitions(name, 2)

	own := func(want ...string) {
		t.Helper()
		kafkatest.Eventually(t, func() error {
			configs, err := topics.Configs(ctx, cluster, name)
			var got []string
			for i := 0; i < len(configs) && configs[i].Origin == topics.OnTopic; i++ {
				got = append(got, configs[i].Name+"="+configs[i].Value)
			}
			if !slices.Equal(got, want) {
				return errors.Join(err, fmt.Errorf("the list begins with %v", got))
			}
			return nil
		})
	}
	kafkatest.Must(t, topics.SetConfig(ctx, cluster, name, "min.insync.replicas", new("2")))
	own("min.insync.replicas=2", "retention.ms=-1")
	kafkatest.Must(t, topics.SetConfig(ctx, cluster, name, "min.insync.replicas", nil))
	own("retention.ms=-1")

	kafkatest.Must(t, topics.Grow(ctx, cluster, name, 3))
	b.AwaitPartitions(name, 3)
	b.Write(name, slices.Concat(kafkatest.Values(0, "a", "b", "c"), kafkatest.Values(1, "d"), kafkatest.Values(2, "e"))...)
	firstTwo := func(p int32) bool { return p < 2 }
	_, err := topics.PlanDeletion(ctx, cluster, name, firstTwo, kafka.Target{Offset: new(int64(2))})
	kafkatest.Says(t, err, "offset 2 is past the end of "+name+" p1")
	deletion, err := topics.PlanDeletion(ctx, cluster, name, firstTwo, kafka.Target{Offset: new(int64(1))})
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "offsets planned", deletion.Offsets, 2)
	kafkatest.Equal(t, "records after the plan", len(b.Log(name)), 5)
	kafkatest.Must(t, deletion.Apply(ctx, cluster))
	kafkatest.Equal(t, "records left", kafkatest.ValuesOf(b.Log(name)), []string{"b", "c", "e"})

	kafkatest.Must(t, topics.Delete(ctx, cluster, name))
	kafkatest.Eventually(t, func() error {
		if _, err := cluster.Topic(ctx, name); !kafka.IsUnknownTopic(err) {
			return errors.New("the topic is still there")
		}
		return nil
	})
}
