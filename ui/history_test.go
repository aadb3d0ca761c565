//go:build unix

package ui_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/live"
	"batchscope/views"
)

func TestWhatHappensBehindAnotherScreenIsThereAfterwards(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(2), kafkatest.Name("g")
	join := func(name string) *kgo.Client {
		return b.Client(kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.ClientID(name),
			kgo.HeartbeatInterval(200*time.Millisecond))
	}
	source := live.New(b.Cluster(), &journal.Journal{})
	await := func(what string, holds func(history ledger.Cluster) bool) {
		kafkatest.Eventually(t, func() error {
			if !holds(source.Polls.History()) {
				return errors.New("the history never had " + what)
			}
			return nil
		})
	}
	members := func(count int) func(ledger.Cluster) bool {
		return func(history ledger.Cluster) bool {
			g := history.Group(group)
			return g.State == "Stable" && len(g.Members) == count &&
				!slices.ContainsFunc(g.Members, func(m event.GroupMember) bool { return len(m.Assigned) == 0 })
		}
	}
	join("first")
	s := opening{view: views.Tail, topic: topic, source: source}.on(t, b.Addresses)
	await("the first member", members(1))
	await("a rate", func(history ledger.Cluster) bool { return history.TopicRate(topic).Known })

	// By the time that the user looks, the group is as it was.
	second := join("second")
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	await("the second member", members(2))
	await("the records", func(history ledger.Cluster) bool { return history.TopicRate(topic).PerSecond > 0 })
	second.Close()
	s.Press("6").WaitFor(group+" · Stable").Press("enter").WaitFor("second joined", "second left")
}
