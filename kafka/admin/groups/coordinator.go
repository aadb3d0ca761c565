package groups

import (
	"context"
	"errors"
	"fmt"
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
	var committing []string
	for name, g := range all {
		g.topics, g.commits = map[string]bool{}, map[kafka.TopicPartition]int64{}
		if !slices.Contains([]string{Classic, Consumer, Share, Streams, unlisted}, g.Protocol) {
			g.Err = &kafka.Problem{
				What:  fmt.Sprintf("this version of batchscope cannot describe groups of the type %s", g.Protocol),
				Cause: ErrUnknownType,
			}
		} else if g.Protocol != Share {
			committing = append(committing, name)
		}
	}
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		for name, fetched := range admin.FetchManyOffsets(ctx, committing...) {
			if g := all[name]; g != nil {
				g.Err = o.explainUnlessGone(fetched.Err)
				fetched.Fetched.Each(g.takeCommit)
			}
		}
	})
	// Groups that have failed are left out, since one denial would fail the request for all.
	using := func(protocols ...string) (names []string) {
		for name, g := range all {
			if g.Err == nil && !g.onlyCommits && slices.Contains(protocols, g.Protocol) {
				names = append(names, name)
			}
		}
		return names
	}
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		if names := using(Classic, unlisted); len(names) > 0 {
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
	if names := using(Consumer, unlisted); len(names) > 0 {
		for name, found := range o.cluster.ConsumerGroups(ctx, names...) {
			if o.accept(all[name], found.Err) {
				all[name].takeConsumer(found)
			}
		}
	}
	if names := using(Streams, unlisted); len(names) > 0 {
		o.describeStreams(ctx, all, names)
	}
	if names := using(Share, unlisted); len(names) > 0 {
		o.describeShared(ctx, all, names)
	}
}

// ErrUnknownType is the cause of the Err of a group whose type is newer than this program.
var ErrUnknownType = errors.New("the group's type is not known")

var errLeftOut = errors.New("its response did not include the group")

// accept reports whether a description has come. An unlisted group is asked for as each type in turn, so a refusal is no failure of it.
func (o *Observer) accept(g *described, err error) bool {
	if err != nil && g.Protocol != unlisted {
		g.Err = o.explainUnlessGone(err)
	}
	return err == nil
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
		g.Protocol = Classic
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
	g.Protocol, g.State, g.Assignor, g.Coordinator = Consumer, found.State, found.AssignorName, found.Coordinator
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
