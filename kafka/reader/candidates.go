package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"batchscope/kafka"
)

// candidate is an item that may be wanted, once it has been compared with those of the other partitions.
type candidate[T Item] struct {
	extent
	// item is nil if there was no room for it. It is then read again if it is wanted.
	item *T
	// borrowed means that item still points into its decoded part.
	borrowed bool
}

func borrow[T Item](item *T) candidate[T] { return candidate[T]{(*item).extent(), item, true} }

// byTime is the order of items from different partitions.
func byTime(a, b extent) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return cmp.Or(a.Compare(b.TopicPartition), cmp.Compare(a.from, b.from))
}

// candidateBudget bounds the memory of the candidates of all partitions together.
type candidateBudget[T Item] struct{ room int }

// keep gives borrowed candidates their own copy of their item, while there is room.
func (k *candidateBudget[T]) keep(candidates []candidate[T]) {
	for i := range candidates {
		switch c := &candidates[i]; {
		case !c.borrowed:
		case c.bytes > k.room:
			c.item, c.borrowed = nil, false
		default:
			c.item, c.borrowed, k.room = new(detach(*c.item)), false, k.room-c.bytes
		}
	}
}

func (k *candidateBudget[T]) drop(candidates []candidate[T]) {
	for _, c := range candidates {
		if c.item != nil && !c.borrowed {
			k.room += c.bytes
		}
	}
	clear(candidates)
}

// fitting counts the first candidates that fit in so many bytes. The first always does.
func fitting[T Item](candidates []candidate[T], bytes int) int {
	for i, c := range candidates {
		bytes -= c.bytes
		if bytes < 0 && i > 0 {
			return i
		}
	}
	return len(candidates)
}

// load returns the candidates' items. It reads again those that were not kept, and reports any that have gone since.
func (p pager[T]) load(ctx context.Context, wanted []candidate[T]) ([]T, error) {
	lacking, todo := map[kafka.TopicPartition][]*candidate[T]{}, spans{}
	for i, c := range wanted {
		if c.item == nil {
			lacking[c.TopicPartition] = append(lacking[c.TopicPartition], &wanted[i])
		}
	}
	for tp, some := range lacking {
		slices.SortFunc(some, func(a, b *candidate[T]) int { return cmp.Compare(a.from, b.from) })
		todo[tp] = span{some[0].from, some[len(some)-1].until}
	}
	firstIn := func(tp kafka.TopicPartition, within span) *candidate[T] {
		some := lacking[tp]
		at, _ := slices.BinarySearchFunc(some, within.from, func(c *candidate[T], from int64) int { return cmp.Compare(c.from, from) })
		if at == len(some) || some[at].from >= within.until {
			return nil
		}
		return some[at]
	}
	decode := p.decode
	p.onDecoded, p.decode = nil, func(c chunk, budget int) decoded[T] {
		c.batches = slices.DeleteFunc(slices.Clone(c.batches), func(b *Batch) bool { return firstIn(c.TopicPartition, b.extent().span) == nil })
		return decode(c, budget)
	}
	err := p.scan(ctx, todo, func(tp kafka.TopicPartition, got decoded[T]) bool {
		for _, item := range got.items {
			if c := firstIn(tp, item.extent().span); c != nil {
				c.item = new(detach(item))
			}
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	items := make([]T, 0, len(wanted))
	for _, c := range wanted {
		if c.item == nil {
			p.scanner.report(Notice{c.TopicPartition, Missed, fmt.Errorf("offset %d was found, but could not be read a second time", c.from)})
			continue
		}
		items = append(items, *c.item)
	}
	return items, nil
}
