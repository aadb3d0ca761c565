package members_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/members"
)

func newServiceRig(t *testing.T, b *kafkatest.Broker, service *members.Service) rig {
	t.Helper()
	chosen := kafkatest.Settings(t,
		"commit=after", "auto.offset.reset=earliest", "session.timeout.ms=3000", "heartbeat.interval.ms=200")
	group := members.NewWith(b.Cluster(), chosen, nil, members.Options{Service: service})
	r := rig{group, t, b, kafkatest.Name("g"), b.Topic(1)}
	kafkatest.Must(t, r.SetTarget(r.group, r.topic))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		r.Close(ctx)
	})
	return r
}

func (r rig) untilCommitted(member int, records int64) {
	r.t.Helper()
	r.until("committed", func(s members.Snapshot) bool {
		return s.Members[member].Processed == records && !s.Members[member].Uncommitted
	})
}

func TestAServiceCommitsNothingWhileAnOutputIsRefused(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	open, narrow := b.Topic(1), b.Topic(1, "max.message.bytes=10")
	var mended atomic.Bool
	r := newServiceRig(t, b, &members.Service{Handle: func(input *kgo.Record) *kgo.Record {
		if string(input.Value) == "b" && !mended.Load() {
			return &kgo.Record{Topic: narrow, Value: input.Value}
		}
		return &kgo.Record{Topic: open, Value: input.Value}
	}})
	b.Write(r.topic, kafkatest.Values(0, "a", "b", "c")...)
	first := r.add(0)
	s := r.until("refused", func(s members.Snapshot) bool { return s.Members[0].Trouble != nil })
	kafkatest.Says(t, s.Members[0].Trouble, "writing to "+narrow+" failed")

	// Even a member that leaves in order must not commit.
	r.Remove(first)
	r.until("left", func(s members.Snapshot) bool { return s.Running() == 0 })
	mended.Store(true)
	r.add(0)
	r.untilCommitted(1, 3)
	kafkatest.Equal(t, "output", kafkatest.ValuesOf(b.Log(open)), strings.Fields("a c a b c"))
}

func TestAServiceGoesOnWhenItsDeletedOutputIsCreatedAgain(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	output := b.Topic(1)
	r := newServiceRig(t, b, &members.Service{Handle: func(input *kgo.Record) *kgo.Record {
		return &kgo.Record{Topic: output, Value: input.Value}
	}})
	b.Write(r.topic, kafkatest.Values(0, "before")...)
	r.add(0)
	r.untilCommitted(0, 1)
	b.DeleteTopic(output)
	b.Write(r.topic, kafkatest.Values(0, "after")...)
	r.until("processed", func(s members.Snapshot) bool { return s.Processed == 2 })
	b.Remake(output, 1)
	r.untilCommitted(0, 2)
	kafkatest.Equal(t, "output", kafkatest.ValuesOf(b.Log(output)), []string{"after"})
}

func TestARetryThatIsNotDueHoldsUpNothingAndSurvivesARebalance(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	output, retries := b.Topic(1), b.Topic(1)
	var asked, due atomic.Bool
	r := newServiceRig(t, b, &members.Service{
		Handle:     func(input *kgo.Record) *kgo.Record { return &kgo.Record{Topic: output, Value: input.Value} },
		RetryTopic: retries,
		Due: func(*kgo.Record) time.Time {
			if asked.Store(true); due.Load() {
				return time.Time{}
			}
			return time.Now().Add(time.Hour)
		},
	})
	b.Write(retries, kafkatest.Values(0, "retry-1")...)
	r.add(0)
	r.until("held", func(members.Snapshot) bool { return asked.Load() })
	b.Write(retries, kafkatest.Values(0, "retry-2")...)
	b.Write(r.topic, kafkatest.Values(0, "fresh")...)
	r.untilCommitted(0, 1)

	second := r.add(0)
	r.until("joined", func(s members.Snapshot) bool { return s.Members[1].State == members.Joined })
	r.Remove(second)
	r.until("left", func(s members.Snapshot) bool { return s.Running() == 1 })
	due.Store(true)
	r.untilCommitted(0, 3)
	kafkatest.Equal(t, "output", kafkatest.ValuesOf(b.Log(output)), strings.Fields("fresh retry-1 retry-2"))
}

func TestAServiceRefusesTheSettingsThatWouldSkipItsOutput(t *testing.T) {
	t.Parallel()
	r := newServiceRig(t, kafkatest.Embedded(t), &members.Service{})
	kafkatest.Says(t, r.Configure("commit=transaction", "output.topic=copies"), "without transactions")
	kafkatest.Says(t, r.Configure("group.protocol=share"), "cannot use a share group")
}
