package reader

import (
	"context"
	"slices"
	"time"

	"batchscope/kafka"
)

func (r *reader[T]) follow(ctx context.Context) {
	// What arrived during a short pause comes by pages, which puts the partitions in order of time.
	const catchUpPages = 5
	for range catchUpPages {
		if r.readNewer(ctx) == 0 {
			break
		}
	}
	todo := spans{}
	r.change(func() {
		for tp, held := range r.ring.covers {
			// The ring may still hold the records of a topic that was deleted.
			if !r.plan.placed[tp] {
				continue
			}
			todo[tp] = span{held.until, forever}
			// The scan reports these again if they still fail.
			r.page.Coverage = r.page.with(Notice{TopicPartition: tp, Kind: Readable})
		}
	})
	waiting := backlog{due: time.NewTimer(0)}
	settle := func() { r.admit(ctx, waiting.take()) }
	s := r.scanner()
	s.fetchBytes, s.following, s.alarm, s.alarmed = bulkFetchBytes, r.plan, waiting.due.C, settle
	// The scan gives its own notice of a topic that was made anew.
	s.refreshed = func(listed kafka.TopicOffsets, err error) {
		settle()
		r.change(func() { r.adopt(listed, err) })
	}
	s.cutBack = func(tp kafka.TopicPartition, end int64) {
		settle()
		r.cutBack(tp, end)
	}
	s.visit = func(c chunk) (bool, error) {
		waiting.add(c)
		if waiting.bytes > ringBytes/2 {
			settle()
		}
		return false, ctx.Err()
	}
	// It ends only when ctx does.
	_ = s.run(ctx, r.topics, todo)
	r.report(Notice{Kind: Throttled})
	// A latecomer that gave the ring nothing must be placed again.
	r.change(func() {
		for tp := range r.plan.placed {
			_, r.plan.placed[tp] = r.ring.covers[tp]
		}
	})
}

// backlog gathers the chunks that arrive between two snapshots. Only then is it known which of them anyone could see.
type backlog struct {
	chunks []chunk
	bytes  int
	taken  time.Time
	due    *time.Timer
}

func (b *backlog) add(c chunk) {
	b.chunks = append(b.chunks, c)
	if len(b.chunks) == 1 {
		b.due.Reset(time.Until(b.taken.Add(kafka.SnapshotGap)))
	}
	b.bytes += c.storedBytes()
}

func (b *backlog) take() (chunks []chunk) {
	chunks, b.chunks, b.bytes = b.chunks, nil, 0
	if len(chunks) > 0 {
		b.taken = time.Now()
	}
	return chunks
}

// admit moves chunks into the ring. Of more than it could hold, a page of the newest is kept and the rest are counted.
func (r *reader[T]) admit(ctx context.Context, chunks []chunk) {
	overrun := r.overrun(chunks)
	var skimmed decoded[T]
	for _, c := range chunks[:overrun] {
		for got := range r.skim.all(c) {
			skimmed.records, skimmed.missed = skimmed.records+got.records, append(skimmed.missed, got.missed...)
		}
	}
	skipped := chunks[:overrun]
	// The partitions share their reply, so aborted batches in one would be kept in memory by the rows of another.
	sparse := !r.query.Uncommitted && slices.ContainsFunc(chunks, chunk.holdsAborted)
	for _, c := range chunks[overrun:] {
		for got := range r.decode.all(c) {
			if sparse || got.shared > 2*got.memory {
				for i, item := range got.items {
					got.items[i] = detach(item)
				}
			}
			r.change(func() {
				// A pause takes effect at once: these chunks are fetched again when following resumes.
				if ctx.Err() != nil {
					return
				}
				// The ring is emptied and filled in one change, so that no snapshot finds it empty.
				if len(skipped) > 0 {
					r.pass(skimmed.missed, skipped...)
					r.ring.skip(skimmed.records)
				}
				r.pass(got.missed, chunk{TopicPartition: c.TopicPartition, span: got.covered, bounds: c.bounds})
				r.ring.append(got.items)
			})
			skipped = nil
			if ctx.Err() != nil {
				return
			}
		}
	}
}

func (c chunk) holdsAborted() bool {
	return slices.ContainsFunc(c.batches, func(b *Batch) bool { return !b.Control() && b.Outcome() == Aborted })
}

// overrun counts the first chunks that are not worth decoding. It always leaves one.
func (r *reader[T]) overrun(chunks []chunk) int {
	later, keptFrom := 0, 0
	for i, c := range slices.Backward(chunks) {
		if later < pageItems {
			keptFrom = i
		}
		later += c.claimedRecords()
	}
	if r.skim == nil || later <= ringItems {
		return 0
	}
	return keptFrom
}

// pass notes that chunks have been read. The caller holds mu.
func (r *reader[T]) pass(missed []Notice, chunks ...chunk) {
	for _, notice := range r.readState.unreported(missed) {
		r.page.Coverage = r.page.with(notice)
	}
	for _, c := range chunks {
		r.ring.cover(c.TopicPartition, c.span)
		r.page.Bounds[c.TopicPartition] = c.bounds
	}
}
