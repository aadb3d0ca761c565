package wire

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
)

// produceIn reads again a Produce request that has been read once already, and so cannot fail.
func produceIn(h header) *kmsg.ProduceRequest {
	request := &kmsg.ProduceRequest{Version: h.version}
	_ = request.ReadFrom(h.body)
	return request
}

// without returns a Produce request's frame less the batches for some partitions.
func (d *Decoder) without(recalled []kafka.TopicPartition, h header, frame []byte) []byte {
	request := produceIn(h)
	for i, topic := range request.Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		request.Topics[i].Partitions = slices.DeleteFunc(topic.Partitions, func(p kmsg.ProduceRequestTopicPartition) bool {
			return slices.Contains(recalled, kafka.TopicPartition{Topic: name, Partition: p.Partition})
		})
	}
	request.Topics = slices.DeleteFunc(request.Topics, func(t kmsg.ProduceRequestTopic) bool { return len(t.Partitions) == 0 })
	return sized(request.AppendTo(slices.Clone(frame[:len(frame)-len(h.body)])))
}

// refusal makes the reply of a broker that answers every partition of a Produce request with code.
func refusal(h header, code int16) []byte {
	request := produceIn(h)
	reply := request.ResponseKind().(*kmsg.ProduceResponse)
	for _, t := range request.Topics {
		topic := kmsg.ProduceResponseTopic{Topic: t.Topic, TopicID: t.TopicID}
		for _, p := range t.Partitions {
			partition := kmsg.NewProduceResponseTopicPartition()
			partition.Partition, partition.ErrorCode, partition.BaseOffset = p.Partition, code, -1
			topic.Partitions = append(topic.Partitions, partition)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	frame := kbin.AppendInt32(make([]byte, sizeField), h.correlation)
	if reply.IsFlexible() {
		const noTags = 0
		frame = append(frame, noTags)
	}
	return sized(reply.AppendTo(frame))
}
