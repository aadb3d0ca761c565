package company_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/demo/company"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/members"
	"batchscope/kafka/traffic/event"
)

// progress counts what each producer has stored, and the commits of each member that runs.
func progress(c *company.Company) map[string]int64 {
	counts := map[string]int64{}
	for _, p := range c.Fleet.Producers() {
		counts[p.Client().ID] = p.Status().Tally.Stored
	}
	for _, group := range c.Fleet.Groups() {
		for _, m := range group.Snapshot().Members {
			if m.Ended.IsZero() {
				counts[m.Name] = m.Commits
			}
		}
	}
	return counts
}

func TestWritesStopWithTwoBrokersDownAndEveryServiceGoesOnAfterwards(t *testing.T) {
	t.Parallel()
	c := startWhole(t)
	do := func(verb nodes.Verb, brokers ...int32) {
		for _, broker := range brokers {
			kafkatest.Must(t, c.Do(t.Context(), nodes.Command{Verb: verb, Broker: broker}))
		}
	}

	do(nodes.Stop, 0, 1)
	shop := c.Fleet.Producer(event.Client{ID: "shop"}).Queue.Producer()
	kafkatest.Eventually(t, func() error {
		if trouble := shop.Status().Trouble; !errors.Is(trouble, kerr.NotEnoughReplicas) {
			return fmt.Errorf("the shop's trouble is %w", trouble)
		}
		return nil
	})
	do(nodes.Crash, 2)
	do(nodes.Start, 0, 1, 2)

	before := progress(c)
	kafkatest.Equal(t, "clients that run", len(before), 11)
	kafkatest.Eventually(t, func() error {
		now := progress(c)
		for name, count := range before {
			// More than one step shows that it has not merely finished what it had begun.
			if now[name] < count+2 {
				return fmt.Errorf("%s has gone from %d to %d", name, count, now[name])
			}
		}
		return nil
	})
	everyOrderEnds(t, kafkatest.At(t, c.Addresses))
}

func TestNoOrderIsLostWhenBillingCrashesWithUnacknowledgedOutput(t *testing.T) {
	t.Parallel()
	c := startWhole(t)
	b := kafkatest.At(t, c.Addresses)
	requireReplicas := func(count string) {
		change := []kadm.AlterConfig{{Name: "min.insync.replicas", Value: &count}}
		_, err := b.Admin.AlterTopicConfigs(t.Context(), change, "payments")
		kafkatest.Must(t, err)
	}
	at := slices.IndexFunc(c.Fleet.Groups(), func(g *members.Group) bool { return g.Snapshot().Group == "billing" })
	billing := c.Fleet.Groups()[at]
	// The next member need not wait ten seconds for the crashed one's session.
	kafkatest.Must(t, billing.Configure("session.timeout.ms=3000"))
	b.Write("orders", &kgo.Record{Value: []byte("{}"), Headers: headers("correlation-id", "first")})
	awaitEnds(t, b, "first")

	requireReplicas("3")
	kafkatest.Must(t, c.Do(t.Context(), nodes.Command{Verb: nodes.Stop, Broker: 2}))
	var before members.Member
	kafkatest.Eventually(t, func() error {
		// While it waits for acknowledgements, the time of its last poll advances without new polls.
		now := billing.Snapshot().Members[0]
		if !now.Uncommitted || now.Polls != before.Polls || !now.LastPoll.After(before.LastPoll) {
			before = now
			return errors.New("billing is not waiting for its output")
		}
		return nil
	})
	billing.Crash("billing-1")
	kafkatest.Eventually(t, func() error { return billing.Restart("billing-1") })
	requireReplicas("2")
	everyOrderEnds(t, b)
}
