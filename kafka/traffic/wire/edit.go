package wire

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
)

// without returns a Produce request's frame less the batches for some partitions.
func (d *Decoder) without(recalled []kafka.TopicPartition, h Header, frame []byte) []byte {
	// It has been read once already, so this cannot fail.
	request := h.Request().(*kmsg.ProduceRequest)
	for i, topic := range request.Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		request.Topics[i].Partitions = slices.DeleteFunc(topic.Partitions, func(p kmsg.ProduceRequestTopicPartition) bool {
			return slices.Contains(recalled, kafka.TopicPartition{Topic: name, Partition: p.Partition})
		})
	}
	request.Topics = slices.DeleteFunc(request.Topics, func(t kmsg.ProduceRequestTopic) bool { return len(t.Partitions) == 0 })
	return Reframe(frame[:len(frame)-len(h.Body)], request)
}
