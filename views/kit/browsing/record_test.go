package browsing_test

import (
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/views/kit/browsing"
)

func TestADeadLetterShowsWhichHeadersItLacks(t *testing.T) {
	record := &kafka.Record{Record: batch.Record{Headers: []batch.Header{
		{Key: "__connect.errors.connector.name", Value: []byte("sink")},
		{Key: "__connect.errors.exception.message", Value: []byte("not JSON")},
	}}}
	kafkatest.Equal(t, "the cause", browsing.Cause(record), "dead letter of sink, task ?, from ? p? offset ?: ? in ?: not JSON")
	kafkatest.Equal(t, "an ordinary record's", browsing.Cause(&kafka.Record{}), "")
}
