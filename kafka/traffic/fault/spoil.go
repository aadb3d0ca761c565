package fault

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
)

const (
	// garbage is no part of any UTF-8 text, is not a schema registry's magic byte, and never ends a varint.
	garbage = 0xFF
	// A batch that is larger than this when decompressed is left as it is.
	largestSpoiled = 16 << 20
)

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// deliveredRecord finds a record with a value that the client will hand to its application. It takes the last record
// of a batch, since a client drops those before its position, and a fetch session does not always say where that is.
func deliveredRecord(batches []byte, aborted []abortedTransaction) (offset int64, found bool) {
	aborted = slices.Clone(aborted)
	for {
		b, rest, err := batch.Next(batches)
		if err != nil {
			return 0, false
		}
		batches = rest
		isItsTransaction := func(t abortedTransaction) bool {
			return b.Transactional() && t.ProducerID == b.ProducerID && t.FirstOffset <= b.BaseOffset
		}
		if b.Control() {
			aborted = slices.DeleteFunc(aborted, isItsTransaction)
		} else if !slices.ContainsFunc(aborted, isItsTransaction) && withGarbage(&b, b.LastOffset()) != nil {
			return b.LastOffset(), true
		}
	}
}

// spoil returns a copy of some batches in which the value of one record is garbage. It reports whether they have it.
func spoil(batches []byte, offset int64) (spoiled []byte, found bool) {
	for rest := batches; ; {
		b, after, err := batch.Next(rest)
		if err != nil || b.BaseOffset > offset {
			return nil, false
		}
		if offset <= b.LastOffset() {
			changed := withGarbage(&b, offset)
			return slices.Concat(batches[:len(batches)-len(rest)], changed, after), changed != nil
		}
		rest = after
	}
}

// withGarbage returns a batch, uncompressed and with a valid CRC, in which each byte of one record's value has been
// overwritten. It returns nil if the batch has no such record with a value, or cannot be read.
func withGarbage(b *batch.Batch, offset int64) []byte {
	const lengthAt, crcAt, attributesAt, codecBits = 8, 17, 21, 0b111
	raw, err := b.RawWithin(largestSpoiled)
	if err != nil || b.Control() {
		return nil
	}
	changed, found := *b, false
	changed.Bytes = slices.Concat(b.Bytes[:batch.HeaderSize], raw)
	err = b.Each(changed.Bytes[batch.HeaderSize:], func(record *batch.Record) {
		if record.Offset == offset && len(record.Value) > 0 {
			copy(record.Value, bytes.Repeat([]byte{garbage}, len(record.Value)))
			found = true
		}
	})
	if err != nil || !found {
		return nil
	}
	binary.BigEndian.PutUint32(changed.Bytes[lengthAt:], uint32(len(changed.Bytes[lengthAt+4:])))
	binary.BigEndian.PutUint16(changed.Bytes[attributesAt:], uint16(b.Attributes&^codecBits))
	binary.BigEndian.PutUint32(changed.Bytes[crcAt:], changed.Checksum())
	return changed.Bytes
}
