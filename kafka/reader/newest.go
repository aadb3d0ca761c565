package reader

import (
	"context"
	"fmt"
	"slices"
	"time"

	"batchscope/kafka"
)

const newestBytes = 128 << 20

// newest emits the items with the latest timestamps, oldest first. They mostly end their partitions, but
// producers set the times, so each leader is then asked whether anything further back is later than these.
func (p pager[T]) newest(ctx context.Context, todo spans, emit func([]T) error) error {
	best := latest[T]{count: p.count, candidateBudget: candidateBudget[T]{newestBytes}}
	counts := map[kafka.TopicPartition]int{}
	found, err := p.back(todo, func(p pager[T], step spans, found runs[T]) error {
		return p.scan(ctx, step, func(tp kafka.TopicPartition, got decoded[T]) bool {
			best.add(got.items)
			counts[tp] += len(got.items)
			found[tp].full = counts[tp] >= p.count
			found[tp].reachBack(got.items)
			return false
		})
	})
	if err != nil {
		return err
	}
	best.trim()
	if len(best.candidates) == p.count {
		err = p.scan(ctx, p.laterThan(ctx, best.candidates[0].time, todo, found), func(_ kafka.TopicPartition, got decoded[T]) bool {
			best.add(got.items)
			return false
		})
		best.trim()
	}
	for rest := best.candidates; len(rest) > 0 && err == nil; {
		lot := rest[:fitting(rest, newestBytes/2)]
		var items []T
		if items, err = p.load(ctx, lot); err == nil {
			err = emit(items)
		}
		clear(lot)
		rest = rest[len(lot):]
	}
	return err
}

// laterThan returns the offsets before the runs that may hold a later time than the one given.
func (p pager[T]) laterThan(ctx context.Context, millis int64, todo spans, found runs[T]) spans {
	further := spans{}
	for tp, first := range p.scanner.cluster.OffsetsAt(ctx, time.UnixMilli(millis+1), p.topics...) {
		r := found[tp]
		if r == nil || !r.more {
			continue
		}
		if first.Err != nil {
			p.scanner.report(Notice{tp, Missed, fmt.Errorf("offsets before %d were not searched for later timestamps: %w", r.from, first.Err)})
		} else if first.Offset >= 0 && first.Offset < r.from {
			further[tp] = span{max(first.Offset, todo[tp].from), r.from}
		}
	}
	return further
}

// latest keeps the count latest of the items that it is given, and at most as many again.
type latest[T Item] struct {
	candidateBudget[T]
	count      int
	candidates []candidate[T]
	// floor, once set, is earlier than count of the candidates.
	floor *extent
}

func (l *latest[T]) add(items []T) {
	added := len(l.candidates)
	for i := range items {
		if c := borrow(&items[i]); l.floor == nil || byTime(c.extent, *l.floor) > 0 {
			l.candidates = append(l.candidates, c)
		}
	}
	if len(l.candidates)/2 >= l.count {
		l.trim()
		added = 0
	}
	l.keep(l.candidates[added:])
}

// trim leaves the count latest, oldest first.
func (l *latest[T]) trim() {
	slices.SortFunc(l.candidates, func(a, b candidate[T]) int { return byTime(a.extent, b.extent) })
	if spare := len(l.candidates) - l.count; spare > 0 {
		l.floor = new(l.candidates[spare-1].extent)
		l.drop(l.candidates[:spare])
		l.candidates = slices.Delete(l.candidates, 0, spare)
	}
}
