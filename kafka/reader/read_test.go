package reader_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

func TestAReadOfACompactedPartitionCrossesItsGapsAndEnds(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1, kafkatest.Compacted...)
	records := numbered(0, 10, 1)
	for i, key := range "abbbbbcccc" {
		records[i].Key = []byte{byte(key)}
	}
	writeInLots(b, topic, 2, records)
	// Brokers spare the newest data, so the log ends in some that a committed reader does not see.
	b.Begin(topic, &kgo.Record{Key: []byte("unseen")}).Abort()
	kafkatest.Eventually(t, func() error {
		if b.Fake != nil {
			b.Fake.Compact()
		}
		if held := offsets(readWhole(t, b, rowRead{Query: fromStart(topic)})); !slices.Equal(held, []int64{0, 5, 9}) {
			return fmt.Errorf("the log holds offsets %v", held)
		}
		return nil
	})

	kafkatest.Equal(t, "last 2", offsets(readWhole(t, b, rowRead{Query: fromStart(topic), Last: 2})), []int64{5, 9})
	kafkatest.Equal(t, "the tail's last 2", offsets(tail(t, b, fromEnd(topic), 2).Now().Items), []int64{5, 9})
	inGaps := reader.Query{Topics: []string{topic}, From: reader.AtOffset(2), Until: new(reader.AtOffset(7))}
	kafkatest.Equal(t, "from one gap to another", offsets(readWhole(t, b, rowRead{Query: inGaps})), []int64{5})
	next, err := reader.BatchAt(t.Context(), b.Cluster(), kafka.TopicPartition{Topic: topic}, 2)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the batch after a gap", []int64{next.LastOffset(), int64(next.Count)}, []int64{5, 1})
}

func TestMarkersAreOffsetsButNotRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	for _, value := range numbers(0, 3) {
		b.Begin(topic, kafkatest.Values(0, value)...).Commit()
	}
	b.CommittedLog(topic)
	for _, read := range []rowRead{{Query: fromStart(topic)}, {Query: fromStart(topic), Last: 3}, {Query: uncommitted(fromStart(topic))}} {
		rows, progress := readRows(t, b, read, filter.Spec{})
		kafkatest.Equal(t, "offsets", offsets(rows), []int64{0, 2, 4})
		kafkatest.Equal(t, "progress", progress, reader.Progress{Scanned: 6, Total: 6, Records: 3, Hits: 3, Partitions: 1})
	}
}

func TestAPartitionWhoseRecordsHaveAllExpiredGivesNothingAndSucceeds(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, numbered(0, 100, 1)...)
	b.DeleteBefore(topic, 0, 100)
	kafkatest.Equal(t, "last 5", len(readWhole(t, b, rowRead{Query: fromStart(topic), Last: 5})), 0)
	kafkatest.Equal(t, "all", len(readWhole(t, b, rowRead{Query: fromStart(topic)})), 0)
	page := tail(t, b, fromEnd(topic), 5).Now()
	kafkatest.Equal(t, "the tail's items, older and newer", []int64{page.Seen, page.Older, page.Newer}, []int64{0, 0, 0})
}

func TestTheLastTwentyAreTheNewestOfAllTwelvePartitions(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(12)
	records := numbered(0, 600, 12)
	for _, record := range records[585:597] {
		record.Partition = 7
	}
	b.Write(topic, records...)
	kafkatest.Equal(t, "read", values(readWhole(t, b, rowRead{Query: fromStart(topic), Last: 20})), numbers(580, 600))
	kafkatest.Equal(t, "tail", values(tail(t, b, fromEnd(topic), 20).Now().Items), numbers(580, 600))
}

