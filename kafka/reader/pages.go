package reader

import (
	"cmp"
	"context"
	"slices"

	"batchscope/kafka"
)

// pager reads a limited number of items from one end of some spans.
type pager[T Item] struct {
	// scanner is a pattern: each scan runs on a copy.
	scanner scanner
	topics  []kafka.Topic
	decode  chunkDecoder[T]
	// count and bytes limit what is taken from each partition. One item is always taken.
	count, bytes int
	// onDecoded, if set, hears of each decoded part.
	onDecoded func(decoded[T]) error
}

// run is one partition's items, in offset order, and the offsets that were searched for them.
type run[T Item] struct {
	items []candidate[T]
	span
	// full means that the partition has given enough, and more that the span that was asked for goes on beyond this run.
	full, more bool
}

// reachBack allows for a batch that begins before the span that found it.
func (r *run[T]) reachBack(items []T) {
	if len(items) > 0 {
		r.from = min(r.from, items[0].extent().from)
	}
}

func (r *run[T]) add(items []T) {
	r.reachBack(items)
	for i := range items {
		r.items = append(r.items, borrow(&items[i]))
	}
}

type runs[T Item] map[kafka.TopicPartition]*run[T]

// spare counts the first items without which the rest would still be enough, and reports whether they all are.
func (p pager[T]) spare(items []candidate[T]) (count int, enough bool) {
	bytes := 0
	for i, item := range slices.Backward(items) {
		bytes += item.bytes
		if len(items)-i >= p.count || bytes >= p.bytes {
			return i, true
		}
	}
	return 0, false
}

func (p pager[T]) scan(ctx context.Context, todo spans, take func(kafka.TopicPartition, decoded[T]) (enough bool)) error {
	s := p.scanner
	s.visit = func(c chunk) (bool, error) {
		for got := range p.decode.all(c) {
			for _, notice := range s.readState.unreported(got.missed) {
				s.report(notice)
			}
			if p.onDecoded != nil {
				got.stop = cmp.Or(got.stop, p.onDecoded(got))
			}
			if enough, err := take(c.TopicPartition, got), cmp.Or(got.stop, ctx.Err()); enough || err != nil {
				return enough, err
			}
		}
		return false, nil
	}
	return s.run(ctx, p.topics, todo)
}

// first reads forward from the start of each span.
func (p pager[T]) first(ctx context.Context, todo spans) (runs[T], error) {
	found, held := runs[T]{}, candidateBudget[T]{ringBytes}
	for tp, one := range todo {
		found[tp] = &run[T]{span: span{one.from, one.from}}
	}
	err := p.scan(ctx, todo, func(tp kafka.TopicPartition, got decoded[T]) bool {
		r := found[tp]
		if room := p.count - len(r.items); room < len(got.items) {
			got.items, got.covered.until = got.items[:room], got.items[room].extent().from
		}
		r.add(got.items)
		held.keep(r.items)
		_, r.full = p.spare(r.items)
		r.until = got.covered.until
		r.more = r.full && r.until < todo[tp].until
		return r.full
	})
	return found, err
}

// last reads back from the end of each span.
func (p pager[T]) last(ctx context.Context, todo spans) (runs[T], error) {
	held := candidateBudget[T]{ringBytes}
	return p.back(todo, func(p pager[T], step spans, found runs[T]) error {
		earlier := runs[T]{}
		for tp, one := range step {
			earlier[tp] = &run[T]{span: one}
		}
		err := p.scan(ctx, step, func(tp kafka.TopicPartition, got decoded[T]) bool {
			r := earlier[tp]
			r.add(got.items)
			if spare, _ := p.spare(r.items); spare > 0 {
				held.drop(r.items[:spare])
				r.items = slices.Clone(r.items[spare:])
				r.from = r.items[0].from
			}
			held.keep(r.items)
			return false
		})
		for tp, r := range earlier {
			found[tp].items, found[tp].from = append(r.items, found[tp].items...), r.from
			_, found[tp].full = p.spare(found[tp].items)
		}
		return err
	})
}

// back calls read for ever earlier steps of each span, until its run is full. Offsets
// are not records, since markers and compaction take their share, so the steps widen.
func (p pager[T]) back(todo spans, read func(p pager[T], step spans, found runs[T]) error) (runs[T], error) {
	found := runs[T]{}
	for tp, one := range todo {
		found[tp] = &run[T]{span: span{one.until, one.until}, more: one.from < one.until}
	}
	failed := map[kafka.TopicPartition]bool{}
	report := p.scanner.report
	p.scanner.report = func(notice Notice) {
		if notice.Kind == Unreadable || notice.Kind == Readable {
			failed[notice.TopicPartition] = notice.Kind == Unreadable
		}
		report(notice)
	}
	for width := int64(p.count); ; width = min(width, forever/4) * 4 {
		step := spans{}
		for tp, r := range found {
			if r.more && !r.full {
				step[tp] = span{max(todo[tp].from, r.from-width), r.from}
				r.from = step[tp].from
			}
		}
		if len(step) == 0 {
			return found, nil
		}
		if err := read(p, step, found); err != nil {
			return nil, err
		}
		for tp := range step {
			found[tp].more = found[tp].from > todo[tp].from
			if failed[tp] {
				found[tp] = &run[T]{span: span{todo[tp].until, todo[tp].until}}
			}
		}
	}
}

// interleaved sorts all the items by time while keeping each partition's in
// offset order: a backdated record takes the time of the one before it.
func (found runs[T]) interleaved() (all []candidate[T]) {
	for _, r := range found {
		latest := int64(-1)
		for _, item := range r.items {
			latest = max(latest, item.time)
			item.time = latest
			all = append(all, item)
		}
	}
	slices.SortFunc(all, func(a, b candidate[T]) int { return byTime(a.extent, b.extent) })
	return all
}

// page takes up to count items from the older or newer end of the runs, and narrows each run to what it gave.
// It stops where a run with more behind it ends, since what lies there may come before the others' items.
func (p pager[T]) page(ctx context.Context, found runs[T], newest bool) ([]T, error) {
	all := found.interleaved()
	if newest {
		slices.Reverse(all)
	}
	taken := map[kafka.TopicPartition]int{}
	page := all[:min(p.count, fitting(all, ringBytes/2))]
	for i, item := range page {
		tp := item.TopicPartition
		taken[tp]++
		if taken[tp] == len(found[tp].items) && found[tp].more {
			page = page[:i+1]
			break
		}
	}
	for tp, r := range found {
		switch n := taken[tp]; {
		case n == len(r.items):
		case newest:
			r.from = r.items[len(r.items)-n-1].until
		default:
			r.until = r.items[n].from
		}
	}
	if newest {
		slices.Reverse(page)
	}
	return p.load(ctx, page)
}
