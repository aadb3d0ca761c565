package journey_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/journey"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

// watching is a search that a test waits on.
type watching struct {
	t    testing.TB
	feed *kafka.Feed[journey.Journey]
}

func watch(t testing.TB, b *kafkatest.Broker, query journey.Query) watching {
	return watching{t, journey.Watch(t.Context(), b.Cluster(), query)}
}

func (w watching) until(what string, holds func(journey.Journey) bool) journey.Journey {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), kafkatest.Patience)
	defer cancel()
	var last journey.Journey
	for {
		next, running := w.feed.Next(ctx)
		if !running {
			w.t.Fatalf(
				"never saw %s: the hops are %q, with %v, %v and %v",
				what,
				hopsOf(last),
				last.Unread,
				last.Stalled,
				last.Err,
			)
		}
		if last = next; holds(last) {
			return last
		}
	}
}

func (w watching) settled() journey.Journey {
	w.t.Helper()
	return w.until("the end of the search", func(j journey.Journey) bool { return j.Settled })
}

// shows waits for hops as hopsOf writes them.
func (w watching) shows(hops ...string) journey.Journey {
	w.t.Helper()
	return w.until(
		fmt.Sprintf("%q", hops),
		func(j journey.Journey) bool { return j.Settled && slices.Equal(hopsOf(j), hops) },
	)
}

// hopsOf writes each hop as TOPIC/OFFSET, followed by any outcome, and by + or - for each group.
func hopsOf(j journey.Journey) (hops []string) {
	for _, hop := range j.Hops {
		written := fmt.Sprintf("%s/%d %s", hop.Topic, hop.Offset, hop.Outcome)
		for _, p := range hop.Groups {
			written += map[bool]string{true: "+", false: "-"}[p.Passed]
		}
		hops = append(hops, strings.TrimSpace(written))
	}
	return hops
}

func aged(age time.Duration, value string, headers ...kgo.RecordHeader) *kgo.Record {
	return &kgo.Record{Value: []byte(value), Timestamp: time.Now().Add(-age), Headers: headers}
}

func TestAWatchFollowsRecordsTopicsAndCommits(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	id, orders, billing := kafkatest.Name("order"), b.Topic(2), kafkatest.Name("billing")
	from := time.Now().Add(-10 * time.Second)
	b.Write(orders, aged(time.Hour, id), aged(0, id+"x"), aged(0, id))
	b.Commit(billing, orders, map[int32]int64{0: 1})
	w := watch(t, b, journey.Query{ID: id, From: from})
	found := w.shows(orders + "/2 -")
	kafkatest.Equal(
		t,
		"groups",
		found.Hops[0].Groups,
		[]journey.Passage{{Group: billing, Known: true, Stopped: true, Ahead: 1}},
	)
	kafkatest.Equal(t, "internal topics are searched", slices.Contains(found.Topics, "__consumer_offsets"), false)

	payments := b.Topic(1)
	b.Write(payments, aged(0, "{}", kgo.RecordHeader{Key: "correlation-id", Value: []byte(id)}))
	b.Commit(billing, orders, map[int32]int64{0: 3})
	found = w.shows(orders+"/2 +", payments+"/0")
	kafkatest.Equal(t, "found in", found.Hops[1].FoundIn, []string{"header:correlation-id"})

	b.Commit(kafkatest.Name("shipping"), payments, map[int32]int64{0: 1})
	w.shows(orders+"/2 +", payments+"/0 +")
}

