package consume

import (
	"cmp"
	"context"
	"math"
	"slices"

	"batchscope/kafka"
)

const unlimited = math.MaxInt

// pager reads a limited number of items from one end of some spans.
type pager[T Item] struct {
	// scanner is a pattern: each scan runs on a copy.
	scanner scanner
	topics  []kafka.Topic
	reap    reaper[T]
	// count and bytes limit what is taken from each partition. One item is always taken.
	count, bytes int
	// reaped, if set, hears of each chunk's harvest.
	reaped func(span, harvest[T]) error
}

// run is one partition's items, in offset order, and the offsets that were searched for them.
type run[T Item] struct {
	items []T
	span
	// more means that the span that was asked for goes on beyond this run.
	more bool
}

type runs[T Item] map[kafka.TopicPartition]*run[T]

func (p pager[T]) full(items []T) bool {
	bytes := 0
	for _, item := range items {
		bytes += item.extent().bytes
	}
	return len(items) >= p.count || bytes >= p.bytes
}

// spare counts the first items without which the rest would still be full.
func (p pager[T]) spare(items []T) int {
	if p.bytes == unlimited {
		return max(0, len(items)-p.count)
	}
	bytes := 0
	for i, item := range slices.Backward(items) {
		if bytes += item.extent().bytes; len(items)-i >= p.count || bytes >= p.bytes {
			return i
		}
	}
	return 0
}

func (p pager[T]) scan(ctx context.Context, todo spans, take func(chunk, []T) (enough bool)) error {
	s := p.scanner
	s.visit = func(c chunk) (bool, error) {
		got := p.reap(c)
		for _, notice := range s.ledger.unreported(got.missed) {
			s.report(notice)
		}
		if p.reaped != nil {
			got.stop = cmp.Or(got.stop, p.reaped(c.span, got))
		}
		return take(c, got.items), got.stop
	}
	return s.run(ctx, p.topics, todo)
}

// first reads forward from the start of each span.
func (p pager[T]) first(ctx context.Context, todo spans) (runs[T], error) {
	found := runs[T]{}
	for tp, one := range todo {
		found[tp] = &run[T]{span: span{one.from, one.from}}
	}
	err := p.scan(ctx, todo, func(c chunk, items []T) bool {
		r := found[c.TopicPartition]
		r.items, r.until = append(r.items, items...), c.until
		// A batch may begin before the span that found it.
		if len(r.items) > 0 {
			r.from = min(r.from, r.items[0].extent().from)
		}
		enough := p.full(r.items)
		r.more = enough && r.until < todo[c.TopicPartition].until
		return enough
	})
	return found, err
}

// last reads back from the end of each span. Offsets are not records, since
// markers and compaction take their share, so it widens its steps until it has enough.
func (p pager[T]) last(ctx context.Context, todo spans) (runs[T], error) {
	found := runs[T]{}
	for tp, one := range todo {
		found[tp] = &run[T]{span: span{one.until, one.until}, more: one.from < one.until}
	}
	failed := map[kafka.TopicPartition]bool{}
	report := p.scanner.report
	p.scanner.report = func(notice Notice) {
		if notice.Kind != Missed {
			failed[notice.TopicPartition] = notice.Kind == Unreadable
		}
		report(notice)
	}
	for width := int64(p.count); ; width = min(width, forever/4) * 4 {
		step := spans{}
		for tp, r := range found {
			if r.more && !p.full(r.items) {
				step[tp] = span{max(todo[tp].from, r.from-width), r.from}
			}
		}
		if len(step) == 0 {
			return found, nil
		}
		if err := p.stepBack(ctx, step, found); err != nil {
			return nil, err
		}
		for tp := range step {
			if found[tp].more = found[tp].from > todo[tp].from; failed[tp] {
				found[tp] = &run[T]{span: span{todo[tp].until, todo[tp].until}}
			}
		}
	}
}

// stepBack reads the spans just before the runs, and puts their last items in front.
func (p pager[T]) stepBack(ctx context.Context, step spans, found runs[T]) error {
	earlier := runs[T]{}
	for tp, one := range step {
		earlier[tp] = &run[T]{span: one}
	}
	err := p.scan(ctx, step, func(c chunk, items []T) bool {
		r := earlier[c.TopicPartition]
		r.items = append(r.items, items...)
		if spare := p.spare(r.items); spare > 0 {
			clear(r.items[:spare])
			r.items = r.items[spare:]
			r.from = r.items[0].extent().from
		}
		return false
	})
	for tp, r := range earlier {
		// A batch may begin before the span that found it.
		if len(r.items) > 0 {
			r.from = min(r.from, r.items[0].extent().from)
		}
		found[tp].items, found[tp].from = append(r.items, found[tp].items...), r.from
	}
	return err
}

// timed is an item with the time that it is sorted by.
type timed[T Item] struct {
	item T
	time int64
}

func sortByTime[T Item](pool []timed[T]) []T {
	slices.SortFunc(pool, func(a, b timed[T]) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		x, y := a.item.extent(), b.item.extent()
		return cmp.Or(x.Compare(y.TopicPartition), cmp.Compare(x.from, y.from))
	})
	items := make([]T, len(pool))
	for i, entry := range pool {
		items[i] = entry.item
	}
	return items
}

func (found runs[T]) items() (all []T) {
	for _, r := range found {
		all = append(all, r.items...)
	}
	return all
}

// interleaved sorts all the items by time while keeping each partition's in
// offset order: a backdated record takes the time of the one before it.
func (found runs[T]) interleaved() []T {
	var pool []timed[T]
	for _, r := range found {
		latest := int64(-1)
		for _, item := range r.items {
			latest = max(latest, item.extent().time)
			pool = append(pool, timed[T]{item, latest})
		}
	}
	return sortByTime(pool)
}

// page takes up to count items from the older or newer end of the runs, and narrows each run to what it gave.
// It stops where a run with more behind it ends, since what lies there may come before the others' items.
func (found runs[T]) page(count int, newest bool) []T {
	all := found.interleaved()
	if newest {
		slices.Reverse(all)
	}
	taken := map[kafka.TopicPartition]int{}
	var page []T
	for _, item := range all[:min(count, len(all))] {
		tp := item.extent().TopicPartition
		// A few items would otherwise keep whole replies in memory, page after page.
		page = append(page, detach(item))
		if taken[tp]++; taken[tp] == len(found[tp].items) && found[tp].more {
			break
		}
	}
	for tp, r := range found {
		switch n := taken[tp]; {
		case n == len(r.items):
		case newest:
			r.from = r.items[len(r.items)-n-1].extent().until
		default:
			r.until = r.items[n].extent().from
		}
	}
	if newest {
		slices.Reverse(page)
	}
	return page
}
