package consume

import (
	"context"
	"runtime"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/filter"
	"batchscope/kafka/task"
)

// A leader that crashes is replaced after about ten seconds, and a restart takes longer.
const readPatience = 30 * time.Second

// Progress is how far a read has come. It counts offsets, since a log tells its records only by being read.
type Progress struct {
	Scanned, Total int64
	Records        int64
	Hits           int64
	// Failures counts the records on which the filter failed.
	Failures     int64
	FirstFailure error
	// HeldBack counts the offsets behind open transactions, which a committed read does not reach.
	HeldBack   int64
	Partitions int
	Coverage
}

// Read is one pass over the log, in offset order within each partition.
type Read[T Item] struct {
	Query
	// Last, if set, keeps only so many items in all: the newest by time, oldest first.
	Last int
	// Follow goes on until ctx ends.
	Follow bool
	// Emit gets the items, in lots that may be empty, with the progress so far.
	Emit func([]T, Progress) error
	// Notify, if set, hears of each thing that is left out.
	Notify func(Notice)
}

// Records reads the records that test chooses, or all if it is nil.
func Records(ctx context.Context, cluster *kafka.Cluster, read Read[Row], test *filter.Filter) (Progress, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return read.run(ctx, cluster, func() reaper[Row] { return newRowReaper(ctx, read.Query, test) })
}

// Batches reads stored batches, whatever became of their transactions.
func Batches(ctx context.Context, cluster *kafka.Cluster, read Read[*Batch]) (Progress, error) {
	read.Uncommitted = true
	return read.run(ctx, cluster, func() reaper[*Batch] { return reapBatches })
}

// reading is a Read under way.
type reading[T Item] struct {
	Read[T]
	progress Progress
}

func (r *reading[T]) report(notice Notice) {
	r.progress.Coverage = r.progress.with(notice)
	if r.Notify != nil {
		r.Notify(notice)
	}
}

func (r *reading[T]) count(covered span, got harvest[T]) {
	if got.stop != nil {
		covered.until = got.stoppedAt
	}
	r.progress.Scanned += covered.until - covered.from
	r.progress.Records += got.records
	r.progress.Failures += got.failures
	if r.progress.FirstFailure == nil {
		r.progress.FirstFailure = got.firstFailure
	}
}

func (r *reading[T]) emit(items []T) error {
	r.progress.Hits += int64(len(items))
	return r.Emit(items, r.progress)
}

func (read Read[T]) run(ctx context.Context, cluster *kafka.Cluster, newReaper func() reaper[T]) (Progress, error) {
	// Its own connection keeps a long read, and its cancelling, out of the way of everything else.
	cluster, err := cluster.Fork()
	if err != nil {
		return Progress{}, err
	}
	defer cluster.Close()
	r := &reading[T]{Read: read}
	plan, todo, err := newPlan(ctx, cluster, r.Query, r.report)
	if err != nil {
		return r.progress, err
	}
	r.progress.Total, r.progress.Partitions = todo.length(), len(plan.first.Bounds)
	for _, bounds := range plan.first.Bounds {
		r.progress.HeldBack += bounds.End - r.visibleEnd(bounds)
	}
	if err := r.emit(nil); err != nil {
		return r.progress, err
	}
	s := scanner{cluster: cluster, query: r.Query, ledger: &ledger{}, fetchBytes: bulkFetchBytes, patience: readPatience, report: r.report}
	if r.Last > 0 {
		reaped := func(covered span, got harvest[T]) error {
			r.count(covered, got)
			return r.emit(nil)
		}
		items, err := pager[T]{scanner: s, topics: plan.first.Topics, reap: newReaper(), count: r.Last, bytes: unlimited, reaped: reaped}.newest(ctx, todo)
		if err != nil {
			return r.progress, err
		}
		if err := r.emit(items); err != nil {
			return r.progress, err
		}
		for tp, one := range todo {
			todo[tp] = span{one.until, one.until}
		}
	}
	if r.Follow {
		s.following = plan
	}
	err = r.stream(ctx, s, plan.first.Topics, todo, newReaper)
	return r.progress, err
}

// step is a chunk on its way through a worker, or a notice that keeps its place among the chunks.
type step[T Item] struct {
	chunk  chunk
	notice *Notice
	reaped chan harvest[T]
}

// stream decodes chunks on all cores, and emits them in the order in which they were fetched.
func (r *reading[T]) stream(ctx context.Context, s scanner, topics []kafka.Topic, todo spans, newReaper func() reaper[T]) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := min(runtime.GOMAXPROCS(0), 8)
	work, ordered := make(chan step[T], workers), make(chan step[T], 2*workers)
	for range workers {
		task.Go(func() {
			reap := newReaper()
			for next := range work {
				next.reaped <- reap(next.chunk)
			}
		})
	}
	s.report = func(notice Notice) { ordered <- step[T]{notice: &notice} }
	s.visit = func(c chunk) (bool, error) {
		for _, piece := range c.pieces() {
			next := step[T]{chunk: piece, reaped: make(chan harvest[T], 1)}
			work <- next
			ordered <- next
		}
		return false, ctx.Err()
	}
	var scanErr, emitErr error
	task.Go(func() {
		defer close(ordered)
		defer close(work)
		scanErr = s.run(ctx, topics, todo)
	})
	for next := range ordered {
		if emitErr == nil {
			if emitErr = r.take(next); emitErr != nil {
				cancel()
			}
		}
	}
	if emitErr != nil {
		return emitErr
	}
	return scanErr
}

func (r *reading[T]) take(next step[T]) error {
	if next.notice != nil {
		r.report(*next.notice)
		return r.emit(nil)
	}
	got := <-next.reaped
	for _, notice := range got.missed {
		r.report(notice)
	}
	r.count(next.chunk.span, got)
	if err := r.emit(got.items); err != nil {
		return err
	}
	return got.stop
}

// BatchAt reads the stored batch that holds an offset, or else the next one. Past the end it returns nil.
func BatchAt(ctx context.Context, cluster *kafka.Cluster, tp kafka.TopicPartition, offset int64) (*Batch, error) {
	query := Query{Topics: []string{tp.Topic}, Partitions: []int32{tp.Partition}, Uncommitted: true, From: AtOffset(offset)}
	var coverage Coverage
	report := func(notice Notice) { coverage = coverage.with(notice) }
	plan, todo, err := newPlan(ctx, cluster, query, report)
	if err != nil {
		return nil, err
	}
	s := scanner{cluster: cluster, query: query, ledger: &ledger{}, fetchBytes: 1, patience: pagePatience, report: report}
	found, err := pager[*Batch]{scanner: s, topics: plan.first.Topics, reap: reapBatches, count: 1, bytes: 1}.first(ctx, todo)
	if err != nil {
		return nil, err
	}
	if r := found[tp]; r != nil && len(r.items) > 0 {
		return r.items[0], nil
	}
	return nil, coverage.FirstUnreadable()
}