func TestAReadKeepsToItsOffsetsTimesAndPartitions(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(2)
	b.Write(topic, numbered(0, 20, 2)...)
	for name, c := range map[string]struct {
		query reader.Query
		want  []string
	}{
		"offsets":         {reader.Query{From: reader.AtOffset(6), Until: new(reader.AtOffset(8))}, numbers(12, 16)},
		"times":           {reader.Query{From: reader.AtTime(timeOf(11)), Until: new(reader.AtTime(timeOf(14)))}, numbers(11, 14)},
		"a partition":     {reader.Query{From: reader.AtOffset(8), Partitions: []int32{1}}, []string{"17", "19"}},
		"past the end":    {reader.Query{From: reader.AtOffset(99)}, []string{}},
		"after all times": {reader.Query{From: reader.AtTime(timeOf(99))}, []string{}},
		"ends reversed":   {reader.Query{From: reader.AtOffset(8), Until: new(reader.AtOffset(2))}, []string{}},
	} {
		c.query.Topics = []string{topic, topic}
		got := values(readWhole(t, b, rowRead{Query: c.query}))
		slices.Sort(got)
		kafkatest.Equal(t, name, got, c.want)
	}
	_, err := reader.Records(t.Context(), b.Cluster(), rowRead{Query: reader.Query{Topics: []string{topic}, Partitions: []int32{2}}}, nil)
	kafkatest.Says(t, err, "no partition 2", "0 to 1")
}

func TestRecordsComeBackAsTheyWereStoredInEveryCodec(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	headers := []kgo.RecordHeader{{Key: "a", Value: []byte("1,2")}, {Key: "a", Value: []byte{}}, {Key: "a"}, {Key: "a", Value: []byte("null")}}
	for _, codec := range batch.Codecs {
		kafkatest.Must(t, b.Client(kgo.DefaultProduceTopic(topic), kgo.ProducerBatchCompression(batch.Option(codec))).ProduceSync(t.Context(),
			&kgo.Record{}, &kgo.Record{Key: []byte{}, Value: []byte{}}, &kgo.Record{Key: []byte("null"), Value: []byte("null"), Headers: headers},
			&kgo.Record{Key: []byte("null"), Value: make([]byte, 512<<10), Timestamp: epoch},
		).FirstErr())
	}
	want := each(b.Log(topic), func(r *kgo.Record) batch.Record {
		return batch.Record{Offset: r.Offset, Timestamp: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value, Headers: each(r.Headers, func(h kgo.RecordHeader) batch.Header { return batch.Header(h) })}
	})
	for name, rows := range map[string][]reader.Row{"read": readWhole(t, b, rowRead{Query: fromStart(topic)}), "tail": tail(t, b, fromEnd(topic), 20).Now().Items} {
		kafkatest.Equal(t, name, each(rows, func(r reader.Row) batch.Record {
			return batch.Record{Offset: r.Offset, Timestamp: r.Timestamp, Key: r.Key, Value: r.Value, Headers: append([]batch.Header{}, r.Headers...)}
		}), want)
		for i, codec := range batch.Codecs {
			kafkatest.Equal(t, "codec", rows[4*i+3].Batch.Codec(), codec)
		}
	}
}

func TestASearchFindsARecordAMillionBackAndSaysHowFarItHasCome(t *testing.T) {
	t.Parallel()
	const total = 1_000_001
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, &kgo.Record{Value: []byte("needle")})
	b.Flood(topic, 0, 50, (total-1)/50)
	test, err := filter.New(filter.Spec{Text: "needle"})
	kafkatest.Must(t, err)
	for _, last := range []int{0, 1} {
		var hits []reader.Row
		var scanned []int64
		progress, err := reader.Records(t.Context(), b.Cluster(), rowRead{Query: fromStart(topic), Last: last, Emit: func(lot []reader.Row, progress reader.Progress) error {
			hits, scanned = append(hits, lot...), append(scanned, progress.Scanned)
			return nil
		}}, test)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, "hits", offsets(hits), []int64{0})
		kafkatest.Equal(t, "progress", progress, reader.Progress{Scanned: total, Total: total, Records: total, Hits: 1, Partitions: 1})
		if len(scanned) < 5 || !slices.IsSorted(scanned) {
			t.Errorf("with last %d, progress should rise in steps: %v", last, scanned)
		}
	}
}

