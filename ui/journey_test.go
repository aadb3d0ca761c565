//go:build unix

package ui_test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/kafkatest"
	"batchscope/state/configfile"
	"batchscope/views"
)

const altJ = "\x1bj"

// correlated makes a record with a correlation id, and with more headers as pairs of a name and a value.
func correlated(id, key, value string, headers ...string) *kgo.Record {
	record := &kgo.Record{Key: []byte(key), Value: []byte(value)}
	headers = append(headers, "correlation-id", id)
	for i := 0; i < len(headers); i += 2 {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: headers[i], Value: []byte(headers[i+1])})
	}
	return record
}

func dated(record *kgo.Record, ago time.Duration) *kgo.Record {
	record.Timestamp = time.Now().Add(-ago)
	return record
}

func TestTwoKeysLeadFromARecordToWhereItStoppedAndTheJourneyGoesOn(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	orders, payments, failures := b.Topic(1), b.Topic(1), b.Topic(1)
	id, group := kafkatest.Name("order"), kafkatest.Name("billing")
	b.Write(orders, dated(correlated(id, "shop-1", `{"currency":"XXX"}`), time.Minute))
	b.Write(payments, correlated(id+"0", "stranger", "{}"),
		dated(correlated(id, "pay-1", `{"currency":"YYY"}`), time.Second))
	b.Commit(group, orders, map[int32]int64{0: 1})
	s := opening{view: views.Tail, topic: orders, width: 110, height: 24}.on(t, b.Addresses)

	s.WaitFor("1 seen", "^ where it went").Press("^").WaitFor(id+" the header correlation-id", "shop-1 the key")
	s.Press("enter").WaitFor("2 records · 2 topics", "following", "✓ "+group, "pay-1").WaitForNo("stranger")
	s.Press("down")
	b.Write(failures, correlated(id, "pay-1", "{}",
		"kafka_dlt-original-topic", payments, "kafka_dlt-exception-message", "unknown currency"))
	s.WaitFor("3 records", "unknown currency").WaitForMatch("›.*" + payments)

	s.Press("=", "enter").WaitFor(`≠ value.currency "XXX" "YYY"`).Press("^").WaitFor("shop-1", "pay-1 the key")
	s.Escape("left record").Escape("Where it is now")
	s.Press("up", ")").WaitFor(group, "No members").Escape("Where it is now")
	s.Press("enter").WaitFor("create time", "^ where it went").Escape("Where it is now")
	s.Press("^").Type("shop-1").Press("enter").WaitFor("shop-1 · 1 record").Escape(id + " · 3 records")
}

func TestAJourneyWithNoIdAsksForOneAndItsScopeCanBeChanged(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	orders, payments := b.Topic(1), b.Topic(1)
	b.Write(orders, dated(correlated("order-4701", "placed", "{}"), 3*time.Hour))
	b.Write(payments, correlated("order-4701", "paid", "{}"))
	s := opening{view: views.Journey, topic: orders}.on(t, b.Addresses)

	s.WaitFor("Where did a record go?").Press("left").WaitFor("1 seen").Press("right").WaitFor("Type an id")
	s.Press("enter", "enter").WaitFor("✗").Type("4702").Press("enter").WaitFor("following", "to search further back")
	s.Press("/").Type("4701").Press("enter").WaitFor("1 record", "paid")
	s.Press("(").Type("-4h").Press("enter").WaitFor("2 records", "placed")
	s.Press("t").Type(orders).Press("enter").WaitFor("1 record", "following", "placed").WaitForNo("paid")
	s.Press("i").WaitFor("The topics of the search", orders).WaitForNo(payments).Escape("placed")

	s.Press("left").WaitFor("1 seen").Press("right").WaitFor("4701 followed earlier · "+orders, "4702")
	s.Press("down", "enter").WaitFor("1 record", "placed")
}

func TestTheJourneyOfAnOldRecordIsCopiedAsACommandAndSaved(t *testing.T) {
	t.Parallel()
	b, folder, program := kafkatest.Embedded(t), kafkatest.NewFolder(t), kafkatest.Program(t)
	orders, payments := b.Topic(1), b.Topic(1)
	const hostile = "-it's $(touch x) `y` | *"
	b.Write(orders, dated(correlated(hostile, "placed", "{}"), 48*time.Hour+time.Minute))
	b.Write(payments, dated(correlated(hostile, "paid", "{}"), 48*time.Hour))
	s := opening{view: views.Tail, topic: payments}.on(t, b.Addresses)

	s.WaitFor("1 seen").Press("^", "enter").WaitFor("2 records", "following").WaitForMatch("›.*" + payments)
	line := s.copied(t, "Y")
	command := exec.CommandContext(t.Context(), "bash", "-c", line)
	command.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH")}
	out, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "placed") || !strings.Contains(string(out), "paid") {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}

	s.Press("v").Type("hex").Press("enter").WaitForNo("enter choose")
	s.copied(t, "Y")
	s.WaitFor("The copied command lacks the formats")
	s.Press("t").Type(payments).Press("enter").WaitFor("Searched 1 topic")
	narrow := s.copied(t, "Y")
	if !strings.Contains(narrow, "--value-format hex") || !strings.HasSuffix(narrow, payments) {
		t.Errorf("the command of one topic is %s", narrow)
	}
	s.Press("t").Type("All topics").Press("enter").WaitFor("Searched 2 topics")

	path := folder.Path("ticket.md")
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Saved the journey")
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("nothing was saved")
	report, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	for _, want := range []string{orders, payments, line} {
		if !strings.Contains(string(report), want) {
			t.Errorf("%q is not in:\n%s", want, report)
		}
	}
}

