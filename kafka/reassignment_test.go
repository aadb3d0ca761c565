//go:build apache

package kafka_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

func TestAThrottledReassignmentIsNotOutOfSync(t *testing.T) {
	b := kafkatest.New(t)
	topic, cluster, admin := b.TopicOn(1), b.Cluster(), kadm.NewClient(b.Client())
	// A follower's first fetch is not throttled, so there must be more than one fetch takes.
	noise := make([]byte, 900_000)
	_, _ = rand.Read(noise)
	for range 6 {
		b.Write(topic, &kgo.Record{Value: noise})
	}
	_, err := admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "follower.replication.throttled.replicas", Value: new("*")}}, topic)
	kafkatest.Must(t, err)
	_, err = admin.AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{{Name: "follower.replication.throttled.rate", Value: new("1")}}, 2)
	kafkatest.Must(t, err)
	t.Cleanup(func() {
		_, err := admin.AlterBrokerConfigs(context.Background(), []kadm.AlterConfig{{Op: kadm.DeleteConfig, Name: "follower.replication.throttled.rate"}}, 2)
		kafkatest.Must(t, err)
	})
	_, err = admin.AlterPartitionAssignments(t.Context(), kadm.AlterPartitionAssignmentsReq{topic: {0: {2}}})
	kafkatest.Must(t, err)
	kafkatest.Eventually(t, func() error {
		described, err := cluster.Topic(t.Context(), topic)
		kafkatest.Must(t, err)
		cluster.NoteReassignments(t.Context(), described)
		if p := described.Partitions[0]; !slices.Equal(p.Adding, []int32{2}) || !slices.Equal(p.Removing, []int32{1}) || len(p.OutOfSync()) > 0 {
			return fmt.Errorf("it is %+v", p)
		}
		return nil
	})
}
