package consume

import (
	"bytes"
	"fmt"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// Batch is a stored batch, where it lies, and how its transaction ended.
type Batch struct {
	kafka.TopicPartition
	batch.Batch
	// Ends is the marker that a control batch holds.
	Ends batch.Marker
	// RawSize is the size without compression, unless Damage says why the batch cannot be unpacked. Only a read of batches sets them.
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

// Rows decodes the batch. With an error, it returns the records before the fault.
func (b *Batch) Rows() ([]Row, error) {
	records, err := b.Records()
	rows := make([]Row, len(records))
	for i := range records {
		rows[i] = b.row(&records[i])
	}
	return rows, err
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
	header := *r.Batch
	header.Bytes = nil
	r.Record.Record, r.Batch = r.Clone(), &header
	return r
}

// detach returns an item that keeps only its own bytes in memory.
func detach[T Item](item T) T {
	switch own := any(&item).(type) {
	case *Row:
		*own = own.detached()
	case **Batch:
		(*own).Bytes = bytes.Clone((*own).Bytes)
	}
	return item
}

// extent is what a window needs to know of the things that it holds.
type extent struct {
	kafka.TopicPartition
	span
	time  int64
	bytes int
}

// Item is what the log can be paged by: Row or *Batch.
type Item interface {
	Row | *Batch
	extent() extent
}

func (r Row) extent() extent {
	return extent{r.TopicPartition, span{r.Offset, r.Offset + 1}, r.Timestamp, r.Size}
}

func (b *Batch) extent() extent {
	return extent{b.TopicPartition, span{b.BaseOffset, b.LastOffset() + 1}, b.MaxTimestamp, len(b.Bytes)}
}

// chunk is the batches that one fetch gave for a partition. It covers span,
// which its first and last batch may overhang and compaction may have thinned.
type chunk struct {
	kafka.TopicPartition
	span
	batches []*Batch
	// bounds is the log's extent as the fetch gave it.
	bounds kafka.Bounds
}

// harvest is what was taken from a chunk.
type harvest[T Item] struct {
	items []T
	// records counts those that were looked at, and failures those on which a filter failed.
	records, failures int64
	firstFailure      error
	missed            []Notice
	// stop ends the whole read, with the offsets from stoppedAt on not looked at.
	stop      error
	stoppedAt int64
}

// reaper takes the items from chunks. It serves one goroutine.
type reaper[T Item] func(chunk) harvest[T]

// reapBatches unpacks each batch once, so that whoever lists them need not.
func reapBatches(c chunk) harvest[*Batch] {
	for _, b := range c.batches {
		raw, err := b.Raw()
		b.RawSize, b.Damage = batch.HeaderSize+len(raw), err
	}
	return harvest[*Batch]{items: c.batches}
}

// Mention is what an export says of a batch's transaction: nothing in a committed read, where all is committed.
func (q Query) Mention(b *Batch) string {
	if !q.Uncommitted {
		return ""
	}
	return b.Outcome().String()
}

// pieces cuts a chunk between batches, so that a slow filter shows its hits and its progress as it goes.
func (c chunk) pieces() []chunk {
	const offsetsEach = 1000
	var pieces []chunk
	for i := 1; i < len(c.batches); i++ {
		if next := c.batches[i].BaseOffset; next-c.from >= offsetsEach && next < c.until {
			piece := c
			piece.until, piece.batches = next, c.batches[:i]
			pieces, c.from, c.batches, i = append(pieces, piece), next, c.batches[i:], 0
		}
	}
	return append(pieces, c)
}