func TestASilentRegistryHoldsUpNeitherTheIdsNorStoppingTheSearch(t *testing.T) {
	t.Parallel()
	b, registry := kafkatest.Embedded(t), kafkatest.Registry(t)
	topic := b.Topic(1)
	const avro = `{"type":"record","name":"Order","fields":[{"name":"id","type":"int"}]}`
	registry.SeedSchema(topic+"-value", 1, 1, sr.Schema{Schema: avro})
	held, release := context.WithCancel(t.Context())
	defer release()
	registry.Intercept(func(http.ResponseWriter, *http.Request) bool {
		<-held.Done()
		return false
	})
	// The value is {"id":4711}.
	b.Write(topic, &kgo.Record{Key: []byte("shop-1"), Value: []byte("\x00\x00\x00\x00\x01\xce\x49")})
	settings := []string{"schema.registry.url=" + registry.URL()}
	s := opening{view: views.Tail, topic: topic, settings: settings}.on(t, b.Addresses)

	s.WaitFor("1 seen").Press("^").WaitFor("shop-1 the key", "Wait for the schema")
	s.Type("4711").Press("enter").WaitFor("searching", "esc stop").Escape("The search was stopped")
	s.WaitFor("p search again").Escape("1 seen")
	s.Press("^").Type("Wait").Press("enter").WaitFor("as soon as the schema")
	release()
	s.WaitFor("4711 the field id").Type("4711").Press("enter").WaitFor("4711 · 1 record", "following")
}

func TestTheReleasedActionOpensTheJourneyOfTheTraceId(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	first, second := b.Topic(1), b.Topic(1)
	traced := func(key, id string) *kgo.Record {
		return correlated(key, key, "", "traceparent", "00-"+strings.Repeat(id, 32)+"-00f067aa0ba902b7-01")
	}
	b.Write(first, traced("ordered", "a"))
	b.Write(second, traced("unrelated", "b"), traced("shipped", "a"))
	config := configfile.Config{Keys: []configfile.Choice{{Name: "find-trace", Values: []string{"f11"}}}}
	s := opening{view: views.Tail, topic: first, width: 120, height: 24, config: config}.on(t, b.Addresses)

	s.WaitFor("trace aaaaaaaa").Press("f11").WaitFor("2 records", "following", "shipped").WaitForNo("unrelated")
}

func TestTheComposerFollowsASentRecordAndNoStranger(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	orders, payments := b.Topic(1), b.Topic(1)
	b.Write(orders, &kgo.Record{Key: []byte("store-central")})
	b.Commit("billing", orders, map[int32]int64{0: 1})
	s := opening{view: views.Compose, topic: orders, sandbox: true, width: 140, height: 40}.on(t, b.Addresses)

	s.Type("store-central").Press("ctrl+s").WaitFor("Other records have store-central too")
	s.Press("ctrl+l").Type("12").Press("ctrl+s").WaitFor("12 is too short to follow")
	s.Press("ctrl+n", "ctrl+s").WaitFor("give it an id field")
	s.Type("store-central").Press("enter").Type(`{"id":"order-7"}`)
	s.Press("ctrl+s").WaitFor("No other topic has a later record with order-7")
	b.Write(payments, correlated("order-6", "store-central", "{}"), correlated("order-7", "pay-1", "{}"))
	s.WaitFor("Traced by the field id, order-7", payments+" p0 at 1").WaitForNo("p0 at 0")

	s.Resize(80, 24).WaitFor("● "+payments, "Follow its journey alt+j")
	s.Press(altJ).WaitFor("order-7 · 2 records", "following").Escape("Where it went")
	b.Write(payments, correlated("order-7", "pay-2", "{}"))
	s.Until("the second hop", func(screen string) bool { return strings.Count(screen, "● "+payments) == 2 })
}

func TestOnAnotherClusterTheComposerOnlyOffersTheJourney(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	orders := b.Topic(1)
	b.Commit("billing", orders, map[int32]int64{0: 0})
	s := opening{view: views.Compose, topic: orders, width: 140, height: 40}.on(t, b.Addresses)

	s.Type("order-7").Press("ctrl+s").WaitFor("Stored at offset 0", "billing has not", "Follow its journey")
	b.Commit("billing", orders, map[int32]int64{0: 1})
	s.WaitFor("billing has committed past it")
	if screen := s.Screen(); strings.Contains(screen, "No other topic") {
		t.Errorf("all topics were searched unasked:\n%s", screen)
	}
	// The key is about the latest send even when the form has another record.
	s.Type("7").WaitFor("Where it will go").Press(altJ).WaitFor("order-7 the key")
	s.Press("enter").WaitFor("order-7 · 1 record")
}
