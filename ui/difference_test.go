//go:build unix

package ui_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

func TestARecordIsPickedAndComparedWithOneInAnotherTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	orders := b.Topic(1)
	retries := b.Topic(1)
	b.Write(orders,
		&kgo.Record{Key: []byte("k"), Value: []byte(`{"shop":"a", "city":"b", "id":9007199254740993}`)},
		&kgo.Record{Key: []byte("k"), Value: []byte(`{"id":9007199254740993,"shop":"a","city":"b"}`)})
	b.Write(retries, &kgo.Record{
		Key: []byte("k"), Value: []byte(`{"id":9007199254740992,"shop":"a","city":"b"}`),
		Headers: []kgo.RecordHeader{{Key: "retry", Value: []byte("1")}},
	})
	s := opening{view: views.Tail, topic: orders}.on(t, b.Addresses)

	s.WaitFor("3 brokers", "2 seen").Press("=").WaitFor("You picked", "offset 1")
	s.Press("backspace").WaitForNo("You picked")
	s.Press("0").WaitFor("Compare it with another record").Press("down", "down", "enter").WaitFor("You picked")
	s.Press("t").Type(retries).Press("enter").WaitFor("1 seen", "You picked", "headers")
	s.Press("5").WaitFor("batches", "1 seen").Press("enter").WaitFor("base offset", "You picked")
	s.Press("tab", "=").WaitFor(
		"The keys are identical, 1 header differs, and the values differ in 1 field.",
		"+ header retry (missing) 1", "≠ value.id 9007199254740993 9007199254740992", "2 equal fields")
	s.Press("tab").WaitFor(`= value.shop "a" "a"`)
	s.Press("left").WaitFor("offset 1", `"city": "b"`).WaitForNo("You picked")

	s.Press("H").WaitFor("2 hits", "done").Press("M").WaitFor("2 marked")
	s.Press("=").WaitFor("equal fields although their bytes", "value (stored bytes)")
}

func TestAComparisonFollowsTheSchemaAndTheChosenFormat(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	registry := kafkatest.Registry(t)
	const avro = `{"type":"record","name":"A","fields":[{"name":"n","type":"int"}]}`
	registry.SeedSchema(topic+"-value", 1, 1, sr.Schema{Schema: avro})
	b.Write(topic, kafkatest.Values(0, "\x00\x00\x00\x00\x01\x02", "\x00\x00\x00\x00\x01\x04")...)
	settings := []string{"schema.registry.url=" + registry.URL()}
	s := opening{view: views.Tail, topic: topic, settings: settings}.on(t, b.Addresses)

	s.WaitFor("2 seen").Press("=", "up", "=").WaitFor("≠ value.n 2 1")
	s.Press("right", "v").Type("hex").Press("enter").WaitFor("value · hex")
	s.Escape("≠ value 00 00 00 00 01 04 00 00 00 00 01 02")
}
