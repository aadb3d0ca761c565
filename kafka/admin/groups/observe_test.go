package groups_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"batchscope/kafka"
	"batchscope/kafka/admin/groups"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/ledger"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func observe(t *testing.T, b *kafkatest.Broker, scope groups.Scope) groups.Group {
	t.Helper()
	listing, err := groups.NewObserver(b.Cluster(), scope).Observe(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Must(t, listing.Incomplete)
	kafkatest.Equal(t, "groups", len(listing.Groups), 1)
	kafkatest.Must(t, listing.Groups[0].Err)
	return listing.Groups[0]
}

// committedAt makes a group with these commits, and describes it.
func committedAt(t *testing.T, b *kafkatest.Broker, topic string, offsets map[int32]int64) groups.Group {
	t.Helper()
	group := kafkatest.Name("g")
	b.Commit(group, topic, offsets)
	return observe(t, b, groups.Scope{Group: group, Ages: true})
}

type figures struct {
	lag, unread, deleted int64
	status               ledger.LagStatus
}

func figuresOf(g groups.Group, partition int) figures {
	l := g.Partitions[partition]
	history := ledger.Fold(*groups.Listing{Groups: []groups.Group{g}}.Event()).Cluster()
	return figures{l.Lag(), l.Unread(), l.Deleted(), history.Group(g.Name).JudgePartition(l.TopicPartition).Status}
}

func TestATrailingMarkerIsLagButNotUnread(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	first, second := b.Begin(topic, append(kafkatest.Values(0, "a"), kafkatest.Values(1, "b")...)...), b.Begin(topic, kafkatest.Values(1, "c")...)
	first.Commit()
	second.Commit()
	g := committedAt(t, b, topic, map[int32]int64{0: 1, 1: 1})
	kafkatest.Equal(t, "one marker", figuresOf(g, 0), figures{lag: 1, status: ledger.LagOK})
	kafkatest.Equal(t, "a record and two markers", figuresOf(g, 1), figures{lag: 3, unread: 1, status: ledger.LagStopped})
	kafkatest.Equal(t, "the group's lag and unread", []int64{g.Lag(), g.Unread()}, []int64{4, 1})
}

func TestAnObserverSeesAMarkerStopTrailing(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(1), kafkatest.Name("g")
	b.Begin(topic, kafkatest.Values(0, "a")...).Commit()
	b.Commit(group, topic, map[int32]int64{0: 1})
	observer := groups.NewObserver(b.Cluster(), groups.Scope{Group: group})
	unread := func() int64 {
		listing, err := observer.Observe(t.Context())
		kafkatest.Must(t, err)
		return listing.Groups[0].Unread()
	}
	kafkatest.Equal(t, "unread, twice", []int64{unread(), unread()}, []int64{0, 0})
	b.Write(topic, kafkatest.Values(0, "b")...)
	kafkatest.Equal(t, "unread", unread(), 2)
}

func TestPartitionsWithoutACommitAreListedWithWhatIsUnreadThere(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(12)
	commits := map[int32]int64{}
	for partition := range int32(12) {
		b.Flood(topic, partition, 1, 3)
		commits[partition/2] = 3
	}
	g := committedAt(t, b, topic, commits)
	kafkatest.Equal(t, "partitions", len(g.Partitions), 12)
	for i, l := range g.Partitions[6:] {
		kafkatest.Equal(t, "committed on", figuresOf(g, i), figures{status: ledger.LagOK})
		kafkatest.Equal(t, "partition, commit and unread", []int64{int64(l.Partition), l.Committed, l.Unread()}, []int64{int64(6 + i), -1, 3})
		kafkatest.Equal(t, "status", figuresOf(g, 6+i).status, ledger.LagNoCommit)
	}
	kafkatest.Equal(t, "the group's lag and unread", []int64{g.Lag(), g.Unread()}, []int64{0, 18})
}

