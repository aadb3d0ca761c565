package producer

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// entry follows one record through the client. It is also the record's
// context, which is how the client's hooks get from the record back to it.
type entry struct {
	*deadline
	record kgo.Record
	done   func(Receipt)
	number int64

	serialized *Serialized
	handed     time.Time
	// queue is nil until the record has a partition.
	queue *queue
	// placed is the time from handed until the record joined a batch. It is measured
	// for a traced record and for the first in an empty queue, and is otherwise zero.
	placed time.Duration
	// setupFrom is when the requests began that belong to a traced record's setup.
	setupFrom event.Time

	body    body
	choices int32
	rule    rule
	traced  bool
}

// deadline is shared by records that were sent close together. Its context ends at their delivery timeout.
type deadline struct {
	context.Context
	session *session
}

func entryOf(record *kgo.Record) *entry { return record.Context.(*entry) }

// now reads only the monotonic clock while sends come close together, which costs half as much as both clocks.
func (s *session) now() time.Time {
	// The two clocks part when the machine sleeps or its time is set.
	const trusted = time.Millisecond
	if since := time.Since(s.clock); since < trusted {
		return s.clock.Add(since)
	}
	s.clock = time.Now()
	return s.clock
}

// blankEntry allocates in blocks for small records. A block stays until all its records are settled, so large ones are left out.
func (s *session) blankEntry(m *Message) *entry {
	const perBlock, small = 64, 1 << 10
	if len(m.Key)+len(m.Value) > small || len(m.Headers) > 0 {
		return &entry{}
	}
	if len(s.blanks) == 0 {
		s.blanks = make([]entry, perBlock)
	}
	e := &s.blanks[0]
	s.blanks = s.blanks[1:]
	return e
}

func (s *session) newEntry(m *Message, done func(Receipt)) *entry {
	e, now := s.blankEntry(m), s.now()
	e.done, e.number, e.serialized, e.handed, e.traced = done, m.Number, m.Serialized, now, m.Traced
	e.record.Topic, e.record.Key, e.record.Value, e.record.Timestamp, e.record.Context = m.Topic, m.Key, m.Value, m.Time, e
	if m.Time.IsZero() {
		e.record.Timestamp = now
	}
	if len(m.Headers) > 0 {
		e.record.Headers = make([]kgo.RecordHeader, len(m.Headers))
	}
	for i, header := range m.Headers {
		e.record.Headers[i] = kgo.RecordHeader{Key: header.Key, Value: header.Value}
	}
	e.body = bodyOf(m)
	return e
}

func bodyOf(m *Message) body {
	const attributesByte = 1
	size := attributesByte + prefixed(len(m.Key)) + prefixed(len(m.Value)) + varintSize(int64(len(m.Headers)))
	for _, header := range m.Headers {
		size += prefixed(len(header.Key)) + prefixed(len(header.Value))
	}
	return body(min(size, math.MaxInt32))
}

func prefixed(length int) int { return varintSize(int64(length)) + length }

// varintSize is kbin.VarlongLen in a form that the compiler inlines.
func varintSize(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)|1)*9 + 64) / 64 }

// body is a record's encoded size without its length and its two deltas.
type body int32

// sizeAt is the record's encoded size at a place in a batch.
func (b body) sizeAt(index int, millisAfterFirst int64) int {
	return prefixed(int(b) + varintSize(int64(index)) + varintSize(millisAfterFirst))
}

// payload is the size of the key, value and headers, which is what the buffer counts.
func (e *entry) payload() int {
	size := len(e.record.Key) + len(e.record.Value)
	for _, header := range e.record.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return size
}

func (e *entry) millis() int64 { return e.record.Timestamp.UnixMilli() }

func (e *entry) looksLike(other *entry) bool {
	sameHeader := func(a, b kgo.RecordHeader) bool { return a.Key == b.Key && bytes.Equal(a.Value, b.Value) }
	return e.millis() == other.millis() && bytes.Equal(e.record.Key, other.record.Key) && bytes.Equal(e.record.Value, other.record.Value) &&
		slices.EqualFunc(e.record.Headers, other.record.Headers, sameHeader)
}

func (e *entry) at() kafka.TopicPartition {
	if e.queue == nil {
		return kafka.TopicPartition{Topic: e.record.Topic, Partition: -1}
	}
	return kafka.TopicPartition{Topic: e.record.Topic, Partition: e.record.Partition}
}

func (e *entry) path() event.Path {
	const shownBytes = 32
	handed := event.TimeOf(e.handed)
	path := event.Path{
		Began: handed, Handed: handed,
		Key: ledger.SampleOf(e.record.Key, shownBytes), Value: ledger.SampleOf(e.record.Value, shownBytes), Headers: len(e.record.Headers),
		Choice: e.session.chooser.describe(e.rule, e.at().Partition, e.record.Key, e.choices),
	}
	if s := e.serialized; s != nil {
		path.Key.Format, path.Value.Format, path.Began = event.Text(string(s.Key)), event.Text(string(s.Value)), event.TimeOf(e.handed.Add(-s.Took))
	}
	if e.queue != nil {
		path.Placed = event.TimeOf(e.handed.Add(e.placed))
	}
	return path
}
