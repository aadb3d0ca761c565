package report_test

import (
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/views/words/report"
)

func TestADeadLetterShowsWhichHeadersItLacks(t *testing.T) {
	record := &kafka.Record{Record: batch.Record{Headers: []batch.Header{
		{Key: "__connect.errors.connector.name", Value: []byte("sink")},
		{Key: "__connect.errors.exception.message", Value: []byte("not JSON")},
	}}}
	kafkatest.Equal(t, "the cause", report.DeadLetter(record),
		"dead letter of sink, task ?, from ? p? offset ?: ? in ?: not JSON")
	kafkatest.Equal(t, "an ordinary record's", report.DeadLetter(&kafka.Record{}), "")
}
