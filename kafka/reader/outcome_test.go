package reader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

func outcomes(rows []reader.Row) []string {
	return each(rows, func(row reader.Row) string {
		if row.Batch.Control() {
			return row.Batch.Ends.String() + " marker"
		}
		return strings.TrimSpace(fmt.Sprintf("%s %s", row.Value, row.Batch.Outcome()))
	})
}

func outcomeAt(t *testing.T, b *kafkatest.Broker, topic string, offset int64) reader.Outcome {
	t.Helper()
	found, err := reader.BatchAt(t.Context(), b.Cluster(), kafka.TopicPartition{Topic: topic}, offset)
	kafkatest.Must(t, err)
	return found.Outcome()
}

func TestUncommittedReadingShowsEveryOutcomeAndCommittedReadingOnlyWhatIsSettled(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "plain")...)
	kept, dropped := b.Begin(topic, kafkatest.Values(0, "a")...), b.Begin(topic, kafkatest.Values(0, "b")...)
	kept.Commit()
	dropped.Abort()
	b.Begin(topic, kafkatest.Values(0, "c")...)
	b.Write(topic, kafkatest.Values(0, "behind")...)

	kafkatest.Equal(t, "uncommitted tail", outcomes(tail(t, b, uncommitted(fromEnd(topic)), 10).Now().Items),
		[]string{"plain", "a committed", "b aborted", "commit marker", "abort marker", "c open", "behind"})
	kafkatest.Equal(t, "uncommitted read", outcomes(readWhole(t, b, rowRead{Query: uncommitted(fromStart(topic))})),
		[]string{"plain", "a committed", "b aborted", "c open", "behind"})
	kafkatest.Equal(t, "committed tail", outcomes(tail(t, b, fromEnd(topic), 10).Now().Items), []string{"plain", "a committed"})
	rows, progress := readRows(t, b, rowRead{Query: fromStart(topic)}, filter.Spec{})
	kafkatest.Equal(t, "committed read", outcomes(rows), []string{"plain", "a committed"})
	kafkatest.Equal(t, "held back", progress.HeldBack, 2)
}

func TestOneProducersTransactionsAreEachJudgedByTheirOwnEnd(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	tx := b.Begin(topic, kafkatest.Values(0, "a")...)
	tx.Abort()
	tx.Again(kafkatest.Values(0, "b")...)
	tx.Commit()
	tx.Again(kafkatest.Values(0, "c")...)
	tx.Abort()
	tx.Again(kafkatest.Values(0, "d")...)
	kafkatest.Equal(t, "committed", outcomes(readWhole(t, b, rowRead{Query: fromStart(topic)})), []string{"b committed"})
	kafkatest.Equal(t, "uncommitted", outcomes(readWhole(t, b, rowRead{Query: uncommitted(fromStart(topic))})), []string{"a aborted", "b committed", "c aborted", "d open"})
	for i, want := range []reader.Outcome{reader.Aborted, reader.Committed, reader.Aborted, reader.Open} {
		kafkatest.Equal(t, "fetched alone", outcomeAt(t, b, topic, int64(2*i)), want)
	}
}

func TestATransactionIsJudgedWhenItsMarkerLiesBeyondTheFetch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ olderOpen, describeDenied bool }{
		"below the last stable offset":      {},
		"behind an older open transaction":  {olderOpen: true},
		"where producers are not described": {olderOpen: true, describeDenied: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var b *kafkatest.Broker
			if c.describeDenied {
				b = kafkatest.Embedded(t)
				b.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeProducers}, Err: kerr.TopicAuthorizationFailed, Count: -1})
			} else {
				b = kafkatest.New(t)
			}
			topic := b.Topic(1)
			older := b.Begin(topic, kafkatest.Values(0, "older")...)
			kept, dropped := b.Begin(topic, kafkatest.Values(0, "a")...), b.Begin(topic, kafkatest.Values(0, "b")...)
			b.Write(topic, kafkatest.Values(0, slices.Repeat([]string{strings.Repeat("x", 600<<10)}, 4)...)...)
			kept.Commit()
			dropped.Abort()
			want := []string{"older open", "a committed", "b aborted"}
			if !c.olderOpen {
				older.Commit()
				want[0] = "older committed"
			}
			query := uncommitted(fromStart(topic))
			kafkatest.Equal(t, "read", outcomes(readWhole(t, b, rowRead{Query: query})[:3]), want)
			kafkatest.Equal(t, "window", outcomes(tail(t, b, query, 10).Now().Items[:3]), want)
			kafkatest.Equal(t, "fetched alone", outcomeAt(t, b, topic, 2), reader.Aborted)
		})
	}
}

func TestAnOpenTransactionOnScreenIsSettledWhenItsMarkerArrives(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	dropped := b.Begin(topic, kafkatest.Values(0, "a")...)
	all, committed := tail(t, b, uncommitted(fromEnd(topic)), 10), tail(t, b, fromEnd(topic), 10)
	batches := reader.OpenBatches(t.Context(), b.Cluster(), fromEnd(topic), 10)
	kept := b.Begin(topic, kafkatest.Values(0, "b")...)
	dropped.Write(kafkatest.Values(0, "c")...)
	kafkatest.Equal(t, "while open", outcomes(awaitSeen(t, all, 3).Items), []string{"a open", "b open", "c open"})
	awaitSeen(t, batches, 3)

	kept.Commit()
	kafkatest.Equal(t, "after the commit", outcomes(awaitSeen(t, all, 4).Items), []string{"a open", "b committed", "c open", "commit marker"})
	kafkatest.Equal(t, "what a committed tail has seen", committed.Now().Seen, 0)

	dropped.Abort()
	kafkatest.Equal(t, "after the abort", outcomes(awaitSeen(t, all, 5).Items), []string{"a aborted", "b committed", "c aborted", "commit marker", "abort marker"})
	kafkatest.Equal(t, "the committed tail", outcomes(awaitSeen(t, committed, 1).Items), []string{"b committed"})
	settled := await(t, batches, "both markers", func(page batchPage) bool { return page.Seen == 5 })
	kafkatest.Equal(t, "batches", each(settled.Items, (*reader.Batch).Outcome),
		[]reader.Outcome{reader.Aborted, reader.Committed, reader.Aborted, reader.Committed, reader.Aborted})
}

func TestATailFindsItsLastRecordsBehindALongAbortedStretch(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, numbered(0, 5, 1)...)
	b.Begin(topic, numbered(5, 2000, 1)...).Abort()
	kafkatest.Equal(t, "values", values(tail(t, b, fromEnd(topic), 3).Now().Items), numbers(2, 5))
}

func TestThereIsNoBatchPastTheEnd(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	b.Write(topic, kafkatest.Values(0, "only")...)
	found, err := reader.BatchAt(t.Context(), b.Cluster(), kafka.TopicPartition{Topic: topic}, 1)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "batch", found, nil)
}