func TestAWatchTellsHowTransactionsEnd(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Commit(kafkatest.Name("group"), topic, map[int32]int64{0: 0})
	tx := b.Begin(topic, kafkatest.Values(0, "4701")...)
	b.Write(topic, kafkatest.Values(0, "4701")...)
	w := watch(t, b, journey.Query{ID: "4701", Topics: []string{topic}})
	found := w.shows(topic+"/0 open-", topic+"/1 -")
	kafkatest.Equal(t, "the record behind it is held", found.Hops[1].Groups[0].Held, true)

	tx.Abort()
	tx.Again(kafkatest.Values(0, "4701")...)
	w.shows(topic+"/0 aborted", topic+"/1 -", topic+"/3 open-")
	tx.Commit()
	ended := []string{topic + "/0 aborted", topic + "/1 -", topic + "/3 committed-"}
	w.shows(ended...)
	watch(t, b, journey.Query{ID: "4701", Topics: []string{topic}}).shows(ended...)
	kafkatest.Equal(t, "the earlier snapshot", found.Hops[0].Outcome, reader.Open)
}

func TestEachTopicIsReadInItsOwnFormat(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	packed, unknown, plain := b.Topic(1), b.Topic(1), b.Topic(1)
	const messagePack = "\x81\xa2id\xcd\x12\x5d"
	b.Write(packed, kafkatest.Values(0, messagePack, "\xc1")...)
	b.Write(unknown, kafkatest.Values(0, messagePack, "\x01")...)
	b.Write(plain, kafkatest.Values(0, "nothing")...)
	found := watch(
		t,
		b,
		journey.Query{ID: "4701", Topics: []string{packed, unknown, plain}, Decoder: func(topic string) decode.Decoder {
			return map[string]decode.Decoder{packed: {Formats: decode.Formats{Value: serde.MessagePack}}}[topic]
		}},
	).shows(packed + "/0")
	undecoded := map[string]string{}
	for _, one := range found.Undecoded {
		undecoded[one.Topic] = fmt.Sprint(one.Records, one.Err != nil)
	}
	kafkatest.Equal(t, "undecoded", undecoded, map[string]string{packed: "1 true", unknown: "2 false"})
	kafkatest.Equal(t, "complete", found.Complete(), false)
}

func TestBinaryKeysAndValuesBehindATombstoneAreCounted(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	keyed, numbered, mixed := b.Topic(1), b.Topic(1), b.Topic(1)
	const avro = "\x00\x00\x00\x00\x01\xba\x49"
	b.Write(keyed, &kgo.Record{Key: []byte(avro), Value: []byte("text")})
	b.Write(numbered, &kgo.Record{Key: []byte("\x00\x00\x00\x07"), Value: []byte("text")})
	b.Write(mixed, &kgo.Record{Key: []byte("gone")}, &kgo.Record{Value: []byte(avro)})
	counts := map[string]int64{}
	for _, one := range watch(t, b, journey.Query{ID: "4701", Topics: []string{keyed, numbered, mixed}}).settled().Undecoded {
		counts[one.Topic] += one.Records
	}
	kafkatest.Equal(t, "undecoded", counts, map[string]int64{keyed: 1, mixed: 1})
}

func TestACommitCountsOnlyOnceNewTopicsHaveBeenSearched(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	// With so many partitions, the topics are listed only every few seconds.
	b.Topic(2000)
	orders := b.Topic(1)
	b.Write(orders, kafkatest.Values(0, "4701")...)
	b.Commit("billing", orders, map[int32]int64{0: 0})
	w := watch(t, b, journey.Query{ID: "4701"})
	w.shows(orders + "/0 -")
	b.Write(b.Topic(1), kafkatest.Values(0, "4701")...)
	b.Commit("billing", orders, map[int32]int64{0: 1})
	found := w.until("the commit", func(j journey.Journey) bool {
		return j.Settled && slices.Contains(hopsOf(j), orders+"/0 +")
	})
	kafkatest.Equal(t, "hops", len(found.Hops), 2)
}