func TestOffsetsDeletedUnreadAndACommitPastTheEndAreBothSaid(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	b.Flood(topic, 0, 1, 100)
	b.Flood(topic, 1, 1, 10)
	b.DeleteBefore(topic, 0, 95)
	g := committedAt(t, b, topic, map[int32]int64{0: 10, 1: 50})
	kafkatest.Equal(t, "deleted unread", figuresOf(g, 0), figures{lag: 90, unread: 5, deleted: 85, status: ledger.LagStopped})
	kafkatest.Equal(t, "past the end", figuresOf(g, 1), figures{lag: -40, status: ledger.LagPastEnd})
	kafkatest.Equal(t, "the group's lag", g.Lag(), 90)
}

func TestTheOldestUnreadRecordIsDatedEvenInLargeBatchesAndBehindMarkers(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(6)
	at := func(partition, n int32) time.Time { return time.UnixMilli(1_700_000_000_000 + int64(10*partition+n)) }
	record := func(partition, n int32) *kgo.Record {
		return &kgo.Record{Partition: partition, Timestamp: at(partition, n), Value: make([]byte, 40<<10)}
	}
	b.Begin(topic, record(0, 0)).Commit()
	b.Write(topic, record(0, 1))
	commits := map[int32]int64{0: 1}
	for partition := int32(1); partition < 6; partition++ {
		b.Write(topic, record(partition, 0), record(partition, 1), record(partition, 2))
		commits[partition] = 1
	}
	for _, l := range committedAt(t, b, topic, commits).Partitions {
		kafkatest.Equal(t, l.String(), l.OldestUnread, at(l.Partition, 1))
	}
}

func awaitTwoMembersOnFourPartitions(t *testing.T, b *kafkatest.Broker, group string) (g groups.Group) {
	t.Helper()
	observer := groups.NewObserver(b.Cluster(), groups.Scope{Group: group})
	kafkatest.Eventually(t, func() error {
		listing, err := observer.Observe(t.Context())
		if err != nil {
			return err
		}
		g = listing.Groups[0]
		unassigned := slices.ContainsFunc(g.Partitions, func(l groups.Lag) bool { return l.Member == nil })
		if g.State != "Stable" || unassigned || len(g.Members) != 2 || len(g.Members[0].Assigned) != 2 || len(g.Members[1].Assigned) != 2 {
			return fmt.Errorf("the group is %+v", g)
		}
		return g.Err
	})
	return g
}

func join(b *kafkatest.Broker, group, topic, protocol string) {
	for _, name := range []string{"one", "two"} {
		options := []kgo.Opt{
			kgo.ClientID(name), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(200 * time.Millisecond),
		}
		if protocol == "consumer" {
			options = append(options, kgo.ServerSideBalancer())
		}
		b.Client(options...)
	}
}

func TestMembersAreShownWithTheirPartitionsUnderBothProtocols(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"classic", "consumer"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.New(t)
			topic, group := b.Topic(4), kafkatest.Name("g")
			join(b, group, topic, protocol)
			g := awaitTwoMembersOnFourPartitions(t, b, group)
			kafkatest.Equal(t, "protocol, assignor, clients and host", []string{g.Protocol, g.Assignor, g.Members[0].ClientID, g.Members[1].ClientID, g.Members[0].Host},
				[]string{protocol, "range", "one", "two", "127.0.0.1"})
			kafkatest.Equal(t, "partitions", len(g.Partitions), 4)
			for _, l := range g.Partitions {
				kafkatest.Equal(t, "its member has it", slices.Contains(l.Member.Assigned, l.TopicPartition), true)
			}
			kafkatest.Equal(t, "coordinator", g.Coordinator, b.Admin.FindGroupCoordinators(t.Context(), group)[group].NodeID)
		})
	}
}

