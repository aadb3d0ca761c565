package reader_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"batchscope/kafka/format/filter"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

// Every read and window of this suite must have ended with its context.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	rowPage   = reader.Page[reader.Row]
	batchPage = reader.Page[*reader.Batch]
	rowRead   = reader.Read[reader.Row]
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

func fromStart(topics ...string) reader.Query { return reader.Query{Topics: topics} }

func fromEnd(topics ...string) reader.Query { return reader.Query{Topics: topics, From: reader.End} }

func uncommitted(query reader.Query) reader.Query {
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

func values(rows []reader.Row) []string {
	return each(rows, func(row reader.Row) string { return string(row.Value) })
}

func offsets(rows []reader.Row) []int64 {
	return each(rows, func(row reader.Row) int64 { return row.Offset })
}

func baseOffsets(batches []*reader.Batch) []int64 {
	return each(batches, func(b *reader.Batch) int64 { return b.BaseOffset })
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func readRows(t *testing.T, b *kafkatest.Broker, read rowRead, spec filter.Spec) (rows []reader.Row, progress reader.Progress) {
	t.Helper()
	test, err := filter.New(spec)
	kafkatest.Must(t, err)
	read.Emit = func(lot []reader.Row, _ reader.Progress) error {
		rows = append(rows, lot...)
		return nil
	}
	progress, err = reader.Records(t.Context(), b.Cluster(), read, test)
	kafkatest.Must(t, err)
	return rows, progress
}

// readWhole fails the test if the read leaves anything out.
func readWhole(t *testing.T, b *kafkatest.Broker, read rowRead) []reader.Row {
	t.Helper()
	rows, progress := readRows(t, b, read, filter.Spec{})
	if !progress.Whole() {
		t.Fatalf("the read left something out: %+v", progress.Coverage)
	}
	return rows
}

func readBatches(t *testing.T, b *kafkatest.Broker, query reader.Query) (batches []*reader.Batch) {
	t.Helper()
	_, err := reader.Batches(t.Context(), b.Cluster(), reader.Read[*reader.Batch]{Query: query, Emit: func(lot []*reader.Batch, _ reader.Progress) error {
		batches = append(batches, lot...)
		return nil
	}})
	kafkatest.Must(t, err)
	return batches
}

func await[T reader.Item](t *testing.T, w *reader.Window[T], what string, reached func(reader.Page[T]) bool) (page reader.Page[T]) {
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

func loaded[T reader.Item](t *testing.T, w *reader.Window[T]) reader.Page[T] {
	t.Helper()
	return await(t, w, "first load", func(reader.Page[T]) bool { return true })
}

func awaitSeen[T reader.Item](t *testing.T, w *reader.Window[T], seen int64) reader.Page[T] {
	t.Helper()
	return await(t, w, fmt.Sprint(seen, " items seen"), func(page reader.Page[T]) bool { return page.Seen >= seen })
}

func awaitValue(t *testing.T, w *reader.Window[reader.Row], value string) rowPage {
	t.Helper()
	return await(t, w, "value "+value, func(page rowPage) bool { return slices.Contains(values(page.Items), value) })
}

// turn asks for a page and waits for its items.
func turn[T reader.Item](t *testing.T, w *reader.Window[T], ask func()) reader.Page[T] {
	t.Helper()
	seen := w.Now().Seen
	ask()
	return awaitSeen(t, w, seen+1)
}

func tail(t *testing.T, b *kafkatest.Broker, query reader.Query, last int) *reader.Window[reader.Row] {
	t.Helper()
	w := reader.OpenTail(t.Context(), b.Cluster(), query, last)
	loaded(t, w)
	return w
}
