package consume

import (
	"context"
	"errors"
	"fmt"

	"batchscope/kafka/batch"
	"batchscope/kafka/filter"
)

// rowReaper decodes chunks into rows.
type rowReaper struct {
	uncommitted bool
	markers     bool
	// matcher, if set, chooses the rows.
	matcher *filter.Matcher
	// candidate is written over for each record, which would otherwise be put on the heap.
	candidate *filter.Record
	// skim takes a sound batch's word for how many records it holds, and makes no rows of them.
	skim bool
}

func newRowReaper(ctx context.Context, query Query, test *filter.Filter) reaper[Row] {
	r := rowReaper{uncommitted: query.Uncommitted}
	if test != nil {
		r.matcher, r.candidate = test.NewMatcher(ctx), &filter.Record{}
	}
	return r.reap
}

func (r rowReaper) reap(c chunk) harvest[Row] {
	var got harvest[Row]
	if r.matcher == nil && !r.skim {
		got.items = make([]Row, 0, c.claimedRecords())
	}
	for _, b := range c.batches {
		// A damaged batch is reported whatever its attributes claim.
		if b.Control() && !r.markers || b.Outcome() == Aborted && !r.uncommitted {
			if b.Intact() {
				continue
			}
		}
		if err := r.reapBatch(b, c.span, &got); err != nil {
			got.missed = append(got.missed, b.missed(err))
		}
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

func (r rowReaper) reapBatch(b *Batch, within span, got *harvest[Row]) error {
	whole := b.BaseOffset >= within.from && b.LastOffset() < within.until
	if whole && r.skim && b.Intact() {
		got.records += int64(b.Count)
		return nil
	}
	raw, err := b.Raw()
	if err != nil {
		return err
	}
	if whole && r.matcher != nil && r.matcher.RulesOut(raw) {
		got.records += int64(b.Count)
		return nil
	}
	return b.Each(raw, func(record *batch.Record) {
		if record.Offset < within.from || record.Offset >= within.until || got.stop != nil {
			return
		}
		got.records++
		if r.matcher == nil {
			got.items = append(got.items, b.row(record))
		} else if r.matches(b, record, got) {
			got.items = append(got.items, b.row(record).detached())
		}
	})
}

func (r rowReaper) matches(b *Batch, record *batch.Record, got *harvest[Row]) bool {
	*r.candidate = filter.Record{
		Topic: b.Topic, Partition: b.Partition, Offset: record.Offset, Timestamp: record.Timestamp,
		Key: record.Key, Value: record.Value, Headers: record.Headers,
	}
	matched, err := r.matcher.Match(r.candidate)
	if err == nil {
		return matched
	}
	placed := func() error { return fmt.Errorf("%s offset %d: %w", b.TopicPartition, record.Offset, err) }
	if errors.Is(err, filter.ErrTooSlow) || errors.Is(err, context.Canceled) {
		got.stop, got.stoppedAt = placed(), record.Offset
	} else if got.failures++; got.firstFailure == nil {
		got.firstFailure = placed()
	}
	return false
}
