package cluster_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cluster"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

func TestACommandThatMakesNoSenseIsHarmlessOrSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1")
	r.slow(0, time.Second)
	r.do(nodes.Stop, 0, 0)
	r.do(nodes.Crash, 0)
	r.do(nodes.Pause, 1, 1)
	r.do(nodes.Start, 2)
	r.do(nodes.Resume, 2)
	for want, command := range map[string]nodes.Command{
		"there is no broker 3":          {Verb: nodes.Stop, Broker: 3},
		"there is no broker -1":         {Verb: nodes.Stop, Broker: -1},
		"it has stopped; start it":      {Verb: nodes.Resume, Broker: 0},
		"cannot pause broker 0":         {Verb: nodes.Pause, Broker: 0},
		"paused, not stopped; resume":   {Verb: nodes.Start, Broker: 1},
		"the delay cannot be negative":  {Verb: nodes.Slow, Broker: 2, Delay: -1},
		`"shake" is not something that`: {Verb: "shake", Broker: 2},
	} {
		kafkatest.Says(t, r.Brokers.Do(t.Context(), command), want)
	}
	r.do(nodes.Start, 0)
	conditions, err := r.Brokers.Conditions(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "conditions", conditions, []event.BrokerCondition{
		{ID: 0, Condition: event.Condition{State: event.Running, Delay: time.Second}},
		{ID: 1, Condition: event.Condition{State: event.Paused}},
		{ID: 2, Condition: event.Condition{State: event.Running}},
	})
	r.Stop()
	kafkatest.Says(t, r.Brokers.Do(t.Context(), nodes.Command{Verb: nodes.Stop}), "shut down")
}

func TestABrokerThatIsDownRefusesConnectionsAndLeavesMetadata(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{2, 1, 0})
	for _, verb := range []nodes.Verb{nodes.Stop, nodes.Crash} {
		r.do(verb, 2)
		_, err := net.Dial("tcp", r.Addresses[2])
		kafkatest.Says(t, err, "refused")
		listed := r.metadata(0)
		kafkatest.Equal(t, "brokers, controller and offline replicas",
			fmt.Sprint(len(listed.Brokers), listed.ControllerID, listed.Topics[0].Partitions[0].OfflineReplicas), "2 0 [2]")
		kafkatest.Equal(t, "the rack", listed.Brokers[0].Rack, nil)
		r.do(nodes.Start, 2)
		kafkatest.Equal(t, "after the start", r.leadership(2, 0), "leader 1 of [2 1 0], ISR [0 1 2]")
	}
}

func TestAPausedBrokerAnswersOnlyAfterItResumes(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{FencePausedAfter: time.Millisecond}, "1", []int32{0, 1, 2})
	r.do(nodes.Pause, 0)
	waiting := r.send(0, produceValue(0, 1, "a"))
	r.await("leader 1 of [0 1 2], ISR [1 2]", func() string { return r.leadership(1, 0) })
	r.do(nodes.Resume, 0)
	waiting.gets("NOT_LEADER_FOR_PARTITION")
}

func TestThePreferredReplicaLeadsAgainByItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{PreferredLeaderAfter: time.Millisecond}, "1", []int32{0, 1, 2})
	r.do(nodes.Stop, 0)
	r.do(nodes.Start, 0)
	r.await("leader 0 of [0 1 2], ISR [0 1 2]", func() string { return r.leadership(1, 0) })
}

func TestAnOfflinePartitionHasNoLeaderToHintAtOrToElect(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{0, 1})
	r.do(nodes.Stop, 1)
	r.send(0, produceValue(0, -1, "a")).gets("offset 0")
	r.do(nodes.Crash, 0)
	r.do(nodes.Start, 1)
	kafkatest.Equal(t, "offline", r.leadership(1, 0), "leader -1 of [0 1], ISR []")
	produced := ask[*kmsg.ProduceResponse](t, r.Addresses[1], produceValue(0, 1, "b")).Topics[0].Partitions[0]
	kafkatest.Equal(t, "the hints", []int32{produced.CurrentLeader.LeaderID, r.fetch(1, 0).CurrentLeader.LeaderID},
		[]int32{-1, -1})
	results, err := r.Admin.ElectLeaders(t.Context(), kadm.ElectLiveReplica, kadm.TopicsSet{"t": {0: {}}})
	kafkatest.Must(t, err)
	answers(t, "an unclean election", results["t"][0].Err, kerr.EligibleLeadersNotAvailable)
	r.do(nodes.Start, 0)
	kafkatest.Equal(t, "the log", r.committed(), []string{"0/0=a"})
}

