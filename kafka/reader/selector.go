package reader

import (
	"errors"
	"fmt"
	"io"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/filter"
)

// selector keeps the rows that a filter matches. It gives the filter many records at once, from however many batches,
// because a filter may have to send them to another process.
type selector struct {
	matcher *filter.Matcher
	// countsOpaque makes the filter see the records of binary batches, even if the bytes show no match.
	countsOpaque bool
	// rows wait for the filter, and records has each of them as the filter sees it.
	rows    []Row
	records []filter.Record
	memory  int
}

// rulesOut reports whether a batch can be passed over without a look at each of its records.
func (s *selector) rulesOut(b *Batch, raw []byte) bool {
	if s.countsOpaque && mayBeOpaque(b, raw) {
		return false
	}
	return s.matcher.RulesOut(raw)
}

// mayBeOpaque looks at the records up to the first that has a value. A batch comes from one producer, so they tell
// whether its keys and values are binary.
func mayBeOpaque(b *Batch, raw []byte) bool {
	var record batch.Record
	decoder := b.Decoder(raw)
	for len(record.Value) == 0 {
		if err := decoder.Next(&record, lotBytes); err != nil {
			return !errors.Is(err, io.EOF)
		}
		if filter.IsOpaqueKey(record.Key) {
			return true
		}
	}
	return filter.IsBinary(record.Value)
}

func (s *selector) add(b *Batch, record *batch.Record, got *decoded[Row]) {
	const mostRecords, mostMemory = 256, 256 << 10
	s.rows = append(s.rows, b.row(record))
	s.records = append(s.records, filter.Record{
		Topic: b.Topic, Partition: b.Partition, Offset: record.Offset, Timestamp: record.Timestamp,
		Key: record.Key, Value: record.Value, Headers: record.Headers,
	})
	s.memory += record.Memory()
	if len(s.rows) == mostRecords || s.memory >= mostMemory {
		s.flush(got)
	}
}

// flush applies the filter to the rows that wait.
func (s *selector) flush(got *decoded[Row]) {
	for i, result := range s.matcher.Match(s.records) {
		row := &s.rows[i]
		got.records++
		if result.Judged {
			got.judged++
		}
		if result.Opaque {
			got.opaque++
		}
		if result.Err != nil {
			countFailure(got, row, result.Err)
		} else if result.Matched {
			got.items = append(got.items, row.detached())
			got.memory += itemBytes + row.Memory()
		}
		if got.stop != nil {
			break
		}
	}
	// The slices are used again, and must not keep the fetched bytes in memory until then.
	clear(s.rows)
	clear(s.records)
	s.rows = s.rows[:0]
	s.records = s.records[:0]
	s.memory = 0
}

func countFailure(got *decoded[Row], row *Row, err error) {
	placed := func() error { return fmt.Errorf("%s offset %d: %w", row.TopicPartition, row.Offset, err) }
	switch {
	case filter.EndsSearch(err):
		got.stop = placed()
		got.stoppedAt = row.Offset
	case filter.Undecided(err):
		got.undecided++
		if got.firstUndecided == nil {
			got.firstUndecided = placed()
		}
	default:
		got.failures++
		if got.firstFailure == nil {
			got.firstFailure = placed()
		}
	}
}
