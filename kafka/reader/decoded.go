package reader

import (
	"errors"
	"iter"
	"math"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

const (
	// lotBytes is the memory at which a decoded part ends. The rest of its chunk makes further parts.
	lotBytes  = 2 << 20
	unlimited = math.MaxInt
)

// chunk is the batches that one fetch gave for a partition. It covers span,
// which its first and last batch may overhang and compaction may have thinned.
type chunk struct {
	kafka.TopicPartition
	span
	batches []*Batch
	// begun, if set, is how far the first batch has been decoded.
	begun *batch.Decoder
	// bounds is the log's extent as the fetch gave it.
	bounds kafka.Bounds
}

func (c chunk) storedBytes() (size int) {
	for _, b := range c.batches {
		size += len(b.Bytes)
	}
	return size
}

// pieces cuts a chunk between batches, so that all cores share it, and a slow filter shows its hits as it goes.
func (c chunk) pieces() []chunk {
	const offsetsEach, bytesEach = 1000, 256 << 10
	var pieces []chunk
	for i, size := 1, 0; i < len(c.batches); i++ {
		size += len(c.batches[i-1].Bytes)
		if next := c.batches[i].BaseOffset; (next-c.from >= offsetsEach || size >= bytesEach && next > c.from) && next < c.until {
			piece := c
			piece.until, piece.batches = next, c.batches[:i]
			pieces, c.from, c.batches, i, size = append(pieces, piece), next, c.batches[i:], 0, 0
		}
	}
	return append(pieces, c)
}

// decoded is what was taken from the start of a chunk.
type decoded[T Item] struct {
	items []T
	// covered is the offsets that were searched for the items, and rest what is left of the chunk, or nil.
	covered span
	rest    *chunk
	// memory is what the items take, and shared the size of the buffers that they point into.
	memory, shared int
	// unpacked counts the bytes that were decompressed, kept or not.
	unpacked int
	// records counts those that were looked at, and failures those on which a filter failed.
	records, failures int64
	firstFailure      error
	judged, undecided int64
	firstUndecided    error
	missed            []Notice
	// opaque counts the records that a search for a word could only look at as bytes.
	opaque int64
	// stop ends the whole read, with the offsets from stoppedAt on not looked at.
	stop      error
	stoppedAt int64
}

// full bounds the work too, since a read is cancelled only between parts.
func (h *decoded[T]) full() bool {
	return max(h.memory, h.shared) >= lotBytes || h.unpacked >= 32*lotBytes
}

// leave ends the decoded part at an offset in the chunk's batch of that index.
func (h *decoded[T]) leave(c chunk, index int, offset int64, begun *batch.Decoder) {
	c.from, c.batches, c.begun = max(c.from, min(offset, c.until)), c.batches[index:], begun
	h.covered.until, h.rest = c.from, &c
}

// chunkDecoder takes the first items from a chunk, up to about lotBytes. It stops
// before a batch or a record that needs more than budget bytes. It serves one goroutine.
type chunkDecoder[T Item] func(c chunk, budget int) decoded[T]

// all takes the whole chunk, one decoded part after another.
func (decode chunkDecoder[T]) all(c chunk) iter.Seq[decoded[T]] {
	return func(yield func(decoded[T]) bool) {
		for rest := &c; rest != nil; {
			got := decode(*rest, unlimited)
			rest = got.rest
			if !yield(got) {
				return
			}
		}
	}
}

// listBatches takes the batches as they are stored.
func listBatches(c chunk, _ int) decoded[*Batch] {
	return decoded[*Batch]{items: c.batches, covered: c.span}
}

// decodeBatches unpacks each batch once, so that whoever lists them need not.
func decodeBatches(c chunk, budget int) decoded[*Batch] {
	got := decoded[*Batch]{covered: c.span}
	for i, b := range c.batches {
		if got.full() {
			got.leave(c, i, b.BaseOffset, nil)
			break
		}
		raw, err := b.RawWithin(budget)
		if errors.Is(err, batch.ErrPastBudget) {
			got.leave(c, i, b.BaseOffset, nil)
			break
		}
		b.RawSize, b.Damage = batch.HeaderSize+len(raw), err
		got.items, got.unpacked = c.batches[:i+1], got.unpacked+len(raw)
	}
	return got
}
