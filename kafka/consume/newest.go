package consume

import (
	"context"
	"fmt"
	"time"
)

// newest finds the items with the latest timestamps, oldest first. They mostly end their partitions, but
// producers set the times, so each leader is then asked whether anything further back is later than these.
func (p pager[T]) newest(ctx context.Context, todo spans) ([]T, error) {
	found, err := p.last(ctx, todo)
	if err != nil {
		return nil, err
	}
	items := p.latestOf(found.items())
	if len(items) < p.count {
		return items, nil
	}
	further := spans{}
	for tp, first := range p.scanner.cluster.OffsetsAt(ctx, time.UnixMilli(items[0].extent().time+1), p.topics...) {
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
	err = p.scan(ctx, further, func(_ chunk, more []T) bool {
		if items = append(items, more...); len(items) > 2*p.count {
			items = p.latestOf(items)
		}
		return false
	})
	return p.latestOf(items), err
}

func (p pager[T]) latestOf(items []T) []T {
	pool := make([]timed[T], len(items))
	for i, item := range items {
		pool[i] = timed[T]{item, item.extent().time}
	}
	return sortByTime(pool)[max(0, len(items)-p.count):]
}
