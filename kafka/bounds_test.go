package kafka_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
)

func TestRecordsWrittenBetweenTheAnswersAreNotTakenForAnOpenTransaction(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	name, cluster := b.Topic(1), b.Cluster()
	topic, err := cluster.Topic(t.Context(), name)
	kafkatest.Must(t, err)

	// This log has no transactions, and grows by one record before each answer.
	var end int64
	b.Fake.ControlKey(kmsg.ListOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		end++
		reply := request.ResponseKind().(*kmsg.ListOffsetsResponse)
		partitions := []kmsg.ListOffsetsResponseTopicPartition{{Offset: end}}
		reply.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: name, Partitions: partitions}}
		return reply, nil, true
	})
	bounds := cluster.Bounds(t.Context(), topic)[topic.At(0)]
	kafkatest.Must(t, bounds.Err)
	kafkatest.Equal(t, "the last stable offset", bounds.Stable, bounds.End)
}
