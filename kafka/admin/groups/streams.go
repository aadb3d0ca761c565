package groups

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
)

// Topology is the topics of a Kafka Streams application, each list in order.
type Topology struct {
	// Sources are its input, Repartitions it both writes and reads, and Changelogs back its stores up.
	Sources, Repartitions, Changelogs []string
	// Sinks are its output. A broker knows them only if it is set up to keep whole topologies, which SinksKnown says.
	Sinks      []string
	SinksKnown bool
}

// TaskRole is what a member does with a task.
type TaskRole string

// The roles. Only an active task reads its input.
const (
	Active  TaskRole = "active"
	Standby TaskRole = "standby"
	Warmup  TaskRole = "warmup"
)

// Task is one partition's part of a subtopology.
type Task struct {
	Subtopology string
	Partition   int32
	Role        TaskRole
}

// String is the name that Kafka Streams gives it, such as 0_3.
func (t Task) String() string { return fmt.Sprint(t.Subtopology, "_", t.Partition) }

func (o *Observer) describeStreams(ctx context.Context, all map[string]*described, names []string) {
	for name, found := range o.cluster.StreamsGroups(ctx, names...) {
		if g := all[name]; g != nil && o.accept(g, found.Err) {
			g.takeStreams(found)
		}
	}
}

func (g *described) takeStreams(found kafka.StreamsGroup) {
	g.Protocol, g.State, g.Assignor, g.Coordinator = Streams, found.State, *cmp.Or(found.AssignorName, new("")), found.Coordinator
	var inputs map[string][]string
	g.Topology, inputs = readTopology(found)
	subscribed := slices.Concat(g.Topology.Sources, g.Topology.Repartitions)
	for _, topic := range subscribed {
		g.topics[topic] = true
	}
	for _, m := range found.Members {
		member, assigned := Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost}, kadm.TopicsSet{}
		for role, tasks := range map[TaskRole][]kmsg.TaskIDs{Active: m.Assignment.ActiveTasks, Standby: m.Assignment.StandbyTasks, Warmup: m.Assignment.WarmupTasks} {
			for _, some := range tasks {
				for _, partition := range some.Partitions {
					member.Tasks = append(member.Tasks, Task{some.SubtopologyID, partition, role})
				}
			}
		}
		for _, some := range m.Assignment.ActiveTasks {
			for _, topic := range inputs[some.SubtopologyID] {
				assigned.Add(topic, some.Partitions...)
			}
		}
		slices.SortFunc(member.Tasks, func(a, b Task) int {
			return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Subtopology, b.Subtopology), cmp.Compare(a.Partition, b.Partition))
		})
		g.addMember(member, subscribed, assigned)
	}
}

// readTopology also gives the topics that each subtopology reads.
func readTopology(found kafka.StreamsGroup) (t *Topology, inputs map[string][]string) {
	t, inputs = &Topology{SinksKnown: found.TopologyDescription != nil}, map[string][]string{}
	for _, part := range cmp.Or(found.Topology, &kmsg.StreamsGroupDescribeResponseGroupTopology{}).Subtopologies {
		t.Sources, inputs[part.SubtopologyID] = append(t.Sources, part.SourceTopics...), slices.Clone(part.SourceTopics)
		for _, topic := range part.RepartitionSourceTopics {
			t.Repartitions, inputs[part.SubtopologyID] = append(t.Repartitions, topic.Topic), append(inputs[part.SubtopologyID], topic.Topic)
		}
		for _, topic := range part.StateChangelogTopics {
			t.Changelogs = append(t.Changelogs, topic.Topic)
		}
	}
	for _, part := range cmp.Or(found.TopologyDescription, &kmsg.StreamsGroupDescribeResponseGroupTopologyDescription{}).Subtopologies {
		for _, node := range part.Nodes {
			// A description may name a repartition topic without the application's prefix.
			if sink := node.SinkTopic; sink != nil && !slices.Contains(t.Repartitions, *sink) && !slices.Contains(t.Repartitions, found.Group+"-"+*sink) {
				t.Sinks = append(t.Sinks, *sink)
			}
		}
	}
	for _, list := range []*[]string{&t.Sources, &t.Repartitions, &t.Changelogs, &t.Sinks} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return t, inputs
}
