package sandbox_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/admin/groups"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/members"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/actions/membership"
	"batchscope/views/actions/sandbox"
	"batchscope/views/kit/boxes"
	"batchscope/views/kit/viewtest"
	"batchscope/views/words/russian"
)

func (r rig) group(name string) groups.Group {
	r.t.Helper()
	g, err := membership.Find(r.t.Context(), r.Env, name)
	kafkatest.Must(r.t, err)
	if g == nil {
		return groups.Group{}
	}
	return *g
}

func (r rig) memberBox(group, clientID string) (box boxes.Box) {
	r.t.Helper()
	r.until(clientID+" is in the group", func() bool {
		for _, m := range r.group(group).Members {
			if m.ClientID == clientID {
				box = boxes.Box{Kind: boxes.Member, Group: group, MemberID: m.ID, Client: event.Client{ID: clientID}}
			}
		}
		return box.Kind == boxes.Member
	})
	return box
}

func (r rig) lastCondition() event.Condition {
	changes := r.Source.Snapshot().Conditions
	return changes[len(changes)-1].After
}

func TestAFourthConsumerOnThreePartitionsIsIdle(t *testing.T) {
	t.Parallel()
	r := newRig(t, true)
	kafkatest.Equal(t, "the question", r.press(boxes.Box{Kind: boxes.NewConsumer}, keymap.Open), nil)
	for range 3 {
		pick := r.press(boxes.Box{Kind: boxes.Group, Group: "readers"}, keymap.Add).(views.Pick)
		kafkatest.Equal(t, "the first option", pick.Options[0].Label, "A consumer in group readers")
		kafkatest.Equal(t, "the question", r.settle(pick.Options[0].Run()), nil)
	}
	r.until("three members have a partition and one has none", func() bool {
		var assigned []int
		for _, m := range r.group("readers").Members {
			assigned = append(assigned, len(m.Assigned))
		}
		slices.Sort(assigned)
		return slices.Equal(assigned, []int{0, 1, 1, 1})
	})
}

func TestAMemberIsSlowedPausedCrashedAndOfferedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, true)
	r.choose(r.press(boxes.Box{}, keymap.Add), "A consumer in a new group")
	member := r.memberBox("readers", "batchscope-reader-1")
	r.press(member, keymap.Slower)
	r.press(member, keymap.Slower)
	r.press(member, keymap.Traffic)
	kafkatest.Equal(t, "condition", r.lastCondition(), event.Condition{State: event.Paused, Delay: time.Second})
	r.press(member, keymap.Crash)
	kafkatest.Equal(t, "state", r.lastCondition().State, event.Crashed)
	kafkatest.Equal(t, "removing", find(t, sandbox.Bindings(r.Env, r.topic, member), keymap.Delete).Off, "it is not running")

	r.until("it has ended", func() bool { return r.RunningIn("readers", r.topic) == nil })
	pick := r.press(boxes.Box{}, keymap.Add).(views.Pick)
	at := slices.IndexFunc(pick.Options, func(option views.Option) bool { return option.Label == "Start reader-1 again" })
	// The effect would wait for the crashed member's session to time out.
	pick.Options[at].Run()
	kafkatest.Equal(t, "condition", r.lastCondition(), event.Condition{State: event.Running, Delay: time.Second})
}

func TestOurOwnProducerCrashesAndRunsAgainAtItsNextSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, true)
	own := boxes.Box{Kind: boxes.Producer, Client: r.Own}
	r.press(own, keymap.Send)
	kafkatest.Must(t, r.SendQueue.Configure("linger.ms=60000")())
	lost := r.SendQueue.Send(&producer.Message{Topic: r.topic, Value: []byte("buffered")})
	r.until("the record is buffered", func() bool { return r.Producer.Status().Buffered == 1 })
	r.press(own, keymap.Crash)
	kafkatest.Equal(t, "outcome", lost()[0].Outcome, event.Failed)
	kafkatest.Equal(t, "state", r.lastCondition().State, event.Crashed)

	kept := r.SendQueue.Send(&producer.Message{Topic: r.topic, Value: []byte("flushed")})
	r.until("it runs again", func() bool { return r.lastCondition().State == event.Running })
	r.press(own, keymap.Delete)
	kafkatest.Equal(t, "outcome", kept()[0].Outcome, event.Stored)
	kafkatest.Equal(t, "state", r.lastCondition().State, event.Stopped)
	kafkatest.Equal(t, "records", len(r.broker.Log(r.topic)), 2)
}

func TestAPartitionIsAddedAndItsTopicsConfigChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t, true)
	partition := boxes.Box{Kind: boxes.Partition, Partition: 1}
	r.until("the topic is polled", func() bool { return len(r.Source.Snapshot().Topic(r.topic).Polls) > 0 })
	r.choose(r.press(partition, keymap.Settings), "min.insync.replicas=3")
	minInSync, err := topics.MinInSync(t.Context(), r.Cluster, r.topic)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "min.insync.replicas", minInSync, 3)
	r.choose(r.press(partition, keymap.Add), "A partition")
	r.choose(r.press(partition, keymap.Add), "A partition")
	kafkatest.Equal(t, "partitions", len(r.broker.Ends(r.topic)), 5)
}

