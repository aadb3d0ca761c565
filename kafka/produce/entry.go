package produce

import (
	"bytes"
	"context"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
)

// entry follows one record through the client. It is also the record's
// context, which is how the client's hooks get from the record back to it.
type entry struct {
	*cohort
	record kgo.Record
	done   func(Receipt)
	number int64

	serialized *Serialized
	handed     time.Time
	// lane is nil until the record has a partition.
	lane *lane
	// placed is the time from handed until the record joined a batch.
	placed time.Duration
	// wireMark is the first request that belongs to a traced record's setup.
	wireMark int64

	body    body
	choices int32
	rule    Rule
	traced  bool
}

// cohort is shared by records that were sent close together. Its context ends at their delivery timeout.
type cohort struct {
	context.Context
	session *session
}

func entryOf(record *kgo.Record) *entry { return record.Context.(*entry) }

func newEntry(m *Message, now time.Time, done func(Receipt)) *entry {
	e := &entry{done: done, number: m.Number, serialized: m.Serialized, handed: now, traced: m.Traced}
	e.record.Topic, e.record.Key, e.record.Value, e.record.Timestamp, e.record.Context = m.Topic, m.Key, m.Value, m.Time, e
	if m.Time.IsZero() {
		e.record.Timestamp = now
	}
	const attributesByte = 1
	size := attributesByte + prefixed(len(m.Key)) + prefixed(len(m.Value)) + kbin.VarintLen(int32(len(m.Headers)))
	if len(m.Headers) > 0 {
		e.record.Headers = make([]kgo.RecordHeader, len(m.Headers))
	}
	for i, header := range m.Headers {
		e.record.Headers[i] = kgo.RecordHeader{Key: header.Key, Value: header.Value}
		size += prefixed(len(header.Key)) + prefixed(len(header.Value))
	}
	e.body = body(min(size, math.MaxInt32))
	return e
}

func prefixed(length int) int { return kbin.VarintLen(int32(length)) + length }

// body is a record's encoded size without its length and its two deltas.
type body int32

// sizeAt is the record's encoded size at a place in a batch.
func (b body) sizeAt(index int, millisAfterFirst int64) int {
	return prefixed(int(b) + kbin.VarintLen(int32(index)) + kbin.VarlongLen(millisAfterFirst))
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
	if e.lane == nil {
		return kafka.TopicPartition{Topic: e.record.Topic, Partition: -1}
	}
	return kafka.TopicPartition{Topic: e.record.Topic, Partition: e.record.Partition}
}

func (e *entry) path() Path {
	path := Path{
		Began: e.handed, Handed: e.handed,
		Key: sample(e.record.Key), Value: sample(e.record.Value), HeaderCount: len(e.record.Headers),
		Choice: e.session.chooser.describe(e.rule, e.at().Partition, e.record.Key, e.choices),
	}
	if e.serialized != nil {
		path.Serialized, path.Began = *e.serialized, e.handed.Add(-e.serialized.Took)
	}
	if e.lane != nil {
		path.Placed = e.handed.Add(e.placed)
	}
	return path
}
