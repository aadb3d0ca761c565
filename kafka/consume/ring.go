package consume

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
type ring[T Item] struct {
	// items slides along track, and is moved back when it meets the end. A flood then makes no garbage here.
	items, track []T
	first        int64
	seen         int64
	bytes        int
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
	r.items, r.track, r.first, r.bytes = nil, nil, r.first+int64(len(r.items)), 0
	for tp, held := range r.covers {
		r.covers[tp] = span{held.until, held.until}
	}
}

func (r *ring[T]) append(items []T) {
	r.count(items)
	if need := len(r.items) + len(items); need > cap(r.items) {
		if 2*need > len(r.track) {
			r.track = make([]T, 3*need)
		}
		r.items = r.track[:copy(r.track, r.items)]
		clear(r.track[len(r.items):])
	}
	r.items = append(r.items, items...)
	held := r.items
	for r.overfull() {
		gone := r.items[0].extent()
		r.items, r.first, r.bytes = r.items[1:], r.first+1, r.bytes-gone.bytes
		// Neighbours mostly share a partition, and only the last of them decides its stretch.
		if !r.overfull() || r.items[0].extent().TopicPartition != gone.TopicPartition {
			r.covers[gone.TopicPartition] = span{gone.until, r.covers[gone.TopicPartition].until}
		}
	}
	clear(held[:len(held)-len(r.items)])
}

func (r *ring[T]) prepend(items []T, found runs[T]) {
	for tp, got := range found {
		r.covers[tp] = span{got.from, r.covers[tp].until}
	}
	r.count(items)
	r.items, r.track, r.first = slices.Concat(items, r.items), nil, r.first-int64(len(items))
	for r.overfull() {
		last := len(r.items) - 1
		gone := r.items[last].extent()
		clear(r.items[last:])
		r.items, r.bytes = r.items[:last], r.bytes-gone.bytes
		r.covers[gone.TopicPartition] = span{r.covers[gone.TopicPartition].from, gone.from}
	}
}
