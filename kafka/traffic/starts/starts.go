// Package starts commits the offsets at which a group began to read, for the partitions that have no committed offset.
//
// A fault must do so before it takes partitions from a member. Otherwise a member with auto.offset.reset=latest would
// begin at the end again, and skip the records that have arrived since.
package starts

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// Commit commits in the name of a member, since a group that has members takes commits from nobody else.
// It leaves out each partition that has a committed offset by now.
func Commit(
	ctx context.Context, cluster *kafka.Cluster, member event.Member, offsets map[event.TopicPartition]int64,
) error {
	if len(offsets) == 0 {
		return nil
	}
	if err := commit(ctx, cluster, member, offsets); err != nil {
		return fmt.Errorf("cannot commit the start offsets of group %q: %w", member.Group, err)
	}
	return nil
}

func commit(
	ctx context.Context, cluster *kafka.Cluster, member event.Member, offsets map[event.TopicPartition]int64,
) error {
	const lastWithTopicNames = 9
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.OffsetCommit.Int16(), lastWithTopicNames)
	client, err := cluster.NewWriter(kgo.ClientID(event.RivalID), kgo.MaxVersions(versions))
	if err != nil {
		return err
	}
	defer client.Close()
	stored, err := kadm.NewClient(client).FetchOffsets(kadm.RequireStable(ctx), member.Group)
	if err == nil {
		err = stored.Error()
	}
	if err != nil {
		return err
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = member.Group, member.ID, member.Generation
	if request.Topics = uncommitted(offsets, stored); len(request.Topics) == 0 {
		return nil
	}
	reply, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			// Nothing can be skipped in a topic that has been deleted.
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil && !kafka.IsUnknownTopic(err) {
				return err
			}
		}
	}
	return nil
}

func uncommitted(
	offsets map[event.TopicPartition]int64, stored kadm.OffsetResponses,
) (topics []kmsg.OffsetCommitRequestTopic) {
	byTopic := map[string][]kmsg.OffsetCommitRequestTopicPartition{}
	for tp, start := range offsets {
		if found, exists := stored.Lookup(tp.Topic, tp.Partition); !exists || found.At < 0 {
			partition := kmsg.NewOffsetCommitRequestTopicPartition()
			partition.Partition, partition.Offset = tp.Partition, start
			byTopic[tp.Topic] = append(byTopic[tp.Topic], partition)
		}
	}
	for topic, partitions := range byTopic {
		topics = append(topics, kmsg.OffsetCommitRequestTopic{Topic: topic, Partitions: partitions})
	}
	return topics
}
