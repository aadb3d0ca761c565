package conform

import (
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
