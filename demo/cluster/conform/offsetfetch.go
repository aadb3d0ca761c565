package conform

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// answerForUnknownGroups says that a group which does not exist has no commits. kfake answers GROUP_ID_NOT_FOUND, which
// stops a consumer that assigns its own partitions and has yet to commit.
func answerForUnknownGroups(x *Exchange, request *kmsg.OffsetFetchRequest) {
	asked := request.Version
	if asked < 2 {
		// These versions have no error code for the group, so kfake's reply would be empty whatever the error.
		request.Version, x.Changed = 2, true
		emptyIfNil(&request.Topics)
	}
	later(x, func(reply *kmsg.OffsetFetchResponse) {
		if asked < 8 {
			reply.Version = asked
			answerForUnknownGroup(request, reply)
			return
		}
		// kfake answers in the order of the request.
		for i := range min(len(reply.Groups), len(request.Groups)) {
			if group := &reply.Groups[i]; group.ErrorCode == kerr.GroupIDNotFound.Code {
				group.ErrorCode, group.Topics = 0, withoutCommits(request.Groups[i].Topics)
			}
		}
	})
}

func withoutCommits(asked []kmsg.OffsetFetchRequestGroupTopic) (topics []kmsg.OffsetFetchResponseGroupTopic) {
	for _, topic := range asked {
		answer := kmsg.OffsetFetchResponseGroupTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		for _, p := range topic.Partitions {
			answer.Partitions = append(answer.Partitions,
				kmsg.OffsetFetchResponseGroupTopicPartition{Partition: p, Offset: -1, LeaderEpoch: -1})
		}
		topics = append(topics, answer)
	}
	return topics
}

// answerForUnknownGroup is for the versions that ask about one group.
// Below version 2 it also puts any other error of the group on each partition.
func answerForUnknownGroup(request *kmsg.OffsetFetchRequest, reply *kmsg.OffsetFetchResponse) {
	if reply.ErrorCode == kerr.GroupIDNotFound.Code {
		reply.ErrorCode = 0
	} else if reply.ErrorCode == 0 || reply.Version >= 2 {
		return
	}
	for _, topic := range request.Topics {
		answer := kmsg.OffsetFetchResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			answer.Partitions = append(answer.Partitions, kmsg.OffsetFetchResponseTopicPartition{
				Partition: p, Offset: -1, LeaderEpoch: -1, ErrorCode: reply.ErrorCode,
			})
		}
		reply.Topics = append(reply.Topics, answer)
	}
}
