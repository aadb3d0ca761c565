package wire_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

func TestAnErrorIsFoundInAnyPartOfAReply(t *testing.T) {
	t.Parallel()
	denied := kerr.TopicAuthorizationFailed
	for partition, reply := range map[int32]kmsg.Response{
		-1: &kmsg.DescribeConfigsResponse{Resources: []kmsg.DescribeConfigsResponseResource{
			{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: "orders", ErrorCode: denied.Code},
		}},
		2: &kmsg.ListOffsetsResponse{Topics: []kmsg.ListOffsetsResponseTopic{{
			Topic:      "orders",
			Partitions: []kmsg.ListOffsetsResponseTopicPartition{{Partition: 1}, {Partition: 2, ErrorCode: denied.Code}},
		}}},
		3: &kmsg.OffsetFetchResponse{Groups: []kmsg.OffsetFetchResponseGroup{{Topics: []kmsg.OffsetFetchResponseGroupTopic{{
			Topic:      "orders",
			Partitions: []kmsg.OffsetFetchResponseGroupTopicPartition{{Partition: 3, ErrorCode: denied.Code}},
		}}}}},
	} {
		described := new(wire.Decoder).Describe(wire.Await(wire.Header{API: kmsg.Key(reply.Key())}, 1), reply, 1)
		want := event.Failure{TopicPartition: kafka.TopicPartition{Topic: "orders", Partition: partition}, Error: denied.Message}
		kafkatest.Equal(t, kmsg.NameForKey(reply.Key()), described.AllFailures(), []event.Failure{want})
	}
}
