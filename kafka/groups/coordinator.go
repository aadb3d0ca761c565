package groups

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
)

// describe fills in members and commits. The commits are read before the log ends, so that lag is never falsely negative.
func (o *Observer) describe(ctx context.Context, all map[string]*described) {
	if len(all) == 0 {
		return
	}
	for _, g := range all {
		g.topics, g.commits = map[string]bool{}, map[kafka.TopicPartition]int64{}
	}
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		for name, fetched := range admin.FetchManyOffsets(ctx, slices.Collect(maps.Keys(all))...) {
			if g := all[name]; g != nil {
				g.Err = o.explainUnlessGone(fetched.Err)
				fetched.Fetched.Each(g.takeCommit)
			}
		}
	})
	// Groups that have failed are left out, since one denial would fail the request for all.
	using := func(protocols ...string) (names []string) {
		for name, g := range all {
			if g.Err == nil && slices.Contains(protocols, g.Protocol) {
				names = append(names, name)
			}
		}
		return names
	}
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		if names := using(classicProtocol, unlisted); len(names) > 0 {
			found, err := admin.DescribeGroups(ctx, names...)
			for _, name := range names {
				switch g, answered := found[name]; {
				case !answered:
					all[name].Err = o.explain(err)
				case g.Err != nil:
					all[name].Err = o.explainUnlessGone(g.Err)
				default:
					all[name].takeClassic(g)
				}
			}
		}
	})
	if names := using(consumerProtocol, unlisted); len(names) > 0 {
		for name, found := range o.cluster.ConsumerGroups(ctx, names...) {
			// A broker from before KIP-848 refuses this request, which is no failure of an unlisted group.
			if found.Err == nil {
				all[name].takeConsumer(found)
			} else if all[name].Protocol != unlisted {
				all[name].Err = o.explainUnlessGone(found.Err)
			}
		}
	}
}

// explainUnlessGone takes a group that was deleted since it was listed as an empty one.
func (o *Observer) explainUnlessGone(err error) error {
	if errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	}
	return o.explain(err)
}

func (g *described) takeCommit(commit kadm.OffsetResponse) {
	if commit.Err != nil && g.Err == nil {
		g.Err = kafka.TopicProblem(commit.Topic, commit.Err)
	}
	if commit.Err == nil && commit.At >= 0 {
		g.topics[commit.Topic], g.commits[kafka.TopicPartition{Topic: commit.Topic, Partition: commit.Partition}] = true, commit.At
	}
}

func (g *described) takeClassic(found kadm.DescribedGroup) {
	g.State, g.Assignor, g.Coordinator = found.State, found.Protocol, found.Coordinator.NodeID
	// Some brokers describe a KIP-848 group as a classic one without members.
	if len(found.Members) > 0 {
		g.Protocol = classicProtocol
	}
	for _, m := range found.Members {
		var subscribed []string
		if joined, ok := m.Join.AsConsumer(); ok {
			subscribed = joined.Topics
		}
		assigned := kadm.TopicsSet{}
		if assignment, ok := m.Assigned.AsConsumer(); ok {
			for _, topic := range assignment.Topics {
				assigned.Add(topic.Topic, topic.Partitions...)
			}
		}
		g.addMember(Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost}, subscribed, assigned)
	}
}

func (g *described) takeConsumer(found kafka.ConsumerGroup) {
	g.Protocol, g.State, g.Assignor, g.Coordinator = consumerProtocol, found.State, found.AssignorName, found.Coordinator
	for _, m := range found.Members {
		assigned := kadm.TopicsSet{}
		for _, topic := range m.Assignment.TopicPartitions {
			if topic.Topic != "" {
				assigned.Add(topic.Topic, topic.Partitions...)
			}
		}
		g.addMember(Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost}, m.SubscribedTopics, assigned)
	}
}

func (g *described) addMember(member Member, subscribed []string, assigned kadm.TopicsSet) {
	// Apache Kafka writes a slash before the host, and kfake a port after it.
	member.Host = strings.TrimPrefix(member.Host, "/")
	if host, _, err := net.SplitHostPort(member.Host); err == nil {
		member.Host = host
	}
	member.Subscribed = subscribed
	for _, topic := range subscribed {
		g.topics[topic] = true
	}
	assigned.Each(func(topic string, partition int32) {
		g.topics[topic] = true
		member.Assigned = append(member.Assigned, kafka.TopicPartition{Topic: topic, Partition: partition})
	})
	slices.SortFunc(member.Assigned, kafka.TopicPartition.Compare)
	g.Members = append(g.Members, member)
}
