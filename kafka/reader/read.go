package reader

import (
	"cmp"
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/format/filter"
)

// A leader that crashes is replaced after about ten seconds, and a restart takes longer.
const readPatience = 30 * time.Second

// Progress is how far a read has come. It counts offsets, since a log tells its records only by being read.
type Progress struct {
	Scanned, Total int64
	Records        int64
	Hits           int64
	// Failures counts the records on which the filter's expression failed, and Judged those for which it gave a result.
	Failures, Judged int64
	FirstFailure     error
	// Undecided counts the records that may match, but could not be decoded.
	Undecided      int64
	FirstUndecided error
	// HeldBack counts the offsets behind open transactions, which a committed read does not reach.
	HeldBack   int64
	Partitions int
	Coverage
}

// FilterNeverWorked reports whether the expression failed on every record that it was tried on.
func (p Progress) FilterNeverWorked() bool { return p.Failures > 0 && p.Judged == 0 }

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
	return read.run(ctx, cluster, func() chunkDecoder[Row] { return newRowDecoder(ctx, read.Query, test) })
}

// Batches reads stored batches, whatever became of their transactions.
func Batches(ctx context.Context, cluster *kafka.Cluster, read Read[*Batch]) (Progress, error) {
	read.Uncommitted = true
	return read.run(ctx, cluster, func() chunkDecoder[*Batch] { return decodeBatches })
}

// reading is a Read under way.
type reading[T Item] struct {
	Read[T]
	progress Progress
	// onDecoded, if set, hears of each decoded part of a stream before it is emitted.
	onDecoded func(kafka.TopicPartition, decoded[T])
}

func (r *reading[T]) report(notice Notice) {
	r.progress.Coverage = r.progress.with(notice)
	if r.Notify != nil {
		r.Notify(notice)
	}
}

func (r *reading[T]) count(got decoded[T]) {
	covered := got.covered
	if got.stop != nil {
		covered.until = got.stoppedAt
	}
	r.progress.Scanned += covered.until - covered.from
	r.progress.Records += got.records
	r.progress.Failures += got.failures
	r.progress.Judged += got.judged
	if r.progress.FirstFailure == nil {
		r.progress.FirstFailure = got.firstFailure
	}
	r.progress.Undecided += got.undecided
	r.progress.FirstUndecided = cmp.Or(r.progress.FirstUndecided, got.firstUndecided)
}

func (r *reading[T]) emit(items []T) error {
	r.progress.Hits += int64(len(items))
	return r.Emit(items, r.progress)
}

func (read Read[T]) run(ctx context.Context, cluster *kafka.Cluster, newReaper func() chunkDecoder[T]) (Progress, error) {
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
	for tp, bounds := range plan.first.Bounds {
		// A read that ends before the open transaction misses nothing.
		if todo[tp].until == r.visibleEnd(bounds) {
			r.progress.HeldBack += bounds.End - r.visibleEnd(bounds)
		}
	}
	if err := r.emit(nil); err != nil {
		return r.progress, err
	}
	s := scanner{cluster: cluster, query: r.Query, readState: &readState{}, fetchBytes: bulkFetchBytes, patience: readPatience, report: r.report}
	if r.Last > 0 {
		next := spans{}
		for tp, one := range todo {
			next[tp] = span{one.until, one.until}
		}
		s.cutBack = func(tp kafka.TopicPartition, end int64) {
			if end < next[tp].from {
				next[tp] = span{end, end}
			}
		}
		onDecoded := func(got decoded[T]) error {
			r.count(got)
			return r.emit(nil)
		}
		last := pager[T]{scanner: s, topics: plan.first.Topics, decode: newReaper(), count: r.Last, onDecoded: onDecoded}
		if err := last.newest(ctx, todo, r.emit); err != nil {
			return r.progress, err
		}
		todo, s.cutBack = next, nil
	}
	if r.Follow {
		s.following = plan
	}
	err = r.stream(ctx, s, plan.first.Topics, todo, newReaper)
	return r.progress, err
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
	s := scanner{cluster: cluster, query: query, readState: &readState{}, fetchBytes: 1, patience: pagePatience, report: report}
	p := pager[*Batch]{scanner: s, topics: plan.first.Topics, decode: decodeBatches, count: 1, bytes: 1}
	found, err := p.first(ctx, todo)
	if err != nil {
		return nil, err
	}
	batches, err := p.page(ctx, found, false)
	if len(batches) > 0 {
		return batches[0], nil
	}
	return nil, cmp.Or(err, coverage.FirstUnreadable())
}
