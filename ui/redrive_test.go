//go:build unix

package ui_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

// noLimit is the key that lifts the check's time limit, which a busy machine may exceed.
const noLimit = "/"

func deadLetter(origin, key, value string) *kgo.Record {
	return &kgo.Record{Key: []byte(key), Value: []byte(value), Headers: []kgo.RecordHeader{
		{Key: "correlation-id", Value: []byte("c-" + key)},
		{Key: "kafka_dlt-original-topic", Value: []byte(origin)},
		{
			Key:   "kafka_dlt-exception-message",
			Value: []byte("unknown currency"),
		},
		{Key: "retry-count", Value: []byte("2")},
	}}
}

func TestADeadLetterIsCuredAndIsRecognizedTheNextTime(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	orders, letters := b.Topic(1), b.Topic(1)
	const failed, cured = `{"n":9007199254740993,"currency":"XXX"}`, `{"n":9007199254740993,"currency":"EUR"}`
	b.Write(orders, &kgo.Record{Key: []byte("order-7"), Value: []byte(failed)})
	b.Write(letters, deadLetter(orders, "order-7", failed))
	s := opening{view: views.Tail, topic: letters}.on(t, b.Addresses)
	question := "Resend 1 record to " + orders + "?"

	s.WaitFor("r resend", "^ where it went").Press("r").WaitFor("the original topic").Press("enter", noLimit)
	s.WaitFor(question, "Checked "+orders, "1 offset", "will be sent")
	s.Press("|").Type(".currency ==").Press("enter").WaitFor("unexpected EOF")
	s.Type(` "EUR"`).
		Press("enter").
		WaitFor("Nothing will be sent", "gave false").
		Press("y").
		WaitFor("no record is left")
	s.Press("|", "ctrl+u").Type(`.currency = "EUR"`).Press("enter").WaitFor(`value.currency "XXX" → "EUR"`)
	s.Press("X").WaitFor("− header retry-count 2")
	s.Press("e").
		Type("retry-count").
		Press("enter", "enter", "ctrl+u").
		Type("0").
		Press("enter").
		WaitFor("retry-count 2 → 0")
	s.Press("a", "y", "y").WaitFor("Resent 1 record", "stored in p0 at 1").Press("y").WaitFor("no record is left")
	wantValues(t, kafkatest.ValuesOf(b.Log(orders)), failed, cured)
	kafkatest.Equal(
		t,
		"its headers",
		fmt.Sprintf("%s", b.Log(orders)[1].Headers),
		"[{correlation-id c-order-7} {retry-count 0} "+
			"{batchscope.origin.topic "+letters+"} {batchscope.origin.partition 0} {batchscope.origin.offset 0}]",
	)
	s.Press("^").WaitFor("Where did it go?", "c-order-7").Escape("Resent 1 record").Escape("following")

	// Keys that are typed ahead must not outrun the check.
	s.Press("r", "enter", noLimit, "y")
	s.WaitFor("Nothing will be sent", "already resent", "names this record as its origin")
	kafkatest.Equal(t, "the records", len(b.Log(orders)), 2)
	s.Press("m").WaitFor(question, "although already resent")
	s.Press("e").Type("Do not add").Press("enter", "y").WaitFor("stored in p0 at 2")
	kafkatest.Equal(t, "the headers without the origin", len(b.Log(orders)[2].Headers), 4)
	wantValues(t, kafkatest.ValuesOf(b.Log(orders)), failed, cured, failed)
}

func TestEachRecordGoesToItsOwnTopicAndFailuresStayMarked(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	first, small, letters := b.Topic(1), b.Topic(1, "max.message.bytes=400"), b.Topic(1)
	gone := first + ".gone"
	large := fmt.Sprint(numbers(300))
	b.Write(letters, deadLetter(first, "a", "one"), deadLetter(gone, "b", "two"), deadLetter(small, "c", large))
	s := opening{view: views.Tail, topic: letters, width: 100, height: 30}.on(t, b.Addresses)

	s.WaitFor("3 seen").Press("m", "up", "m", "up", "m", "r").WaitFor("Each to its original topic")
	s.Press("enter", noLimit).WaitFor("Resend 2 records, each to", gone+" does not exist", "Checked "+first, "Checked "+small)
	s.Press("y").WaitFor("1 stored · 1 failed", "Resend 1 record, each to")
	s.Escape("2 marked").Press("r").Type(first).Press("enter", noLimit).WaitFor("Resend 2 records to " + first + "?")
	s.Press("y").WaitFor("2 stored")
	wantValues(t, kafkatest.ValuesOf(b.Log(first)), "one", "two", large)
	kafkatest.Equal(t, "the refused records", len(b.Log(small)), 0)
	_, err := b.Cluster().Topic(t.Context(), gone)
	kafkatest.Says(t, err, "does not exist")
}

func numbers(count int) (all []int) {
	for n := range count {
		all = append(all, n*n*7919)
	}
	return all
}

