//go:build unix

package ui_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/views"
)

// numbered makes records for partition 0, a second apart and ending a day ago.
func numbered(count int) []*kgo.Record {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{
			Key: fmt.Appendf(nil, "k%d", i%100), Value: fmt.Appendf(nil, `{"n":%d}`, i),
			Timestamp: time.Now().Truncate(time.Minute).Add(-24*time.Hour + time.Duration(i-count)*time.Second),
		}
	}
	return records
}

func TestTheTailOpensOnTheNewestPausesPagesAndSeeks(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	records := numbered(3000)
	b.Write(topic, records...)
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.WaitFor("following").WaitForMatch(`^›.*\{"n":2999\}`)
	s.Press("wheel-up").WaitFor("paused").WaitForMatch(`^›.*\{"n":2998\}`)
	b.Write(topic, kafkatest.Values(0, "late")...)
	s.WaitFor("1 newer offset").Press("p").WaitForMatch(`^›.*late`)

	s.Type(strings.Repeat("k", 150)).WaitForMatch(`paused · (601|1,001) loaded`)
	s.Type(strings.Repeat("k", 150)).WaitForMatch(`^›.*\{"n":2700\}`)
	s.Press("g").WaitForMatch(`^›.*\{"n":0\}`)
	s.WaitFor("400 loaded").Type(strings.Repeat("j", 350)).WaitForNo("400 loaded").Type(strings.Repeat("j", 100)).WaitForMatch(`^›.*\{"n":450\}`)

	s.Press("o").Type("1,234").Press("enter")
	shownTime := s.WaitForMatch(`^›([\d-]+ [\d:.]+) .*\{"n":1234\}`)[1]
	s.Press("G").WaitForMatch(`^›.*late`)
	s.Press("o").Type("yesterday").Press("enter").WaitFor("is not a valid time").Press("ctrl+u").Type(shownTime).Press("enter")
	s.WaitForMatch(`^›.*\{"n":1234\}`)
	b.Write(topic, &kgo.Record{Value: []byte("backdated"), Timestamp: time.UnixMilli(records[2990].Timestamp.UnixMilli() + 1)})
	s.Press("o").Type(fmt.Sprint("@", records[2990].Timestamp.UnixMilli()+1)).Press("enter").WaitForMatch(`^›.*backdated`)
	s.Press("o").Type("9999").Press("enter").WaitFor("offset 9999 is past the end of the log, which is 3002")
	s.Press("o").Type("last 3").Press("enter").WaitFor("following · 3 seen")
}

func TestTheTailNarrowsToPartitionsAndWidensToTopics(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, other := b.Topic(3), b.Topic(1)
	b.Write(topic, &kgo.Record{Value: []byte("zero")}, &kgo.Record{Partition: 1, Value: []byte("one")}, &kgo.Record{Partition: 2, Value: []byte("two")})
	b.Write(other, kafkatest.Values(0, "elsewhere")...)
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.WaitFor("3 brokers", "zero", "one", "two").Press("]", "]").WaitFor("only p1", "1 seen", "one")
	s.Press("#", "ctrl+u").Type("0, 7").Press("enter").WaitFor(`"7" is not one of the 3 partitions`)
	s.Press("backspace", "2", "enter").WaitFor("only p0 p2", "2 seen", "zero", "two")
	s.Press("a").Type(other).Press("enter").WaitFor("4 seen", other+" p0 0 (null) elsewhere")
}

func TestTextFromABrokerStaysText(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	const hostile = "\x1b[2J\x1b]0;pwned\a\u009b31m\u202e"
	b.Write(topic, &kgo.Record{Key: []byte(hostile), Value: []byte(hostile), Headers: []kgo.RecordHeader{{Key: hostile, Value: []byte(hostile)}}})
	b.Commit("g"+hostile+topic, topic, map[int32]int64{0: 0})
	s := opening{view: views.Tail, topic: topic, width: 160, height: 40}.on(t, b.Addresses)

	const shown = `\x1b[2J\x1b]0;pwned\x07\u009b31m\u202e`
	s.WaitFor(shown).Press("enter").WaitFor(shown+" = "+shown, "not yet committed by g"+shown)
	s.Press("e").WaitFor(`Value \x1b[2J\x1b]0;pwned`).Escape(outOfField).Press("6").WaitFor("─ g" + shown)
	for _, raw := range []string{"\x1b]0;pwned", "\u009b", "\u202e"} {
		if strings.Contains(s.Output(), raw) {
			t.Errorf("%q reached the terminal", raw)
		}
	}
}

