package proxy_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

func TestRedeliverLeavesATransactionalServiceWithEachOutputOnce(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, output, p := b.Topic(1), b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "redeliver")
	b.Write(topic, kafkatest.Values(0, "a", "b")...)
	session, err := kgo.NewGroupTransactSession(kgo.SeedBrokers(p.Address()), kgo.ConsumerGroup(topic),
		kgo.ConsumeTopics(topic), kgo.TransactionalID(topic), kgo.HeartbeatInterval(100*time.Millisecond))
	must(t, err)
	defer session.Close()
	for _, want := range []bool{false, true} {
		values := poll(t, session.Client(), 2)
		must(t, session.Begin())
		send(t, session.Client(), output, values...)
		committed, err := session.End(t.Context(), kgo.TryCommit)
		must(t, err)
		kafkatest.Equal(t, "whether the transaction was committed", committed, want)
	}
	kafkatest.Equal(t, "the output", kafkatest.ValuesOf(b.CommittedLog(output)), []string{"a", "b"})
}

func TestTheAddedMemberLeavesWhenTheProxyStops(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster())
	required(t, p, "rebalance")
	members := func() int {
		groups, err := b.Admin.DescribeGroups(t.Context(), topic)
		must(t, err)
		return len(groups[topic].Members)
	}
	// The consumer never finishes giving up its partitions.
	member(p, topic, groupProtocols["eager"], kgo.WithContext(t.Context()),
		kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) { <-t.Context().Done() }))
	kafkatest.Eventually(t, func() error {
		if count := members(); count != 2 {
			return fmt.Errorf("the group has %d members", count)
		}
		return nil
	})
	p.Close(0)
	kafkatest.Equal(t, "the members", members(), 1)
	kafkatest.Says(t, whyUnused(p), "the run ended before")
}