func TestANamedGroupIsShownWithoutTheRightToListGroups(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"classic", "consumer"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			b := kafkatest.Embedded(t, kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "200"}))
			topic := b.Topic(4)
			b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups}, TopLevel: true, Err: kerr.ClusterAuthorizationFailed, Count: -1})
			join(b, "mine", topic, protocol)
			g := awaitTwoMembersOnFourPartitions(t, b, "mine")
			kafkatest.Equal(t, "protocol and coordinator", fmt.Sprint(g.Protocol, g.Coordinator), fmt.Sprint(protocol, b.Fake.CoordinatorFor("mine")))
			listing, err := groups.NewObserver(b.Cluster(), groups.Scope{}).Observe(t.Context())
			kafkatest.Must(t, err)
			kafkatest.Says(t, listing.Incomplete, "AUTHORIZATION_FAILED")
		})
	}
}

func TestATopicsScopeKeepsOnlyItsReadersAndItsPartitions(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, other, both := b.Topic(2), b.Topic(1), kafkatest.Name("g")
	b.Commit(both, topic, map[int32]int64{0: 0})
	b.Commit(both, other, map[int32]int64{0: 0})
	b.Commit(kafkatest.Name("g"), other, map[int32]int64{0: 0})
	g := observe(t, b, groups.Scope{Topic: topic})
	kafkatest.Equal(t, "group and topics", append(g.Topics(), g.Name), []string{topic, both})
	_, in := g.In(kafka.TopicPartition{Topic: topic, Partition: 1})
	_, out := g.In(kafka.TopicPartition{Topic: other})
	kafkatest.Equal(t, "in and out", []bool{in, out}, []bool{true, false})
}

func TestAMistypedGroupIsNamedWithTheNearest(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	group := kafkatest.Name("g")
	b.Commit(group, b.Topic(1), map[int32]int64{0: 0})
	for range 2 {
		_, err := groups.NewObserver(b.Cluster(), groups.Scope{Group: group + "x"}).Observe(t.Context())
		kafkatest.Says(t, err, strconv.Quote(group+"x")+" does not exist", "Did you mean "+strconv.Quote(group))
	}
}

func TestLagIsStillGivenWithoutTheRightToReadTheTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Begin(topic, kafkatest.Values(0, "a")...).Commit()
	b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	g := committedAt(t, b, topic, map[int32]int64{0: 1})
	kafkatest.Equal(t, "lag and unread", []int64{g.Lag(), g.Unread()}, []int64{1, 1})
}

func TestADeniedGroupDoesNotHideTheOthers(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Flood(topic, 0, 1, 5)
	for _, group := range []string{"a", "denied", "z"} {
		b.Commit(group, topic, map[int32]int64{0: 2})
	}
	b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch, kmsg.DescribeGroups}, Group: "denied", Err: kerr.GroupAuthorizationFailed, Count: -1})
	listing, err := groups.NewObserver(b.Cluster(), groups.Scope{}).Observe(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Says(t, listing.Groups[1].Err, "access to the group is denied")
	for _, g := range []groups.Group{listing.Groups[0], listing.Groups[2]} {
		kafkatest.Must(t, g.Err)
		kafkatest.Equal(t, "lag", g.Lag(), 3)
	}
}

func TestAGroupAtTheLastStableOffsetIsHeldByThatTransaction(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Begin(topic, kafkatest.Values(0, "a", "b")...).Commit()
	open := b.Begin(topic, kafkatest.Values(0, "c")...)
	b.Write(topic, kafkatest.Values(0, "d")...)
	// Offset 2 is the first transaction's marker, and 4 is past the open one's record.
	for committed, held := range map[int64]bool{1: false, 2: true, 3: true, 4: false} {
		g := committedAt(t, b, topic, map[int32]int64{0: committed})
		g.Members = make([]groups.Member, 1)
		listing := groups.Listing{Groups: []groups.Group{g}}
		verdict := ledger.Fold(*listing.Event()).Cluster().Group(g.Name).Judge()
		kafkatest.Equal(t, fmt.Sprint("at ", committed, ": ", verdict), verdict.Status == ledger.LagHeld && strings.Contains(verdict.Reason, open.ID), held)
	}
}
