package reader

import (
	"context"
	"maps"
	"sync"

	"batchscope/kafka"
	"batchscope/kafka/task"
)

// Page is a window's contents at one moment. Nothing in it changes later.
type Page[T Item] struct {
	// Items are in offset order within each partition, and by time between partitions.
	Items []T
	// First numbers Items[0]. An item keeps its number as others come and go;
	// the first item at the position where the window opened has the number 0.
	First int64
	// Seen counts the items that have entered the window, kept or not.
	Seen      int64
	Loaded    bool
	Following bool
	// Older and Newer count the offsets that lie before and after Items.
	Older, Newer int64
	Bounds       map[kafka.TopicPartition]kafka.Bounds
	Coverage
	// Err says why the topics cannot be looked at. The window keeps trying.
	Err error
}

// Window is a movable, bounded stretch of the log. It can follow the end, or be paged through the whole.
type Window[T Item] struct {
	*kafka.Feed[Page[T]]

	mu   sync.Mutex
	ring ring[T]
	// page holds all but what snapshot adds from the ring.
	page Page[T]
	// wanted is the request that the reader has yet to take up.
	wanted     request
	wake       chan struct{}
	stopFollow context.CancelFunc

	query Query
}

type request int

const (
	nothing request = iota
	older
	newer
)

// OpenTail opens a window on records. From End it shows the newest records, as many as last, and follows.
func OpenTail(ctx context.Context, cluster *kafka.Cluster, query Query, last int) *Window[Row] {
	rows := rowDecoder{uncommitted: query.Uncommitted, markers: query.Uncommitted}
	skimmer := rows
	skimmer.skim = true
	return open(ctx, cluster, query, last, rows.decode, skimmer.decode)
}

// OpenBatches opens a window on stored batches, as OpenTail does on records.
func OpenBatches(ctx context.Context, cluster *kafka.Cluster, query Query, last int) *Window[*Batch] {
	query.Uncommitted = true
	return open(ctx, cluster, query, last, decodeBatches, nil)
}

func open[T Item](ctx context.Context, cluster *kafka.Cluster, query Query, last int, decode, skim chunkDecoder[T]) *Window[T] {
	w := &Window[T]{query: query, wake: make(chan struct{}, 1), stopFollow: func() {}}
	w.Feed = kafka.NewFeed(w.snapshot)
	w.page.Following = query.From == End
	task.Go(func() {
		fork, err := cluster.Fork()
		if err != nil {
			w.change(func() { w.page.Err = err })
			return
		}
		defer fork.Close()
		(&reader[T]{Window: w, cluster: fork, decode: decode, skim: skim, readState: &readState{}}).run(ctx, last)
	})
	return w
}

// Older stops following and reads a page before the first item.
func (w *Window[T]) Older() { w.ask(older, false) }

// Newer stops following and reads a page after the last item.
func (w *Window[T]) Newer() { w.ask(newer, false) }

// Pause stops following. Nothing is skipped: following resumes from the same place.
func (w *Window[T]) Pause() { w.ask(nothing, false) }

// Follow reads on from the last item, and keeps reading.
func (w *Window[T]) Follow() { w.ask(nothing, true) }

func (w *Window[T]) ask(wanted request, follow bool) {
	w.change(func() {
		w.wanted, w.page.Following = wanted, follow
		if !follow {
			w.stopFollow()
		}
	})
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Window[T]) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	w.Signal()
}

func (w *Window[T]) snapshot() Page[T] {
	w.mu.Lock()
	defer w.mu.Unlock()
	page := w.page
	page.Bounds = maps.Clone(page.Bounds)
	page.Items, page.First, page.Seen = w.ring.items, w.ring.first, w.ring.seen
	before, after := w.outside()
	page.Older, page.Newer = before.length(), after.length()
	return page
}

// outside returns the parts of the log before and after the ring. The caller holds mu.
func (w *Window[T]) outside() (before, after spans) {
	before, after = spans{}, spans{}
	for tp, held := range w.ring.covers {
		if bounds, known := w.page.Bounds[tp]; known && bounds.Err == nil {
			before[tp] = span{min(bounds.Start, held.from), held.from}
			after[tp] = span{held.until, max(held.until, w.query.visibleEnd(bounds))}
		}
	}
	return before, after
}
