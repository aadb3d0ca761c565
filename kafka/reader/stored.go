package reader

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// Batch is a stored batch, where it lies, and how its transaction ended.
type Batch struct {
	kafka.TopicPartition
	batch.Batch
	// Ends is the marker that a control batch holds.
	Ends batch.Marker
	// RawSize is the size without compression, unless Damage says why the batch cannot be unpacked. A read of batches sets them.
	RawSize     int
	Damage      error
	transaction *transaction
}

// Outcome is how the batch's transaction stands. It changes from Open when a read meets the marker.
func (b *Batch) Outcome() Outcome {
	if b.transaction == nil {
		return NoTransaction
	}
	return Outcome(b.transaction.outcome.Load())
}

// listedBytes bounds the rows of one batch that are decoded at once: about 400,000 of them.
const listedBytes = 64 << 20

// Rows decodes the batch from its start, as RowsAround does.
func (b *Batch) Rows() ([]Row, error) {
	rows, _, err := b.RowsAround(b.BaseOffset)
	return rows, err
}

// RowsAround decodes the batch. If that takes too much memory, it returns a part that holds
// the offset, and whole is false. With an error, it returns the records before the fault.
func (b *Batch) RowsAround(offset int64) (rows []Row, whole bool, err error) {
	raw, err := b.Raw()
	whole, memory := true, 0
	var record batch.Record
	for decoder := b.Decoder(raw); err == nil; {
		if err = decoder.Next(&record, unlimited); err != nil {
			break
		}
		if memory > listedBytes {
			if rows[len(rows)-1].Offset >= offset {
				return rows, false, nil
			}
			rows, whole, memory = rows[:0], false, 0
		}
		rows, memory = append(rows, b.row(&record)), memory+itemBytes+record.Memory()-record.Size
	}
	switch {
	case errors.Is(err, io.EOF):
		err = nil
	case errors.Is(err, batch.ErrTooManyHeaders):
		err = fmt.Errorf("the list ends before offset %d: %w", record.Offset, err)
	}
	return rows, whole, err
}

func (b *Batch) row(record *batch.Record) Row {
	return Row{kafka.Record{TopicPartition: b.TopicPartition, Record: *record}, b}
}

func (b *Batch) missed(err error) Notice {
	return Notice{b.TopicPartition, Missed, fmt.Errorf("offsets %d to %d were not read: %w", b.BaseOffset, b.LastOffset(), err)}
}

// Row is a record, or a marker, as read.
type Row struct {
	kafka.Record
	// Batch is the one that holds the record. Its Bytes may have been let go.
	Batch *Batch
}

// detached returns a copy that keeps only its own bytes in memory.
func (r Row) detached() Row {
	if r.Batch.Bytes == nil {
		return r
	}
	header := *r.Batch
	header.Bytes, r.Batch = nil, &header
	// A copy of a record that is most of a large batch would only double the memory.
	if r.Size < largeBytes || r.Size < header.RawSize/2 {
		r.Record.Record = r.Clone()
	}
	return r
}

// Copy returns a row that shares no bytes with its batch, and still learns how its transaction ends.
func (r Row) Copy() Row {
	header := *r.Batch
	header.Bytes = nil
	return Row{kafka.Record{TopicPartition: r.TopicPartition, Record: r.Clone()}, &header}
}

// detach returns an item that keeps only its own bytes in memory.
func detach[T Item](item T) T {
	switch own := any(&item).(type) {
	case *Row:
		*own = own.detached()
	case **Batch:
		// A large batch is nearly all of its reply.
		if len((*own).Bytes) < largeBytes {
			(*own).Bytes = bytes.Clone((*own).Bytes)
		}
	}
	return item
}

const (
	// itemBytes is about what a Row or a Batch takes, without the bytes that it points to.
	itemBytes = 160
	// largeBytes is twice what a fetch asks for. Only a single batch makes a reply larger than that.
	largeBytes = 2 * mostReplyBytes
)

// extent is what a window needs to know of the things that it holds.
type extent struct {
	kafka.TopicPartition
	span
	time int64
	// bytes is the memory that the item takes.
	bytes int
}

// Item is what the log can be paged by: Row or *Batch.
type Item interface {
	Row | *Batch
	extent() extent
}

func (r Row) extent() extent {
	return extent{r.TopicPartition, span{r.Offset, r.Offset + 1}, r.Timestamp, itemBytes + r.Memory()}
}

func (b *Batch) extent() extent {
	return extent{b.TopicPartition, span{b.BaseOffset, b.LastOffset() + 1}, b.MaxTimestamp, itemBytes + len(b.Bytes)}
}

// Mention is what an export says of a batch's transaction: nothing in a committed read, where all is committed.
func (q Query) Mention(b *Batch) string {
	if !q.Uncommitted {
		return ""
	}
	return b.Outcome().String()
}
