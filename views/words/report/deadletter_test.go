package report_test

import (
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/views/words/report"
)

func TestADeadLetterSaysWhatItsHeadersTell(t *testing.T) {
	const connect = "__connect.errors."
	for _, c := range []struct{ topic, pairs, want string }{
		{"failed", connect + "connector.name=sink " + connect + "exception.message=empty", "dead letter of sink: empty"},
		{
			"failed", connect + "connector.name=sink " + connect + "task.id=0 " + connect + "topic=orders " +
				connect + "stage=VALUE_CONVERTER " + connect + "exception.class.name=a.DataException",
			"dead letter of sink, task 0, from orders: DataException in VALUE_CONVERTER",
		},
		{
			"failed", "source_topic=orders source_partition=2 source_offset=41 source_consumer_group=app source_attempts=3",
			"dead letter of group app, from orders p2 offset 41, source_attempts 3",
		},
		{"orders.dlq", "error=timeout", "dead letter: timeout"},
		{"orders.retry", "original-topic=orders retry-count=1", "retry from orders, retry-count 1"},
		{"orders", "original-topic=orders error=timeout", "former dead letter from orders: timeout"},
		{"orders", "error=timeout", ""},
		{"orders.dlq", "", ""},
	} {
		record := &kafka.Record{TopicPartition: kafka.TopicPartition{Topic: c.topic}}
		for pair := range strings.FieldsSeq(c.pairs) {
			name, value, _ := strings.Cut(pair, "=")
			record.Headers = append(record.Headers, batch.Header{Key: name, Value: []byte(value)})
		}
		kafkatest.Equal(t, c.pairs, report.DeadLetter(record), c.want)
	}
}
