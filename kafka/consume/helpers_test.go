package consume_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"batchscope/kafka/consume"
	"batchscope/kafka/filter"
	"batchscope/kafka/kafkatest"
)

// Every read and window of this suite must have ended with its context.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	rowPage   = consume.Page[consume.Row]
	batchPage = consume.Page[*consume.Batch]
	rowRead   = consume.Read[consume.Row]
)

var epoch = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

func timeOf(n int) time.Time { return epoch.Add(time.Duration(n) * time.Millisecond) }

// numbered makes the records from up to until. Each holds its number, is dated by it, and takes the next partition in turn.
func numbered(from, until, partitions int) (records []*kgo.Record) {
	for n := from; n < until; n++ {
		records = append(records, &kgo.Record{Partition: int32(n % partitions), Value: []byte(strconv.Itoa(n)), Timestamp: timeOf(n)})
	}
	return records
}

func numbers(from, until int) []string { return kafkatest.ValuesOf(numbered(from, until, 1)) }

// writeInLots keeps batches small, as a steady producer does.
func writeInLots(b *kafkatest.Broker, topic string, size int, records []*kgo.Record) {
	for lot := range slices.Chunk(records, size) {
		b.Write(topic, lot...)
	}
}

func fromStart(topics ...string) consume.Query { return consume.Query{Topics: topics} }

func fromEnd(topics ...string) consume.Query { return consume.Query{Topics: topics, From: consume.End} }

func uncommitted(query consume.Query) consume.Query {
	query.Uncommitted = true
	return query
}

func each[In, Out any](items []In, take func(In) Out) []Out {
	taken := make([]Out, len(items))
	for i, item := range items {
		taken[i] = take(item)
	}
	return taken
}

func values(rows []consume.Row) []string {
	return each(rows, func(row consume.Row) string { return string(row.Value) })
}

func offsets(rows []consume.Row) []int64 {
	return each(rows, func(row consume.Row) int64 { return row.Offset })
}

func baseOffsets(batches []*consume.Batch) []int64 {
	return each(batches, func(b *consume.Batch) int64 { return b.BaseOffset })
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func readRows(t *testing.T, b *kafkatest.Broker, read rowRead, spec filter.Spec) (rows []consume.Row, progress consume.Progress) {
	t.Helper()
	test, err := filter.New(spec)
	kafkatest.Must(t, err)
	read.Emit = func(lot []consume.Row, _ consume.Progress) error {
		rows = append(rows, lot...)
		return nil
	}
	progress, err = consume.Records(t.Context(), b.Cluster(), read, test)
	kafkatest.Must(t, err)
	return rows, progress
}

// readWhole fails the test if the read leaves anything out.
func readWhole(t *testing.T, b *kafkatest.Broker, read rowRead) []consume.Row {
	t.Helper()
	rows, progress := readRows(t, b, read, filter.Spec{})
	if !progress.Whole() {
		t.Fatalf("the read left something out: %+v", progress.Coverage)
	}
	return rows
}

func readBatches(t *testing.T, b *kafkatest.Broker, query consume.Query) (batches []*consume.Batch) {
	t.Helper()
	_, err := consume.Batches(t.Context(), b.Cluster(), consume.Read[*consume.Batch]{Query: query, Emit: func(lot []*consume.Batch, _ consume.Progress) error {
		batches = append(batches, lot...)
		return nil
	}})
	kafkatest.Must(t, err)
	return batches
}

func await[T consume.Item](t *testing.T, w *consume.Window[T], what string, reached func(consume.Page[T]) bool) (page consume.Page[T]) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		page = w.Now()
		if page.Loaded && reached(page) {
			return nil
		}
		held := len(page.Items)
		page.Items = nil
		return fmt.Errorf("no %s in a page of %d items: %+v", what, held, page)
	})
	return page
}

func loaded[T consume.Item](t *testing.T, w *consume.Window[T]) consume.Page[T] {
	t.Helper()
	return await(t, w, "first load", func(consume.Page[T]) bool { return true })
}

func awaitSeen[T consume.Item](t *testing.T, w *consume.Window[T], seen int64) consume.Page[T] {
	t.Helper()
	return await(t, w, fmt.Sprint(seen, " items seen"), func(page consume.Page[T]) bool { return page.Seen >= seen })
}

func awaitValue(t *testing.T, w *consume.Window[consume.Row], value string) rowPage {
	t.Helper()
	return await(t, w, "value "+value, func(page rowPage) bool { return slices.Contains(values(page.Items), value) })
}

// turn asks for a page and waits for its items.
func turn[T consume.Item](t *testing.T, w *consume.Window[T], ask func()) consume.Page[T] {
	t.Helper()
	seen := w.Now().Seen
	ask()
	return awaitSeen(t, w, seen+1)
}

func tail(t *testing.T, b *kafkatest.Broker, query consume.Query, last int) *consume.Window[consume.Row] {
	t.Helper()
	w := consume.OpenTail(t.Context(), b.Cluster(), query, last)
	loaded(t, w)
	return w
}
