package redrive_test

import (
	"fmt"
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/redrive"
)

// stored makes a record at offset 7 of partition 1. The headers have the form NAME=VALUE.
func stored(topic string, value []byte, pairs ...string) reader.Row {
	var row reader.Row
	row.TopicPartition, row.Offset, row.Value = kafka.TopicPartition{Topic: topic, Partition: 1}, 7, value
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		row.Headers = append(row.Headers, batch.Header{Key: name, Value: []byte(text)})
	}
	return row
}

func change(t *testing.T, expression string, formats decode.Formats, values ...[]byte) []redrive.Item {
	var rows []reader.Row
	for _, value := range values {
		rows = append(rows, stored("failed", value))
	}
	plan := redrive.Plan{Topic: "orders", Expression: expression}
	return plan.Prepare(t.Context(), rows, map[string]decode.Decoder{"failed": {Formats: formats}})
}

func TestAnExpressionChangesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	const exact = `"z":12345678901234567890123,"b":1.10,"c":[1e2,-0.0,0.1234567890123456789012],"s":"\u00e9\/\ud800<"`
	for _, c := range []struct{ expression, before, after string }{
		{`.a = "EUR"`, `{` + exact + `,"a":"XXX"}`, `{` + exact + `,"a":"EUR"}`},
		{`.n += 1 | .copy = .d | del(.x)`, `{"x":0,"n":9007199254740992,"d":1.50}`, `{"n":9007199254740993,"d":1.50,"copy":1.50}`},
		{`.items[1].q = 2`, `{"items":[{"z":1,"a":1},{"q":0,"a":1}]}`, `{"items":[{"z":1,"a":1},{"q":2,"a":1}]}`},
		{`.a = 1`, "{ \"a\": 1 }\n", "{ \"a\": 1 }\n"},
		{`sub("old"; "new")`, `an "old" <text>`, `an "new" <text>`},
		{`{id: .}`, `order-7`, `{"id":"order-7"}`},
	} {
		item := change(t, c.expression, decode.Formats{}, []byte(c.before))[0]
		kafkatest.Must(t, item.Err)
		kafkatest.Equal(t, c.expression, string(item.Value), c.after)
		kafkatest.Equal(t, "whether it has origin headers", len(item.Headers) == 3, c.before != c.after)
	}
}

func TestARecordThatCannotBeChangedAsAskedIsRefused(t *testing.T) {
	t.Parallel()
	object := []byte(`{"a":1}`)
	for _, c := range []struct {
		expression string
		value      []byte
		says       string
	}{
		{`.a = 2`, nil, "tombstone"},
		{`.a = 2`, []byte("plain"), "not JSON"},
		{`.a = 2`, []byte{0, 0, 0, 0, 1, 2, 'a'}, "binary data"},
		{`select(.a == 2)`, object, "no result"},
		{`., .`, object, "more than one result"},
		{`., error("late")`, object, "late"},
		{`.missing`, object, "gave null"},
		{`.a == 2`, object, "gave false"},
		{`.a =`, object, "unexpected EOF"},
	} {
		kafkatest.Says(t, change(t, c.expression, decode.Formats{}, c.value)[0].Err, c.says)
	}
	kafkatest.Says(
		t,
		change(t, `.a = 2`, decode.Formats{Value: serde.MessagePack}, []byte{0x80})[0].Err,
		"read as msgpack",
	)

	endless := change(t, `def f: f; f`, decode.Formats{}, object, object)
	kafkatest.Says(t, endless[0].Err, "time limit")
	kafkatest.Says(t, endless[1].Err, "stopped at an earlier record")
}

func TestAValueIsEncodedAgainWithItsSchema(t *testing.T) {
	t.Parallel()
	folder := kafkatest.NewFolder(t)
	for name, text := range map[string]string{
		"order.avsc":  `{"type":"record","name":"O","fields":[{"name":"id","type":"long"},{"name":"unit","type":"string"}]}`,
		"order.proto": `syntax = "proto3"; message O { int64 id = 1; string unit = 2; }`,
	} {
		local, err := schema.Load(t.Context(), schema.FileRef(folder.Write(name, text)))
		kafkatest.Must(t, err)
		encode := func(unit string) []byte {
			encoded, err := local.Encode([]byte(`{"id":9007199254740993,"unit":"` + unit + `"}`))
			kafkatest.Must(t, err)
			return encoded
		}
		formats := decode.Formats{ValueSchema: local}
		const unknownField = "\x18\x05"
		items := change(t, `.unit = "EUR"`, formats, encode("XXX"), append(encode("XXX"), unknownField...))
		kafkatest.Must(t, items[0].Err)
		kafkatest.Equal(t, name, items[0].Value, encode("EUR"))
		kafkatest.Says(t, items[1].Err, "value")
		kafkatest.Says(t, change(t, `.unit = []`, formats, encode("XXX"))[0].Err, "cannot be encoded with its schema")
	}
}

func TestHeadersAreSetAndDropped(t *testing.T) {
	row := stored(
		"failed",
		nil,
		"traceparent=00-a",
		"retry_topic-attempts=\x00\x00\x00\x02",
		"tenant=a",
		"retry-count=2",
		"kafka_dlt-original-topic=orders",
		"retry_topic-attempts=\x00\x00\x00\x03",
		"correlation-id=7",
	)
	edits := redrive.HeaderEdits{DropFailures: true}.
		With(
			redrive.HeaderEdit{Name: "retry_topic-attempts", Value: "1"},
		).With(redrive.HeaderEdit{Name: "by", Value: "x"}).
		With(redrive.HeaderEdit{Name: "tenant", Drop: true}).With(redrive.HeaderEdit{Name: "by", Value: "ops"})
	items := redrive.Plan{Headers: edits}.Prepare(t.Context(), []reader.Row{row, stored("orders", nil)}, nil)

	kafkatest.Equal(t, "the topic", items[0].Topic, "orders")
	kafkatest.Equal(t, "the headers", fmt.Sprintf("%s", items[0].Headers), "[{traceparent 00-a} "+
		"{retry_topic-attempts \x00\x00\x00\x01} {correlation-id 7} {by ops} "+
		"{batchscope.origin.topic failed} {batchscope.origin.partition 1} {batchscope.origin.offset 7}]")
	kafkatest.Equal(t, "the stored header", string(row.Headers[1].Value), "\x00\x00\x00\x02")
	kafkatest.Says(t, items[1].Err, "do not name an original topic")
}
