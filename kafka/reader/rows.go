package reader

import (
	"context"
	"errors"
	"fmt"
	"io"

	"batchscope/kafka/batch"
	"batchscope/kafka/format/filter"
)

// rowDecoder decodes chunks into rows.
type rowDecoder struct {
	uncommitted bool
	markers     bool
	// selector, if set, chooses the rows.
	selector *selector
	// skim takes a sound batch's word for how many records it holds, and makes no rows of them.
	skim bool
}

func newRowDecoder(ctx context.Context, query Query, test *filter.Filter) chunkDecoder[Row] {
	r := rowDecoder{uncommitted: query.Uncommitted}
	if test != nil {
		r.selector = &selector{matcher: test.NewMatcher(ctx)}
	}
	return r.decode
}

func (r rowDecoder) decode(c chunk, budget int) decoded[Row] {
	got := decoded[Row]{covered: c.span}
	if r.selector == nil && !r.skim {
		got.items = make([]Row, 0, min(c.claimedRecords(), lotBytes/itemBytes+1))
	}
	for i, b := range c.batches {
		// A damaged batch is reported whatever its attributes claim.
		if b.Control() && !r.markers || b.Outcome() == Aborted && !r.uncommitted {
			if (i > 0 || c.begun == nil) && b.Intact() {
				continue
			}
		}
		if got.full() {
			got.leave(c, i, b.BaseOffset, nil)
		} else if err := r.decodeBatch(c, i, budget, &got); err != nil {
			got.missed = append(got.missed, b.missed(err))
		}
		if got.rest != nil || got.stop != nil {
			break
		}
	}
	if r.selector != nil {
		r.selector.flush(&got)
	}
	return got
}

// claimedRecords counts those that every reader sees. It is bounded by the bytes, since a damaged header can claim any count.
func (c chunk) claimedRecords() (count int) {
	for _, b := range c.batches {
		if !b.Control() && b.Outcome() != Aborted {
			count += max(0, min(int(b.Count), len(b.Bytes)))
		}
	}
	return min(count, int(c.until-c.from))
}

func (r rowDecoder) decodeBatch(c chunk, index, budget int, got *decoded[Row]) error {
	b := c.batches[index]
	if index == 0 && c.begun != nil {
		return r.decodeRecords(c, index, *c.begun, budget, got)
	}
	whole := b.BaseOffset >= c.from && b.LastOffset() < c.until
	if whole && r.skim && b.Intact() {
		got.records += int64(b.Count)
		return nil
	}
	raw, err := b.RawWithin(budget)
	if errors.Is(err, batch.ErrPastBudget) {
		got.leave(c, index, b.BaseOffset, nil)
		return nil
	} else if err != nil {
		return err
	}
	b.RawSize, got.unpacked = batch.HeaderSize+len(raw), got.unpacked+len(raw)
	if whole && r.selector != nil && r.selector.rulesOut(b, raw) {
		got.records += int64(b.Count)
		return nil
	}
	return r.decodeRecords(c, index, b.Decoder(raw), budget, got)
}

func (r rowDecoder) decodeRecords(c chunk, index int, decoder batch.Decoder, budget int, got *decoded[Row]) error {
	b := c.batches[index]
	if r.selector == nil {
		got.shared += b.RawSize
	}
	var record batch.Record
	for next := b.BaseOffset; got.stop == nil; next = record.Offset + 1 {
		err := batch.ErrPastBudget
		if got.memory < lotBytes {
			err = decoder.Next(&record, budget)
		}
		switch {
		case err == nil:
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, batch.ErrPastBudget):
			got.leave(c, index, next, new(decoder))
			return nil
		case !errors.Is(err, batch.ErrTooManyHeaders):
			return err
		}
		switch {
		case record.Offset < c.from:
		case record.Offset >= c.until:
			return nil
		case err != nil:
			got.missed = append(got.missed, Notice{b.TopicPartition, Missed, fmt.Errorf("offset %d was not read: %w", record.Offset, err)})
		default:
			r.take(b, &record, got)
		}
	}
	return nil
}

func (r rowDecoder) take(b *Batch, record *batch.Record, got *decoded[Row]) {
	if r.selector != nil {
		r.selector.add(b, record, got)
		return
	}
	got.records++
	if !r.skim {
		got.items = append(got.items, b.row(record))
		got.memory += itemBytes + record.Memory()
	}
}