func TestTheDetailShowsTheSelectedRecordAsStored(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, dir := b.Topic(1), t.TempDir()
	const second = `{"z":202201180000000014,"a":1.10}`
	b.Write(topic, &kgo.Record{Key: []byte("same"), Value: []byte{0, 0, 1, 0}}, &kgo.Record{Key: []byte("same"), Value: []byte(second)},
		&kgo.Record{Key: []byte("other"), Value: []byte("x")})
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.WaitFor("3 seen").Press("up", "enter").WaitFor("offset 1", `{ "z": 202201180000000014, "a": 1.10 }`, "create time")
	s.Press("y").WaitForOutput("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(second)))
	path := filepath.Join(dir, "value")
	s.Press(">", "ctrl+u").Type(path).Press("enter").WaitFor("Saved 33 B")
	s.Press(">", "ctrl+u").Type(path).Press("enter").WaitFor("already exists and was not changed")
	if saved, err := os.ReadFile(path); string(saved) != second {
		t.Errorf("saved %q, %v", saved, err)
	}
	s.Press("H").WaitFor("key same", "2 hits", "done").Press("enter").WaitFor("offset 0", "value · hex", "00 00 01 00")
	s.Press("v").WaitFor("choose a format").Type("int32").Press("enter").WaitFor("value · int32 · 4 B", "256")
}

func TestSearchRunsOverTheTopicAndExplainsItself(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, append(numbered(5000), kafkatest.Values(0, "not JSON", "nor this")...)...)
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.Press("/").Type(`"n":17}`).Press("enter").WaitFor("done · scanned 5,002 of 5,002 offsets", "1 hit", `{"n":17}`)
	s.Press("/", "tab", "ctrl+u").Type("k7").Press("enter").WaitFor("key k7", "50 hits")
	s.Press("/", "tab", "ctrl+u").Type(".value.n ==").Press("enter").WaitFor("jq: unexpected EOF")
	s.Type(" 42").Press("enter").WaitFor("1 hit", "the filter failed on 2 records", `{"n":42}`)
	s.Press("o").WaitFor("paused", `{"n":41}`).WaitForMatch(`^›.*\{"n":42\}`)
}

func TestEscStopsASearchAndItSaysHowFarItGot(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, numbered(5000)...)
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.Press("/", "tab", "tab").Type("[range(50000)] | length < 0").Press("enter").WaitFor("scanning", "of 5,000 offsets", "esc stop")
	s.Escape("stopped · scanned")

	path := filepath.Join(t.TempDir(), "hits.jsonl")
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Export", "scanning")
	// The export begins only once its filter is compiled.
	kafkatest.Eventually(t, func() error {
		_, err := os.Stat(path)
		return err
	})
	s.Press("q").WaitFor("will first stop the export").Press("y")
	kafkatest.Must(t, s.ended())
	s.WaitFor("Stopped the export to")
	if _, err := os.Stat(path); err == nil {
		t.Error("an export of nothing left its file")
	}
}

func TestEditAndResendKeepsTheBytesOfUntouchedFields(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	headers := []kgo.RecordHeader{{Key: "a=b", Value: []byte(" \xff\n")}, {Key: "", Value: nil}, {Key: "q", Value: []byte(`"(null)"`)}}
	b.Write(topic, &kgo.Record{Key: []byte{0, 0xff, 7}, Value: []byte("a\tb\r\nc"), Headers: headers})
	s := opening{view: views.Tail, topic: topic}.on(t, b.Addresses)

	s.WaitFor("1 seen").Press("e").WaitFor("Key 00ff07").Type("!").Press("ctrl+s").WaitFor("offset 1")
	resent := b.Log(topic)[1]
	if string(resent.Key) != "\x00\xff\x07" || string(resent.Value) != "a\tb\r\nc!" || !reflect.DeepEqual(resent.Headers, headers) {
		t.Fatalf("resent %q, %q, %q", resent.Key, resent.Value, resent.Headers)
	}
}