func TestOnAnotherClusterEveryWriteAsksFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, false)
	r.broker.Commit("billing", r.topic, map[int32]int64{0: 0})
	r.until("the group is polled", func() bool { return len(r.Source.Snapshot().Topic(r.topic).Readers()) > 0 })
	writes := r.broker.RecordWrites()
	own := boxes.Box{Kind: boxes.Producer, Client: r.Own}
	asked := []views.Effect{
		r.press(boxes.Box{Kind: boxes.NewConsumer}, keymap.Open), r.press(own, keymap.Send), r.press(own, keymap.Traffic),
	}
	for _, pick := range []views.Effect{
		r.press(boxes.Box{}, keymap.Add), r.press(boxes.Box{Kind: boxes.Partition}, keymap.Settings),
	} {
		for _, option := range pick.(views.Pick).Options {
			asked = append(asked, r.settle(option.Run()))
		}
	}
	kafkatest.Equal(t, "actions tried", len(asked), 12)
	for _, dialog := range asked {
		switch dialog.(type) {
		case views.Confirm, views.Prompt:
		default:
			t.Errorf("an action gave %+v, and no question", dialog)
		}
	}
	kafkatest.Equal(t, "clients", len(r.Fleet.Producers())+len(r.Fleet.Groups()), 0)
	kafkatest.Equal(t, "writes", writes(), nil)
}

func TestInALessonOnAnotherClusterOnlyTheLessonsGroupIsJoinedWithoutAsking(t *testing.T) {
	t.Parallel()
	r := newRig(t, false)
	r.Session.Lesson.Topic = r.topic
	kafkatest.Must(t, r.Consumers.SetTarget(r.topic, r.topic))
	t.Cleanup(func() { r.Consumers.Close(context.Background()) })
	r.broker.Commit("billing", r.topic, map[int32]int64{0: 0})
	addTo := func(group string) views.Effect {
		return r.choose(r.press(boxes.Box{Kind: boxes.Group, Group: group}, keymap.Add), "A consumer in group "+group)
	}

	for running := range 2 {
		question, asked := addTo("billing").(views.Confirm)
		if !asked {
			t.Fatalf("with %d of our members in it, another application's group was joined without asking", running)
		}
		if running == 0 {
			r.settle(question.Yes())
		}
	}
	kafkatest.Equal(t, "the question for the lesson's group", addTo(r.topic), nil)
	kafkatest.Equal(t, "the lesson's members", r.Consumers.Snapshot().Running(), 1)
}

func TestAnExistingGroupIsJoinedWithItsOwnProtocolAndAssignor(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]kgo.Opt{
		"roundrobin":  {kgo.Balancers(kgo.RoundRobinBalancer())},
		"cooperative": {kgo.Balancers(kgo.CooperativeStickyBalancer())},
		"KIP-848":     {kgo.Balancers(kgo.StickyBalancer()), kgo.ServerSideBalancer()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, false)
			r.broker.Client(append(options, kgo.ClientID("app"), kgo.ConsumerGroup("billing"), kgo.ConsumeTopics(r.topic),
				kgo.HeartbeatInterval(200*time.Millisecond))...)
			app := r.memberBox("billing", "app")
			r.until("the group is stable", func() bool { return r.group("billing").State == "Stable" })
			crash := find(t, sandbox.Bindings(r.Env, r.topic, app), keymap.Crash)
			kafkatest.Equal(t, "crashing the application", crash.Off, "batchscope does not run this client")

			question := r.choose(r.press(app, keymap.Add), "A consumer in group billing").(views.Confirm)
			if !strings.Contains(question.Question, "has 1 member") || !strings.Contains(question.Detail, "will never receive") {
				t.Errorf("it asks %q %q", question.Question, question.Detail)
			}
			r.settle(question.Yes())
			r.until("both members have partitions", func() bool {
				all := r.group("billing").Members
				return len(all) == 2 && len(all[0].Assigned) > 0 && len(all[1].Assigned) > 0
			})
		})
	}
}

func TestARecordingOffersOnlyOtherScreensAndAllIsTranslated(t *testing.T) {
	t.Parallel()
	env := viewtest.Replay(ledger.Snapshot{})
	screens := []keymap.Action{keymap.ShowApps, keymap.ShowSequence, keymap.ShowGroups}
	for kind := boxes.None; kind <= boxes.NewConsumer; kind++ {
		for _, binding := range sandbox.Bindings(env, "orders", boxes.Box{Kind: kind}) {
			if !slices.Contains(screens, binding.Action) && binding.Off == "" {
				t.Errorf("on box %d, %s is on", kind, binding.Action)
			}
			if binding.Action == keymap.Faster || binding.Action == keymap.Slower {
				t.Errorf("box %d takes over a key of the recording's clock", kind)
			}
			if binding.Help != "" && russian.Language().T(binding.Help) == binding.Help {
				t.Errorf("%q has no translation", binding.Help)
			}
		}
	}
}

func TestAServiceIsControlledFromItsOutputAndGetsNoPlainConsumer(t *testing.T) {
	t.Parallel()
	r := newRig(t, true)
	input := r.broker.Topic(1)
	service := &members.Service{RetryTopic: r.topic, Handle: func(*kgo.Record) *kgo.Record { return nil }}
	ours, err := r.Fleet.AddGroup("billing", input, members.Options{Service: service})
	kafkatest.Must(t, err)
	_, err = ours.Add(0)
	kafkatest.Must(t, err)
	r.memberBox("billing", "batchscope-reader-1")

	r.press(boxes.Box{Kind: boxes.Producer, Client: event.Client{ID: "batchscope-reader-1"}}, keymap.Delete)
	r.until("it has left", func() bool { return ours.Snapshot().Running() == 0 })
	r.choose(r.press(boxes.Box{Kind: boxes.Group, Group: "billing"}, keymap.Add), "A consumer in group billing")
	kafkatest.Equal(t, "members of the service", ours.Snapshot().Running(), 1)
}
