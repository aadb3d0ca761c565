package conform

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// longestOffsetMetadata is the default of Kafka's offset.metadata.max.bytes.
const longestOffsetMetadata = 4096

func refuseLongMetadata(x *Exchange, request *kmsg.OffsetCommitRequest) {
	for i := range request.Topics {
		topic := &request.Topics[i]
		key := topicKey{topic.Topic, topic.TopicID}
		sift(x, &topic.Partitions, func(p kmsg.OffsetCommitRequestTopicPartition) *refusal {
			if p.Metadata != nil && len(*p.Metadata) > longestOffsetMetadata {
				return &refusal{code: kerr.OffsetMetadataTooLarge}
			}
			return nil
		}, func(reply *kmsg.OffsetCommitResponse, p kmsg.OffsetCommitRequestTopicPartition, no *refusal) {
			answered := entry(&reply.Topics, kmsg.OffsetCommitResponseTopic{Topic: key.name, TopicID: key.id},
				func(t kmsg.OffsetCommitResponseTopic) bool { return topicKey{t.Topic, t.TopicID} == key })
			answered.Partitions = append(answered.Partitions,
				kmsg.OffsetCommitResponseTopicPartition{Partition: p.Partition, ErrorCode: no.code.Code})
		})
	}
}

// reportRemovedMember covers a commit from a member that was the last in its group. kfake finds fault with its
// generation, and Kafka no longer knows the member.
func reportRemovedMember(x *Exchange, request *kmsg.OffsetCommitRequest) {
	isEmpty := sync.OnceValue(func() bool {
		answer, err := x.cluster.Ask(x.cluster.Coordinator(request.Group),
			&kmsg.DescribeGroupsRequest{Groups: []string{request.Group}})
		return err == nil && answer.(*kmsg.DescribeGroupsResponse).Groups[0].State == "Empty"
	})
	later(x, func(reply *kmsg.OffsetCommitResponse) {
		for _, topic := range reply.Topics {
			for i, p := range topic.Partitions {
				if p.ErrorCode == kerr.IllegalGeneration.Code && isEmpty() {
					topic.Partitions[i].ErrorCode = kerr.UnknownMemberID.Code
				}
			}
		}
	})
}
