package reader

import (
	"slices"

	"batchscope/kafka"
)

const (
	// More would only make work for the garbage collector under a flood: paging reads the rest from the log.
	ringItems = 10_000
	ringBytes = 32 << 20
)

// ring holds an unbroken stretch of each partition, bounded by items and by bytes.
// It never overwrites an element, so a snapshot is just its slice.
type ring[T Item] struct {
	items []T
	first int64
	seen  int64
	bytes int
	// dropped counts the bytes of items that are out of the slice but still in its array.
	dropped int
	// covers is the offsets of each partition that items stands for.
	covers spans
}

func (r *ring[T]) overfull() bool {
	return len(r.items) > ringItems || r.bytes > ringBytes && len(r.items) > 1
}

func (r *ring[T]) count(items []T) {
	r.seen += int64(len(items))
	for _, item := range items {
		r.bytes += item.extent().bytes
	}
}

// cover extends a partition's stretch to the end of read.
func (r *ring[T]) cover(tp kafka.TopicPartition, read span) {
	held, known := r.covers[tp]
	if !known {
		held.from = read.from
	}
	r.covers[tp] = span{min(held.from, read.from), read.until}
}

// empty drops every item, for when some of them are no longer the log's. The others can be paged back in.
func (r *ring[T]) empty() {
	r.items, r.first, r.bytes, r.dropped = nil, r.first+int64(len(r.items)), 0, 0
	for tp, held := range r.covers {
		r.covers[tp] = span{held.until, held.until}
	}
}

// skip counts items that never enter. What came before them must go, since a stretch is unbroken.
func (r *ring[T]) skip(count int64) {
	r.empty()
	r.first, r.seen = r.first+count, r.seen+count
}

func (r *ring[T]) append(items []T) {
	r.count(items)
	if len(r.items)+len(items) > cap(r.items) {
		// append's small steps would copy a full ring several times for each turn of it.
		r.items, r.dropped = append(make([]T, 0, 2*len(r.items)+len(items)), r.items...), 0
	}
	r.items = append(r.items, items...)
	for r.overfull() {
		gone := r.items[0].extent()
		r.items, r.first, r.bytes, r.dropped = r.items[1:], r.first+1, r.bytes-gone.bytes, r.dropped+gone.bytes
		// Neighbours mostly share a partition, and only the last of them decides its stretch.
		if !r.overfull() || r.items[0].extent().TopicPartition != gone.TopicPartition {
			r.covers[gone.TopicPartition] = span{gone.until, r.covers[gone.TopicPartition].until}
		}
	}
	if r.dropped > ringBytes/2 {
		r.items, r.dropped = slices.Clone(r.items), 0
	}
}

func (r *ring[T]) prepend(items []T, found runs[T]) {
	for tp, got := range found {
		r.covers[tp] = span{got.from, r.covers[tp].until}
	}
	r.count(items)
	r.items, r.first, r.dropped = slices.Concat(items, r.items), r.first-int64(len(items)), 0
	for r.overfull() {
		last := len(r.items) - 1
		gone := r.items[last].extent()
		clear(r.items[last:])
		r.items, r.bytes = r.items[:last], r.bytes-gone.bytes
		r.covers[gone.TopicPartition] = span{r.covers[gone.TopicPartition].from, gone.from}
	}
}
