package jsonl_test

import (
	"bytes"
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/decode"
	"batchscope/kafka/jsonl"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/serde"
)

func TestALargeRecordHasTheSameLineAsASmallOne(t *testing.T) {
	line := func(fill string) string {
		var out bytes.Buffer
		record := &kafka.Record{Record: batch.Record{Key: []byte{0xff}, Value: []byte(`"ё` + fill + `\n<"`), Headers: []batch.Header{{Key: "h"}}}}
		record.Topic = "t"
		kafkatest.Must(t, jsonl.NewWriter(&out, decode.Decoder{Formats: decode.Formats{Value: serde.JSON}}).Write(record, "open"))
		return strings.ReplaceAll(out.String(), fill, "")
	}
	kafkatest.Equal(t, "the line", line(strings.Repeat("ж", 1<<20)), line("ж"))
}
