package rival_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/rival"
)

var protocols = map[string][]kgo.Opt{
	"range":       {kgo.Balancers(kgo.RangeBalancer())},
	"sticky":      {kgo.Balancers(kgo.StickyBalancer())},
	"cooperative": {kgo.Balancers(kgo.CooperativeStickyBalancer())},
	"consumer":    {kgo.ServerSideBalancer()},
}

// consumer counts the partitions that a franz-go member owns, and those that it has given up.
type consumer struct{ owned, revoked atomic.Int64 }

func (c *consumer) options(name string, more ...kgo.Opt) []kgo.Opt {
	giveUp := func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
		c.revoked.Add(int64(len(partitions[name])))
		c.owned.Add(-int64(len(partitions[name])))
	}
	return append([]kgo.Opt{
		kgo.ClientID("app"), kgo.ConsumerGroup(name), kgo.ConsumeTopics(name),
		kgo.HeartbeatInterval(100 * time.Millisecond), kgo.SessionTimeout(5 * time.Minute),
		kgo.RebalanceTimeout(5 * time.Minute), kgo.OnPartitionsRevoked(giveUp), kgo.OnPartitionsLost(giveUp),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
			c.owned.Add(int64(len(partitions[name])))
		}),
	}, more...)
}

func (r *rig) consumer(partitions int64, options ...kgo.Opt) *consumer {
	c := &consumer{}
	r.client(c.options(r.name, options...)...)
	r.awaitOwned(c, partitions)
	return c
}

func (r *rig) awaitOwned(c *consumer, partitions int64) {
	r.t.Helper()
	r.await("the consumer owned all partitions", func() bool { return c.owned.Load() == partitions })
}

func TestJoinMakesAMemberGiveUpPartitionsAndThenLeaves(t *testing.T) {
	t.Parallel()
	for name, options := range protocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kafkatest.New(t), 4)
			c := r.consumer(4, options...)
			// The second time, the member that is copied has partitions to claim.
			for range 2 {
				before := c.revoked.Load()
				kafkatest.Must(t, r.join())
				if c.revoked.Load() == before {
					t.Fatal("Join returned before the member had given up a partition")
				}
				kafkatest.Equal(t, "the members", r.members(), []string{"app"})
				r.awaitOwned(c, 4)
			}
		})
	}
}

func TestJoinSaysWhenNoPartitionHadToMove(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]error{
		"range": nil, "cooperative": rival.ErrNothingMoved, "consumer": rival.ErrNothingMoved,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kafkatest.New(t), 1)
			c := r.consumer(1, protocols[name]...)
			if err := r.join(); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
			kafkatest.Equal(t, "whether it gave up its partition", c.revoked.Load() > 0, want == nil)
			kafkatest.Equal(t, "the members", r.members(), []string{"app"})
		})
	}
}

func TestJoinLeavesWhenItsContextEndsAndWhenItLeads(t *testing.T) {
	t.Parallel()
	r := newRig(t, kafkatest.New(t), 2)
	r.consumer(2)
	r.kill()
	ctx, cancel := context.WithCancel(t.Context())
	joined := make(chan error)
	go func() { joined <- rival.Join(ctx, r.cluster, *r.member.Load()) }()
	r.awaitMembers(2)
	cancel()
	kafkatest.Says(t, <-joined, "canceled")
	kafkatest.Equal(t, "the members", r.members(), []string{"app"})

	kafkatest.Must(t, r.roster.Evict(t.Context(), r.cluster))
	kafkatest.Says(t, r.join(), "leader")
	kafkatest.Equal(t, "the members", r.members(), nil)
}

func TestNothingIsWrittenOverAReadOnlyConnection(t *testing.T) {
	t.Parallel()
	config := kafkatest.New(t).Cluster().Config()
	config.ReadOnly = true
	cluster, err := kafka.Open(config)
	kafkatest.Must(t, err)
	defer cluster.Close()
	var roster rival.Roster
	ctx := t.Context()
	for _, err := range []error{
		rival.Join(ctx, cluster, rival.Member{}), roster.Evict(ctx, cluster), roster.Fence(ctx, cluster),
	} {
		kafkatest.Says(t, err, "read-only")
	}
}

func TestAfterEvictASuccessorGetsThePartitionsWithoutWaitingForTheSession(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]kgo.Opt{
		"classic":         nil,
		"classic static":  {kgo.InstanceID("one")},
		"consumer":        {kgo.ServerSideBalancer()},
		"consumer static": {kgo.ServerSideBalancer(), kgo.InstanceID("one")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kafkatest.New(t), 2)
			r.consumer(2, options...)
			r.kill()
			kafkatest.Must(t, r.roster.Evict(t.Context(), r.cluster))
			kafkatest.Equal(t, "the members", r.members(), nil)
			successor := &consumer{}
			r.Client(successor.options(r.name, options...)...)
			r.awaitOwned(successor, 2)
			kafkatest.Must(t, r.roster.Evict(t.Context(), r.cluster))
			kafkatest.Equal(t, "the members after a second Evict", r.members(), []string{"app"})
		})
	}
}

func TestEvictRemovesAMemberThatIsStillJoining(t *testing.T) {
	t.Parallel()
	for name, option := range map[string]kgo.Opt{
		"with its member id": kgo.ClientID("app"),
		"static":             kgo.InstanceID("one"),
		"old":                kgo.MaxVersions(kversion.V2_1_0()),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kafkatest.New(t), 2)
			// This member is slow to join again, and so the group cannot answer the next one.
			slow, release := &consumer{}, make(chan struct{})
			r.Client(slow.options(r.name, kgo.ClientID("slow"), kgo.Balancers(kgo.RangeBalancer()),
				kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) { <-release }))...)
			defer close(release)
			r.awaitOwned(slow, 2)
			r.consumer(0, option, kgo.Balancers(kgo.RangeBalancer()))
			r.await("it began to join", func() bool { return slices.Contains(r.members(), "app") })
			r.kill()
			kafkatest.Must(t, r.roster.Evict(t.Context(), r.cluster))
			kafkatest.Equal(t, "the members", r.members(), []string{"slow"})
		})
	}
}

func TestFenceAbortsTheOpenTransaction(t *testing.T) {
	t.Parallel()
	r := newRig(t, kafkatest.New(t), 1)
	producer := r.client(kgo.TransactionalID(r.name), kgo.TransactionTimeout(5*time.Minute))
	kafkatest.Must(t, producer.BeginTransaction())
	kafkatest.Must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: r.name, Value: []byte("open")}).FirstErr())
	id, epoch, err := producer.ProducerID(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Must(t, r.roster.Fence(t.Context(), r.cluster))
	r.Write(r.name, kafkatest.Values(0, "later")...)
	kafkatest.Equal(t, "the committed log", kafkatest.ValuesOf(r.CommittedLog(r.name)), []string{"later"})
	err = producer.EndTransaction(t.Context(), kgo.TryCommit)
	if !errors.Is(err, kerr.ProducerFenced) && !errors.Is(err, kerr.InvalidProducerEpoch) {
		t.Fatalf("the old producer's commit gave %v", err)
	}
	resume := kmsg.NewPtrInitProducerIDRequest()
	resume.TransactionalID, resume.TransactionTimeoutMillis = &r.name, 10_000
	resume.ProducerID, resume.ProducerEpoch = id, epoch
	reply, err := resume.RequestWith(t.Context(), r.Client())
	kafkatest.Must(t, err)
	kafkatest.Says(t, kerr.ErrorForCode(reply.ErrorCode), "PRODUCER_FENCED")
}