func TestTopicsAndPartitionsAreCreatedWhileTheControllerIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1")
	r.do(nodes.Stop, 2)
	for _, replicas := range []int16{1, 2, 3} {
		name := fmt.Sprint("t", replicas)
		_, err := r.Admin.CreateTopic(t.Context(), 8, replicas, nil, name)
		kafkatest.Must(t, err)
		_, err = r.Admin.UpdatePartitions(t.Context(), 16, name)
		kafkatest.Must(t, err)
		r.Write(name, kafkatest.Values(15, "a")...)
	}
	for _, topic := range r.metadata(0).Topics {
		for _, p := range topic.Partitions {
			kafkatest.Equal(t, "the topic of so many replicas", *topic.Topic, fmt.Sprint("t", len(p.Replicas)))
			kafkatest.Equal(t, "the ISR", p.ISR, p.Replicas[:min(len(p.Replicas), 2)])
			kafkatest.Equal(t, "the leader", p.Leader, p.ISR[0])
		}
	}
	r.do(nodes.Start, 2)
	dirs, err := r.Admin.DescribeBrokerLogDirs(t.Context(), 2, nil)
	kafkatest.Must(t, err)
	held := map[string]int{}
	dirs.EachPartition(func(p kadm.DescribedLogDirPartition) { held[p.Topic]++ })
	kafkatest.Equal(t, "the partitions on broker 2", held, map[string]int{"t3": 16})
}

func TestAddedPartitionsKeepTheReplicasThatWereAskedFor(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{1, 0})
	ask[*kmsg.CreatePartitionsResponse](t, r.Addresses[0], &kmsg.CreatePartitionsRequest{
		Topics: []kmsg.CreatePartitionsRequestTopic{{
			Topic: "t", Count: 2, Assignment: []kmsg.CreatePartitionsRequestTopicAssignment{{Replicas: []int32{2, 1}}},
		}},
	})
	kafkatest.Equal(t, "the new partition", r.leadership(0, 1), "leader 2 of [2 1], ISR [1 2]")
}

func TestGroupsAreListedAndDeletedThroughTheOnlyBrokerLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1", []int32{0, 1, 2})
	var groups []string
	for i := range 10 {
		groups = append(groups, fmt.Sprint("g", i))
		r.Commit(groups[i], "t", map[int32]int64{0: int64(i)})
	}
	r.do(nodes.Stop, 0, 2)
	admin := kadm.NewClient(r.Client())
	listed, err := admin.ListGroups(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "groups", listed.Groups(), groups)
	fetched := admin.FetchManyOffsets(t.Context(), groups...)
	for i, group := range groups {
		kafkatest.Equal(t, "the commit of "+group, fetched[group].Fetched["t"][0].At, int64(i))
	}
	deleted, err := admin.DeleteGroups(t.Context(), groups...)
	kafkatest.Must(t, err)
	kafkatest.Must(t, deleted.Error())
}

func TestRetentionGoesOnWithEveryBrokerDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{}, "1")
	topic := r.Topic(1, "retention.ms=60000")
	r.Write(topic, kafkatest.Values(0, "old")...)
	kafkatest.Must(t, r.Brokers.Clean(t.Context(), time.Now()))
	r.do(nodes.Crash, 0, 1, 2)
	kafkatest.Must(t, r.Brokers.Clean(t.Context(), time.Now().Add(time.Hour)))
	r.do(nodes.Start, 0, 1, 2)
	r.Write(topic, kafkatest.Values(0, "new")...)
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(r.Log(topic)), []string{"new"})
}

func TestABrokerDescribesItsLagTime(t *testing.T) {
	t.Parallel()
	r := newRig(t, cluster.Options{ReplicaLagTime: 7 * time.Second}, "1")
	configs := ask[*kmsg.DescribeConfigsResponse](t, r.Addresses[1], &kmsg.DescribeConfigsRequest{
		Version: 2,
		Resources: []kmsg.DescribeConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: "1",
			ConfigNames: []string{"replica.lag.time.max.ms", "broker.rack"},
		}},
	}).Resources[0].Configs
	kafkatest.Equal(t, "configs", len(configs), 1)
	kafkatest.Equal(t, "the lag time", *configs[0].Value, "7000")
}
