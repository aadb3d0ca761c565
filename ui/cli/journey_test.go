package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/kafkatest"
)

func (r result) showsAll(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.out, part) {
			r.t.Fatalf("stdout lacks %q:\n%s", part, r.out)
		}
	}
}

func TestJourneySaysWhereAnOrderStopped(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	orders, payments, dead, billing := b.Topic(1), b.Topic(1), b.Topic(1), kafkatest.Name("billing")
	start := time.Now().Add(-time.Minute)
	b.Write(orders,
		&kgo.Record{Value: []byte("4701"), Timestamp: start.Add(-2 * time.Hour)},
		&kgo.Record{Key: []byte("order-4701"), Value: []byte(`{"id":4701}`), Timestamp: start})
	b.Write(payments, kafkatest.Values(0, "pay-4701dcda")...)
	b.Begin(payments, kafkatest.Values(0, "4701")...).Abort()
	b.Write(dead, &kgo.Record{Timestamp: start.Add(1500 * time.Millisecond), Headers: []kgo.RecordHeader{
		{Key: "correlation-id", Value: []byte("4701")}, {Key: "kafka_dlt-original-topic", Value: []byte(orders)},
		{Key: "kafka_dlt-exception-message", Value: []byte("unknown currency XXX")},
	}})
	b.Commit(billing, orders, map[int32]int64{0: 2})
	journey := func(flags ...string) result {
		return on(t, b).run(append([]string{"journey", "4701", orders, payments, dead, "--read-only"}, flags...)...)
	}
	ending := "It reached " + dead + ", the end of its path: no group reads from there; the record in " + dead +
		" has the headers of a failure (unknown currency XXX); a write to " + payments + " was aborted."

	journey("--json").exits(0, ending, "covered 3 topics", "leaves out 1 record of aborted").prints(fmt.Sprintf(
		`{"topic":%q,"partition":0,"offset":1,"timestamp":%d,"key":"order-4701","found_in":["key","value"],`+
			`"after_ms":0,"groups":[{"group":%q,"passed":true}]}`+"\n"+
			`{"topic":%q,"partition":0,"offset":0,"timestamp":%d,"key":null,"found_in":["header:correlation-id"],`+
			`"after_ms":1500,"groups":[]}`+"\n", orders, start.UnixMilli(), billing, dead, start.UnixMilli()+1500))
	all := journey("--json", "--from", "start", "-X", "isolation.level=read_uncommitted").exits(0).objects()
	kafkatest.Equal(t, "records of any age and outcome", len(all), 4)
	all[3].has(t, `transaction="aborted"`)

	journey().exits(0).
		showsAll("key order-4701", billing+" has committed past it", "+ 1.5 s", ending, "covered 3 topics")
	journey("--mermaid").exits(0, ending).showsAll("flowchart TD\n", "1.5 s later")
	journey(
		"--markdown",
		"--from",
		"2020-01-02T03:04:05Z",
		"-X",
		"sasl.password=hush",
	).exits(0).
		showsAll("# The journey of 4701", "lacks the secret settings (sasl.password)",
			fmt.Sprintf("    batchscope journey 4701 %s %s %s --from 2020-01-02T03:04:05Z -b %s --read-only\n",
				orders, payments, dead, b.Bootstrap()))
	on(t, b).run("journey", "4701", payments).exits(1).showsAll("but that transaction was aborted")
	on(t, b).run("journey", "4702", orders, "--json").exits(1, "No record with this id was found").prints("")
	on(t, b).run("journey", "4701", orders+"x").exits(1, "does not exist").prints("")
}

func TestJourneyDecodesByTheRegistry(t *testing.T) {
	t.Parallel()
	b, registry := kafkatest.New(t), kafkatest.Registry(t)
	topic := b.Topic(1)
	registry.SeedSchema(topic+"-value", 1, 1, sr.Schema{Schema: `{"type":"record","name":"Order","fields":[
		{"name":"a","type":"int"},{"name":"b","type":"int"},{"name":"c","type":"int"},{"name":"d","type":"int"}]}`})
	// The first record has the number 4701, and the second has four small numbers whose bytes spell it.
	const frame = "\x00\x00\x00\x00\x01"
	b.Write(topic, kafkatest.Values(0, frame+"\xba\x49\x02\x02\x02", frame+"4701")...)
	registered := []string{"journey", "4701", topic, "--json", "-X", "schema.registry.url=" + registry.URL()}
	found := on(t, b).run(registered...).exits(0).objects()
	kafkatest.Equal(t, "records", len(found), 1)
	found[0].has(t, "offset=0")

	on(t, b).run("journey", "4702", topic).exits(1, "binary data in 2 records of "+topic)
	b.Write(topic, kafkatest.Values(0, "\x00\x00\x00\x00\x09\x02")...)
	on(t, b).run(registered...).
		exits(0, "1 record in "+topic+" could not be decoded, and may hold the id", "it may also be in records")
}

func TestJourneyFailsIfATopicIsDenied(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	open, denied := b.Topic(1), b.Topic(1)
	b.Write(open, kafkatest.Values(0, "4701")...)
	b.Write(denied, kafkatest.Values(0, "4701")...)
	b.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: denied, Err: kerr.TopicAuthorizationFailed, Count: -1},
	)
	writes := b.RecordWrites()
	found := on(
		t,
		b,
	).run("journey", "4701", "--json").
		exits(1, denied+" could not be read to the end", "may also be in").
		objects()
	kafkatest.Equal(t, "records", len(found), 1)
	kafkatest.Equal(t, "writes", len(writes()), 0)
}

func TestJourneyFollowsUntilItIsInterrupted(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, group := b.Topic(1), kafkatest.Name("group")
	b.Commit(group, topic, map[int32]int64{0: 0})
	following := on(t, b).start("journey", "4701", topic, "--follow")
	following.awaitOutput("No record with this id was found")
	b.Write(topic, kafkatest.Values(0, "4701")...)
	following.awaitOutput("It waits in " + topic + " for " + group + ", which is stopped.")
	b.Commit(group, topic, map[int32]int64{0: 1})
	following.awaitOutput(group + " committed past it")
	kafkatest.Equal(t, "lines of the record", strings.Count(following.interrupt().exits(0).out, "p0 at 0"), 1)
}

func TestJourneyFollowsATopicThatIsCreatedAgain(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, now := b.Topic(1), time.Now()
	b.Write(topic, &kgo.Record{Key: []byte("old-4701"), Timestamp: now.Add(-time.Second)})
	following := on(t, b).start("journey", "4701", topic, "--follow")
	following.awaitOutput("old-4701")
	b.DeleteTopic(topic)
	b.Remake(topic, 1)
	b.Write(topic, &kgo.Record{Key: []byte("new-4701"), Timestamp: now})
	following.awaitOutput("new-4701")
	following.interrupt().exits(1, "could not be read to the end")
}

func TestJourneyRefusesWrongUsage(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		"":                        "requires the argument ID",
		"a --from 12":             "expected start or a time",
		"a --from @1772366400":    "seconds",
		"a --from 2999-01-01":     "in the future",
		"a --json --mermaid":      "cannot be used together",
		"a --follow --markdown":   "cannot be used together",
		strings.Repeat("a", 1025): "longer than the limit",
	} {
		shell{t, "127.0.0.1:1"}.run(append([]string{"journey"}, strings.Fields(line)...)...).exits(2, cause)
	}
}
