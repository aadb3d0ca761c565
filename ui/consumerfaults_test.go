//go:build unix

package ui_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

func TestAConsumersFaultsAskFirstAndShowOnTheScreens(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, p := b.Topic(2), kafkatest.Proxy(t, b.Cluster())
	s := opening{view: views.Apps, proxy: p}.on(t, b.Addresses)
	client := p.Client("billing", kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(),
		kgo.HeartbeatInterval(100*time.Millisecond), kgo.FetchMaxWait(50*time.Millisecond))
	b.Write(topic, kafkatest.Values(0, "a")...)
	client.PollFetches(t.Context())
	s.WaitFor("billing", "consumer")
	choose := func(label string) { s.Press("f").WaitFor("Fault for billing").Type(label).Press("enter") }

	choose("Force a rebalance")
	s.WaitFor("Inject rebalance for billing?", topic, "batchscope-rival").Press("n").WaitForNo("Inject")
	kafkatest.Equal(t, "the faults that are armed", len(p.Rules()), 0)

	choose("Corrupt a fetched record")
	s.WaitFor("Inject corrupt for billing?").Press("y").WaitFor("fault corrupt")
	choose("Deliver records again")
	s.WaitFor("Inject redeliver for billing?", "removed from its group").Press("y").WaitFor("fault redeliver")
	kafkatest.Says(t, client.CommitUncommittedOffsets(t.Context()), "UNKNOWN_MEMBER_ID")
	for client.PollFetches(t.Context()).NumRecords() == 0 {
	}
	s.WaitFor("redeliver: removed from the group before 1 commit", "corrupt: ")
	s.Press("8").WaitFor("member removed (injected)", "corrupt (injected): p0 at 0")
	s.Press("1").WaitFor("An injected fault")
}
