package batch

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Header is one header of a record. A nil Value is Kafka's null.
type Header = kmsg.Header

// Record is one stored record. A nil Key or Value is Kafka's null.
type Record struct {
	Offset int64
	// Timestamp is in epoch milliseconds, and negative if the record has none.
	Timestamp int64
	Key       []byte
	Value     []byte
	Headers   []Header
	// TimestampDelta is as stored: under log append time it no longer decides Timestamp.
	TimestampDelta int64
	// Size is what the record takes in its batch before compression.
	Size int
}

// Clone copies the record's bytes, so that keeping it does not keep a whole reply in memory.
func (r Record) Clone() Record {
	r.Key, r.Value = bytes.Clone(r.Key), bytes.Clone(r.Value)
	headers := r.Headers
	r.Headers = nil
	for _, h := range headers {
		r.Headers = append(r.Headers, Header{Key: strings.Clone(h.Key), Value: bytes.Clone(h.Value)})
	}
	return r
}

// Records decodes the batch. With an error, it returns the records before the fault.
func (b *Batch) Records() ([]Record, error) {
	raw, err := b.Raw()
	if err != nil {
		return nil, err
	}
	var records []Record
	err = b.Each(raw, func(r *Record) { records = append(records, *r) })
	return records, err
}

// Each decodes raw, the result of Raw, and calls visit with a Record that the next call overwrites.
func (b *Batch) Each(raw []byte, visit func(*Record)) error {
	if b.Count < 0 {
		return fmt.Errorf("the batch is corrupt: it counts %d records", b.Count)
	}
	var record Record
	for i := range b.Count {
		length, lengthSize := kbin.Varint(raw)
		size := lengthSize + int(length)
		var stored kmsg.Record
		if lengthSize <= 0 || length < 0 || size > len(raw) || stored.UnsafeReadFrom(raw[:size]) != nil {
			return fmt.Errorf("the batch is corrupt: record %d of %d cannot be read", i+1, b.Count)
		}
		raw = raw[size:]
		record = Record{
			Offset: b.BaseOffset + int64(stored.OffsetDelta), Timestamp: b.BaseTimestamp + stored.TimestampDelta64,
			Key: stored.Key, Value: stored.Value, Headers: stored.Headers,
			TimestampDelta: stored.TimestampDelta64, Size: size,
		}
		if b.AppendTime() {
			record.Timestamp = b.MaxTimestamp
		}
		visit(&record)
	}
	if len(raw) > 0 {
		return errors.New("the batch is corrupt: it holds more than the records that it counts")
	}
	return nil
}
