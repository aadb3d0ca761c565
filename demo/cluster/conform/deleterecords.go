package conform

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func refuseToDeleteCompacted(x *Exchange, request *kmsg.DeleteRecordsRequest) {
	sift(x, &request.Topics, func(asked kmsg.DeleteRecordsRequestTopic) *refusal {
		if topic := x.cluster.Topic(asked.Topic); topic != nil && !policyOf(topic.Configs).deletes {
			return &refusal{code: kerr.PolicyViolation}
		}
		return nil
	}, func(reply *kmsg.DeleteRecordsResponse, topic kmsg.DeleteRecordsRequestTopic, no *refusal) {
		answer := kmsg.DeleteRecordsResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			answer.Partitions = append(answer.Partitions, kmsg.DeleteRecordsResponseTopicPartition{
				Partition: p.Partition, LowWatermark: -1, ErrorCode: no.code.Code,
			})
		}
		reply.Topics = append(reply.Topics, answer)
	})
}

// allowRepeatedDeletion makes it no error to delete records that are already gone. Kafka answers with the log start
// offset, and kfake with OFFSET_OUT_OF_RANGE.
func allowRepeatedDeletion(x *Exchange, request *kmsg.DeleteRecordsRequest) {
	for _, topic := range request.Topics {
		starts := map[int32]int64{}
		for _, p := range x.cluster.Partitions(topic.Topic) {
			starts[p.Partition] = p.LogStartOffset
		}
		for i, p := range topic.Partitions {
			if p.Offset >= 0 && p.Offset < starts[p.Partition] {
				topic.Partitions[i].Offset, x.Changed = starts[p.Partition], true
			}
		}
	}
}