func TestHitsAreSavedAndRedrivenAfterAConfirmation(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	dead, live, path := b.Topic(1), b.Topic(1), filepath.Join(t.TempDir(), "hits.jsonl")
	b.Write(dead, kafkatest.Values(0, "retry 1", "poison", "retry 2", "retry 3")...)
	s := opening{view: views.Tail, topic: dead, sandbox: true}.on(t, b.Addresses)

	s.WaitFor("3 brokers").Press("/").Type("retry").Press("enter").WaitFor("3 hits", "done")
	s.Press("S", "ctrl+u").Type(path).Press("enter").WaitFor("Saved 3 records")
	saved, err := os.ReadFile(path)
	if lines := strings.Split(string(saved), "\n"); err != nil || len(lines) != 4 || !strings.Contains(lines[2], `"offset":3,`) {
		t.Fatalf("saved %q, %v", saved, err)
	}
	s.Escape("3 hits").Press("M", "down", "m").WaitFor("2 marked")
	s.Press("r").Type(live).Press("enter").WaitFor("Resend 2 records to " + live + "?").Press("y").WaitFor("2 records: 2 stored")
	wantValues(t, kafkatest.ValuesOf(b.Log(live)), "retry 1", "retry 3")

	s.Escape("3 hits").WaitForNo("marked").Press("r").Type(live).Press("enter").WaitFor("are sent unchanged")
	s.Press("a").WaitFor("+ header batchscope.origin.*").Press("y").WaitFor("1 record: 1 stored")
	kafkatest.Equal(t, "its headers", fmt.Sprintf("%s", b.Log(live)[2].Headers), "[{batchscope.origin.topic "+dead+"} {batchscope.origin.partition 0} {batchscope.origin.offset 2}]")
}

func TestTheInspectorShowsOutcomesAndWhoHoldsATransactionOpen(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Begin(topic, kafkatest.Values(0, "a")...).Commit()
	b.Begin(topic, kafkatest.Values(0, "b")...).Abort()
	open := b.Begin(topic, kafkatest.Values(0, "c")...)
	s := opening{view: views.Batches, topic: topic}.on(t, b.Addresses)

	s.WaitFor("committed", "COMMIT marker", "aborted", "ABORT marker", "▇ | ▒ | ░", "last stable 4 · end 5",
		"In p0, read_committed consumers are blocked at offset 4", open.ID, "since")
	s.Press("enter").WaitFor("base offset 00 00 00 00 00 00 00 04 4", "transactional", "The first record's offset").WaitForMatch(`batch 4 .* open`)
	open.Commit()
	s.WaitForMatch(`batch 4 .* committed`)
	s.Escape("▇ | ▒ | ▇ |").WaitForNo("are blocked at").Press("i").WaitFor("the last 3 data batches", "No compression")
}

func TestASearchOfSeveralTopicsIsInTimeOrderAndSurvivesAnotherTab(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	first, second := b.Topic(1), b.Topic(1)
	at := func(value string, minutesAgo time.Duration) *kgo.Record {
		return &kgo.Record{Value: []byte(value), Timestamp: time.Now().Add(-minutesAgo * time.Minute)}
	}
	b.Write(first, at("hit one", 4), at("hit three", 2), at("other", 1))
	b.Write(second, at("hit two", 3), at("hit four", 1))
	s := opening{view: views.Tail, topic: first}.on(t, b.Addresses)
	const inOrder = `hit one *\n.*hit two *\n.*hit three *\n.*hit four`

	s.WaitFor("3 brokers", "3 seen").Press("a").Type(second).Press("enter").WaitFor("hit two").Press("/").Type("other").Press("enter").WaitFor("1 hit")
	s.Press("/", "ctrl+u").Type("hit").Press("enter").WaitFor("4 hits", "done").WaitForMatch(inOrder)
	s.Press("down", "6").WaitFor("no consumer groups").Press("4").WaitFor("4 hits").WaitForMatch(`^›.*hit two`)
	s.Escape("following").WaitFor(first + ", " + second).Press("/").WaitFor("> hit").Press("up").WaitFor("> other").Press("enter").WaitFor("1 hit")
}

func TestAWideTailShowsTheSelectedRecordBesideTheList(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, `{"n":1}`, strings.Repeat("x", 70<<10))...)
	s := opening{view: views.Tail, topic: topic, width: 120, height: 36}.on(t, b.Addresses)

	s.WaitFor("p0 · offset 1", "This record is 70").Press("up").WaitFor("p0 · offset 0", `"n": 1`)
}
