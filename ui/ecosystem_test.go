//go:build unix

package ui_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/kafkatest"
	"batchscope/state/storage"
	"batchscope/views"
)

func TestARecordIsComposedByASubjectReadBackAndCorrected(t *testing.T) {
	t.Parallel()
	b, registry := kafkatest.New(t), kafkatest.Registry(t)
	topic := b.Topic(1)
	registry.SeedSchema("another", 1, 1, sr.Schema{Schema: `"int"`})
	registry.SeedSchema(topic+"-value", 1, 2, sr.Schema{Schema: `"string"`})
	registry.SeedSchema(topic+"-value", 2, 3, sr.Schema{Schema: `{"type":"record","name":"P","fields":[{"name":"cents","type":"int"}]}`})
	s := opening{view: views.Compose, topic: topic, settings: []string{"schema.registry.url=" + registry.URL()}}.on(t, b.Addresses)
	s.Press("tab", "f3").WaitFor("this topic's").Press("enter").WaitFor("version 1").Press("enter").WaitFor(`"cents": 0`, "cents int · required", "6 bytes")
	s.Press("left", "left").Type(".5").WaitFor("✗ cents int", "at .cents: 0.5 is not").Press("backspace", "backspace", "backspace").Type("7").Press("ctrl+s").WaitFor("offset 0")
	b.Write(topic, kafkatest.Values(0, "\x00\x00\x00\x00\x09x")...)
	s.Escape(outOfField).Press("4").WaitFor(`{"cents":7}`, "The raw bytes are shown: the registry has no schema id 9").Press("up", "b").WaitFor("crc", `{"cents":7}`).Escape("paused")
	s.Press("enter").WaitFor("avro id 3").Press("e").WaitFor("value: id 3").Press("left", "left").Type("0").Press("ctrl+s").WaitFor("offset 2")
	wantValues(t, kafkatest.ValuesOf(b.Log(topic)), "\x00\x00\x00\x00\x03\x0e", "\x00\x00\x00\x00\x09x", "\x00\x00\x00\x00\x03\x8c\x01")
}

func TestASilentRegistryHoldsUpNoScreenAndALocalFileStandsIn(t *testing.T) {
	t.Parallel()
	b, registry := kafkatest.New(t), kafkatest.Registry(t)
	registry.Intercept(func(http.ResponseWriter, *http.Request) bool {
		<-t.Context().Done()
		return true
	})
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "\x00\x00\x00\x00\x01\x02\x02\x0a\x04late")...)
	s := opening{view: views.Tail, topic: topic, settings: []string{"schema.registry.url=" + registry.URL()}}.on(t, b.Addresses)
	s.WaitFor("raw: hex 00", "The raw bytes are shown: ").Press("$", "enter").Type("../kafka/format/schema/testdata/shop.proto").Press("enter").WaitFor("shop.Refund")
	s.Type("Refund").Press("enter").WaitFor(`{"reason":"late"}`)
}

func TestAKeyIsSoughtByALocalSchemaAndOfferedAgainAsJSON(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, &kgo.Record{Key: []byte("\x0a\x04late"), Value: []byte("first")}, &kgo.Record{Key: []byte("\x0a\x04cold"), Value: []byte("second")})
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)
	s.WaitFor("second").Press("$", "down", "enter").Type("../kafka/format/schema/testdata/shop.proto").Press("enter").WaitFor("shop.Refund")
	s.Type("Refund").Press("enter").WaitFor(`{"reason":`)
	s.Press("/", "tab").Type(`{"reason":"late"`).Press("enter").WaitFor("invalid JSON: line 1, column 16")
	s.Press("/").Type("}").Press("enter").WaitFor("1 hit", "first").WaitForNo("second")
	s.Press("/").WaitFor("exactly this key").Press("left", "left", "backspace", "backspace", "backspace", "backspace").Type("cold").Press("enter").WaitFor("second", "1 hit")
}

func TestASendWaitsForASchemaThatIsBeingFetched(t *testing.T) {
	t.Parallel()
	b, registry, store := kafkatest.New(t), kafkatest.Registry(t), storage.StoreIn(t.TempDir())
	registry.SeedSchema("count", 1, 5, sr.Schema{Schema: `"int"`})
	held, release := context.WithCancel(t.Context())
	defer release()
	registry.Intercept(func(http.ResponseWriter, *http.Request) bool {
		<-held.Done()
		return false
	})
	draft := storage.BlankDraft()
	draft.Topic, draft.Value.Text, draft.Value.Schema = b.Topic(1), []byte("1"), schema.Ref{Subject: "count"}
	kafkatest.Must(t, store.SaveDraft("typed", draft))
	s := opening{view: views.Compose, topic: draft.Topic, store: store, settings: []string{"schema.registry.url=" + registry.URL()}}.on(t, b.Addresses)
	s.Press("ctrl+r").WaitFor("typed").Press("enter", "ctrl+s").WaitFor("will be sent as soon as its schema")
	release()
	s.WaitFor("offset 0")
	wantValues(t, kafkatest.ValuesOf(b.Log(draft.Topic)), "\x00\x00\x00\x00\x05\x02")
}