func TestResendingAsksAgainIfTheTargetCannotBeRead(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	from, to := b.Topic(1), b.Topic(1)
	b.Write(from, kafkatest.Values(0, "plain")...)
	b.Write(to, kafkatest.Values(0, "older")...)
	s := opening{view: views.Tail, topic: from}.on(t, b.Addresses)
	s.WaitFor("1 seen")
	fault := b.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: to, Err: kerr.TopicAuthorizationFailed, Count: -1},
	)

	s.Press("r").Type(to).Press("enter", noLimit, "y").WaitFor("although the check did not finish?").Press("n")
	s.WaitFor("stopped after 0 of 1 offsets")
	fault.Remove()
	wantValues(t, kafkatest.ValuesOf(b.Log(to)), "older")
	s.Press("/").WaitFor("Checked " + to).Press("y").WaitFor("1 stored")
	kafkatest.Equal(t, "the headers of an ordinary record", len(b.Log(to)[1].Headers), 0)
}

func TestResendingAsksWhileAnEarlierCopyIsOnItsWay(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	orders, letters := b.Topic(1), b.Topic(1)
	b.Write(letters, deadLetter(orders, "a", "one"))
	s := opening{view: views.Tail, topic: letters}.on(t, b.Addresses)
	fault := b.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: orders, Err: kerr.NotEnoughReplicas, Count: -1},
	)

	s.WaitFor("1 seen").Press("r", "enter", noLimit, "y").WaitFor("Sending 1 record").Escape("following")
	s.Press("r", "enter", noLimit, "y").WaitFor("although earlier records are still on their way?").Press("n")
	fault.Remove()
	// The check that is on the screen began before the copy was stored.
	s.WaitFor("1 stored").Press("y").WaitFor("Nothing will be sent", "already resent")
	wantValues(t, kafkatest.ValuesOf(b.Log(orders)), "one")
}

func TestLeavingBeforeTheCheckEndsSaysThatNothingWasSent(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	orders, letters := b.Topic(1), b.Topic(1)
	b.Write(orders, kafkatest.Values(0, "older")...)
	b.Write(letters, deadLetter(orders, "a", "one"))
	s := opening{view: views.Tail, topic: letters}.on(t, b.Addresses)
	b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: orders, Err: kerr.NotLeaderForPartition, Count: -1})

	s.WaitFor("1 seen").Press("r", "enter", noLimit, "y").WaitFor("will be sent as soon as")
	s.Escape("Nothing was sent, because you left")
}

func TestTheTailFollowsAPatternAndItsSearchKeepsIt(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, path := b.Topic(1), filepath.Join(t.TempDir(), "hits.jsonl")
	b.Write(topic, kafkatest.Values(0, "hit one")...)
	s := opening{view: views.Tail, topic: topic, width: 100, height: 30}.on(t, b.Addresses)

	s.WaitFor("1 seen").Press("a").WaitFor("Topics that match a pattern").Press("enter")
	s.Type("*").Press("enter").WaitFor("expected a regular expression")
	s.Press("ctrl+u").Type(topic+".*").Press("enter").WaitFor("/"+topic+".*/", "hit one")
	b.Remake(topic+".dlq", 1)
	defer b.DeleteTopic(topic + ".dlq")
	b.Write(topic+".dlq", kafkatest.Values(0, "hit two", "other")...)
	s.WaitFor("3 seen", topic+".dlq p0 0 (null) hit two")

	s.Press("/").Type("hit").Press("enter").WaitFor("2 hits", "done")
	command := "batchscope consume --topic-pattern '" + topic + ".*'"
	s.Press("Y").WaitForOutput("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(command[:len(command)/3*3])))
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Saved 2 records")
	saved, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(saved), `"topic":"`+topic+`.dlq"`) {
		t.Fatalf("saved %q, %v", saved, err)
	}
	s.Escape("2 hits").Escape("following").Press("a").Type("Remove the").Press("enter").WaitFor("1 seen")
	s.Press("a").Type(topic + "[.]none").Press("enter").WaitFor(topic + ", /").Press("a").Type(topic).Press("enter")
	s.WaitFor("No topic matches the pattern yet")
}

func TestASearchAndAnExportReadEachTopicOfAPatternInItsOwnFormat(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	binary, plain, path := b.Topic(1), b.Topic(1), filepath.Join(t.TempDir(), "hits.jsonl")
	b.Write(binary, &kgo.Record{Key: []byte{0, 0, 0, 7}, Value: []byte{0, 0, 1, 0}})
	b.Write(plain, &kgo.Record{Key: []byte("7"), Value: []byte("256")})
	s := opening{view: views.Tail, topic: binary, width: 100, height: 30}.on(t, b.Addresses)

	s.WaitFor("1 seen").Press("enter", "v").Type("int32").Press("enter").WaitFor("value · int32")
	s.Press("V").Type("int32").Press("enter").WaitFor("key · int32").Escape("following")
	// The topic that is named has no format, and the one that is matched has.
	s.Press("a").Type(plain).Press("enter").WaitFor("2 seen")
	s.Press("a").Type(binary+"*").WaitFor(binary+".*", "a regular expression for")
	s.Press("enter").WaitFor(plain+", /", "2 seen")
	s.Press("/", "tab").Type("7").Press("enter").WaitFor("key 7", "2 hits", "done")
	s.Press("/", "tab", "ctrl+u").Type(".value == 256").Press("enter").WaitFor("jq .value", "2 hits", "done")
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Saved 2 records")
	saved, err := os.ReadFile(path)
	if err != nil || strings.Count(string(saved), `"decoded"`) != 1 {
		t.Fatalf("saved %q, %v", saved, err)
	}
}