func TestRecordsOnWhichAFilterFailsAreCountedAndTheSearchGoesOn(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, `{"id":"a"}`, "plain", `{"id":"b"}`, "[1]", `{"id":"\u0062"}`)...)
	rows, progress := readRows(t, b, rowRead{Query: fromStart(topic)}, filter.Spec{JQ: `.value.id == "b"`})
	kafkatest.Equal(t, "hits", offsets(rows), []int64{2, 4})
	kafkatest.Equal(t, "failures", progress.Failures, 2)
	kafkatest.Says(t, progress.FirstFailure, "p0 offset 1")
}

func TestAFilterThatNeverEndsStopsTheReadAndNamesTheRecord(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, numbered(0, 100, 1)...)
	test, err := filter.New(filter.Spec{JQ: `.offset == 3 and until(false; .)`})
	kafkatest.Must(t, err)
	_, err = reader.Records(t.Context(), b.Cluster(), rowRead{Query: fromStart(topic), Emit: func([]reader.Row, reader.Progress) error { return nil }}, test)
	kafkatest.Says(t, err, "offset 3", filter.ErrTooSlow.Error())
}

func TestAFollowingReadGoesOnFromItsLastRecordsUntilItIsEnded(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, numbered(0, 10, 1)...)
	ctx, cancel := context.WithTimeout(t.Context(), kafkatest.Patience)
	defer cancel()
	var got []string
	_, err := reader.Records(ctx, b.Cluster(), rowRead{Query: fromStart(topic), Last: 2, Follow: true, Emit: func(lot []reader.Row, _ reader.Progress) error {
		got = append(got, values(lot)...)
		if len(got) == 2 && len(lot) > 0 {
			b.Write(topic, numbered(10, 13, 1)...)
		} else if len(got) >= 5 {
			cancel()
		}
		return nil
	}}, nil)
	kafkatest.Equal(t, "ended by its context", errors.Is(err, context.Canceled), true)
	kafkatest.Equal(t, "values", got, numbers(8, 13))
}

func TestAReadEndsWithTheErrorOfWhoeverTakesItsRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(3)
	b.Write(topic, numbered(0, 30, 3)...)
	closed := errors.New("closed pipe")
	for _, last := range []int{0, 5} {
		calls := 0
		_, err := reader.Records(t.Context(), b.Cluster(), rowRead{Query: fromStart(topic), Last: last, Follow: true, Emit: func([]reader.Row, reader.Progress) error {
			calls++
			return closed
		}}, nil)
		kafkatest.Equal(t, "error", err, closed)
		kafkatest.Equal(t, "calls", calls, 1)
	}
}

func TestReadingJoinsNoGroupCommitsNothingAndCreatesNoTopic(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, mistyped := b.Topic(1), kafkatest.Name("mistyped")
	b.Write(topic, numbered(0, 3, 1)...)
	readWhole(t, b, rowRead{Query: fromStart(topic)})
	awaitValue(t, tail(t, b, fromEnd(topic), 3), "2")
	_, err := reader.Records(t.Context(), b.Cluster(), rowRead{Query: fromStart(mistyped)}, nil)
	kafkatest.Says(t, err, mistyped, "does not exist")
	w := reader.OpenTail(t.Context(), b.Cluster(), fromEnd(mistyped), 3)
	page, _ := w.Next(t.Context())
	kafkatest.Says(t, page.Err, mistyped, "does not exist")

	topics, err := b.Admin.ListTopics(t.Context(), mistyped)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the topic is unknown", errors.Is(topics[mistyped].Err, kerr.UnknownTopicOrPartition), true)
	// The cluster may be shared, so only groups that touch this topic count.
	listed, err := b.Admin.ListGroups(t.Context())
	kafkatest.Must(t, err)
	for _, group := range listed.Groups() {
		commits, _ := b.Admin.FetchOffsets(t.Context(), group)
		described, _ := b.Admin.DescribeGroups(t.Context(), group)
		if len(commits[topic]) > 0 || len(described.AssignedPartitions()[topic]) > 0 || b.Fake != nil {
			t.Errorf("reading made group %s", group)
		}
	}
}