func TestAStartThatRetentionHasRemovedIsReported(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	trimmed, older := b.Topic(1), b.Topic(1)
	from := time.Now().Add(-time.Hour)
	b.Write(trimmed, aged(time.Minute, "4701"), aged(0, "other"))
	b.Write(older, aged(3*time.Hour, "4701"), aged(2*time.Hour, "other"), aged(0, "other"))
	b.DeleteBefore(trimmed, 0, 1)
	b.DeleteBefore(older, 0, 1)
	found := watch(
		t,
		b,
		journey.Query{ID: "4701", Topics: []string{trimmed, older}, From: from},
	).shows()
	kafkatest.Equal(t, "trimmed", found.Trimmed, []string{trimmed})
	kafkatest.Equal(t, "offsets", []int64{found.Scanned, found.Total}, []int64{2, 2})
}

func TestAWatchGoesOnThroughANewLeaderAndARecreatedTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "other", "4701")...)
	w := watch(t, b, journey.Query{ID: "4701", Topics: []string{topic}})
	w.shows(topic + "/1")
	b.MoveLeader(topic, 0)
	b.Write(topic, kafkatest.Values(0, "4701")...)
	kafkatest.Equal(t, "unread", w.shows(topic+"/1", topic+"/2").Unread, nil)

	b.DeleteTopic(topic)
	b.Remake(topic, 1)
	b.Write(topic, kafkatest.Values(0, "4701")...)
	found := w.shows(topic+"/1", topic+"/2", topic+"/0")
	kafkatest.Equal(t, "unread topics", len(found.Unread), 1)
	kafkatest.Equal(t, "the offset of the last hop", found.Ending().Last[0].Offset, 0)
}

func TestOnlyTheOldestHopsAreKept(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	var records []*kgo.Record
	for n := range journey.MostHops + 50 {
		records = append(records, aged(time.Duration(n%2*n)*time.Second, "4701"))
	}
	b.Write(topic, records...)
	found := watch(t, b, journey.Query{ID: "4701", Topics: []string{topic}}).settled()
	kafkatest.Equal(
		t,
		"hops and the rest",
		[]int64{int64(len(found.Hops)), found.Omitted},
		[]int64{journey.MostHops, 50},
	)
	kafkatest.Equal(t, "the oldest", found.Hops[0].Offset, journey.MostHops+49)
}

func TestHeadersThatAServiceCopiedMakeNoDeadLetter(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	headers := []kgo.RecordHeader{
		{
			Key:   "kafka_dlt-original-topic",
			Value: []byte("orders"),
		},
		{Key: "kafka_dlt-exception-message", Value: []byte("no stock")},
	}
	for i, topic := range []string{"orders.dlq", "orders", "payments"} {
		b.Remake(topic, 1)
		b.Write(topic, aged(time.Duration(3-i)*time.Second, "4701", headers...))
	}
	ending := watch(t, b, journey.Query{ID: "4701"}).settled().Ending()
	kafkatest.Equal(
		t,
		"dead, revived and last",
		[]any{len(ending.Dead), len(ending.Revived), ending.Last[0].Topic},
		[]any{0, 1, "payments"},
	)
}

func TestATopicWithoutALeaderIsReportedAndReadLater(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	_, err := b.Admin.CreateTopic(t.Context(), 1, 1, nil, "lone")
	kafkatest.Must(t, err)
	b.AwaitPartitions("lone", 1)
	b.Write("lone", kafkatest.Values(0, "4701")...)
	leader := b.Leader("lone", 0)
	kafkatest.Must(t, b.Brokers.Do(t.Context(), nodes.Command{Verb: nodes.Stop, Broker: leader}))
	w := watch(t, b, journey.Query{ID: "4701"})
	found := w.settled()
	if len(found.Unread) != 1 || found.Unread[0].Topic != "lone" || found.Complete() {
		t.Fatalf("the unread topics are %v", found.Unread)
	}
	kafkatest.Must(t, b.Brokers.Do(t.Context(), nodes.Command{Verb: nodes.Start, Broker: leader}))
	kafkatest.Equal(t, "complete", w.shows("lone/0").Complete(), true)
}
