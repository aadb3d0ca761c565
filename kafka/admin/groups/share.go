package groups

import (
	"cmp"
	"context"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka"
)

// describeShared fills in share groups (KIP-932). They have no commits, but a start offset in each partition, before which all records are done.
func (o *Observer) describeShared(ctx context.Context, all map[string]*described, names []string) {
	o.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
		found, err := admin.DescribeShareGroups(ctx, names...)
		var shared []string
		for _, name := range names {
			g, answered := found[name]
			if !answered {
				g.Err = cmp.Or(err, errLeftOut)
			}
			if o.accept(all[name], g.Err) {
				all[name].takeShare(g)
				shared = append(shared, name)
			}
		}
		if len(shared) == 0 {
			return
		}
		offsets, err := admin.DescribeShareGroupOffsets(ctx, shared...)
		for _, name := range shared {
			starts, answered := offsets[name]
			if !answered {
				starts.Err = cmp.Or(err, errLeftOut)
			}
			if o.accept(all[name], starts.Err) {
				all[name].takeStarts(starts.Offsets)
			}
		}
	})
}

func (g *described) takeShare(found kadm.DescribedShareGroup) {
	g.Protocol, g.State, g.Assignor, g.Coordinator = Share, found.GroupState, found.Assignor, found.Coordinator.NodeID
	for _, m := range found.Members {
		g.addMember(Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost}, m.SubscribedTopicNames, m.Assignment)
	}
}

func (g *described) takeStarts(starts kadm.ShareOffsets) {
	g.shareLags = map[kafka.TopicPartition]int64{}
	for topic, partitions := range starts {
		for partition, start := range partitions {
			g.topics[topic] = true
			g.takeCommit(kadm.OffsetResponse{Offset: kadm.Offset{Topic: topic, Partition: partition, At: start.StartOffset}, Err: start.Err})
			if start.Err == nil && start.Lag >= 0 {
				g.shareLags[kafka.TopicPartition{Topic: topic, Partition: partition}] = start.Lag
			}
		}
	}
}

// moveStarts is a share group's form of a commit from outside.
func moveStarts(ctx context.Context, admin *kadm.Client, group string, offsets kadm.Offsets) (failed map[kafka.TopicPartition]error, err error) {
	altered, err := admin.AlterShareGroupOffsets(ctx, group, offsets)
	failed = map[kafka.TopicPartition]error{}
	for topic, partitions := range altered {
		for partition, refused := range partitions {
			if refused != nil {
				failed[kafka.TopicPartition{Topic: topic, Partition: partition}] = refused
			}
		}
	}
	return failed, err
}
