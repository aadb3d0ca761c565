package proxy_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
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

func TestRebalanceMakesANewGroupSkipNothing(t *testing.T) {
	t.Parallel()
	for name, protocol := range groupProtocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster(), "rebalance")
			b.Write(topic, kafkatest.Values(0, "before")...)
			revoked, written := make(chan int32, 1), make(chan struct{})
			var once sync.Once
			client := member(p, topic, protocol, kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()),
				kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
					if len(lost[topic]) > 0 {
						once.Do(func() {
							revoked <- lost[topic][0]
							<-written
						})
					}
				}))
			select {
			case partition := <-revoked:
				defer close(written)
				b.Write(topic, kafkatest.Values(partition, "meanwhile")...)
				written <- struct{}{}
			case <-time.After(kafkatest.Patience):
				close(written)
				t.Fatalf("no partition was revoked: %+v", p.Rules())
			}
			kafkatest.Equal(t, "what was read", poll(t, client, 1), []string{"meanwhile"})
			kafkatest.Equal(t, "the injections", awaitDone(t, p).Injected, 1)
		})
	}
}

func TestRebalanceTakesTheGroupThatReadsTheTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	first, second, p := b.Topic(1), b.Topic(1), kafkatest.Proxy(t, b.Cluster())
	revoked := make(chan string, 10)
	join := func(group, topic string) {
		b.Write(topic, kafkatest.Values(0, "a")...)
		poll(t, member(p, topic, groupProtocols["eager"], kgo.ConsumerGroup(group),
			kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) { revoked <- group })), 1)
	}
	join(first, first)
	join(second, second)
	p.Inject("rebalance,topic=" + first)
	kafkatest.Equal(t, "the injections", awaitDone(t, p).Injected, 1)
	kafkatest.Equal(t, "the group that rebalanced", <-revoked, first)

	p.Disarm()
	join(second+"-too", second)
	required(t, p, "rebalance,topic="+second)
	kafkatest.Eventually(t, func() error {
		if unused := p.Unused(); len(unused) != 1 || !strings.Contains(unused[0].Try, "Add group=") {
			return fmt.Errorf("the unused faults are %v", unused)
		}
		return nil
	})
}
