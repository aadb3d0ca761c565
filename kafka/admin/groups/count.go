package groups

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// tally is what has been found by reading a partition onward from a group's next offset.
type tally struct {
	// reached is the first offset that has not been read yet.
	reached int64
	// records counts those before reached that a read_committed consumer would be given.
	records int64
}

// add counts the whole batches of a reply to a committed fetch from t.reached, as far as they begin before end.
func (t *tally) add(fetched kafka.Fetched, end int64) {
	// aborted has each producer's aborted transactions, by first offset. An abort marker ends the first of them.
	aborted := map[int64][]int64{}
	for _, transaction := range fetched.Aborted {
		aborted[transaction.ProducerID] = append(aborted[transaction.ProducerID], transaction.FirstOffset)
	}
	for _, starts := range aborted {
		slices.Sort(starts)
	}
	for data := fetched.Data; t.reached < end; {
		b, rest, err := batch.Next(data)
		if err != nil || b.Flaw != nil {
			return
		}
		starts := aborted[b.ProducerID]
		inAborted := b.Transactional() && len(starts) > 0 && starts[0] <= b.BaseOffset
		switch {
		case b.BaseOffset >= end:
		case b.Control() && inAborted:
			aborted[b.ProducerID] = starts[1:]
		case !b.Control() && !inAborted:
			t.records += recordsFrom(&b, t.reached)
		}
		data, t.reached = rest, min(end, max(t.reached, b.LastOffset()+1))
	}
}

// recordsFrom counts a batch's records at or after an offset. One that cannot be decoded counts by its offsets.
func recordsFrom(b *batch.Batch, offset int64) (count int64) {
	if offset <= b.BaseOffset {
		return int64(b.Count)
	}
	offsets := max(0, b.LastOffset()+1-offset)
	if compacted := b.Count <= b.LastOffsetDelta; !compacted {
		return offsets
	}
	raw, err := b.Raw()
	if err == nil {
		err = b.Each(raw, func(record *batch.Record) {
			if record.Offset >= offset {
				count++
			}
		})
	}
	if err != nil {
		return offsets
	}
	return count
}

// beforeMarkers is where the markers that end the log begin.
func (l Lag) beforeMarkers() int64 { return l.End - l.Markers }

// advance reads on in each partition, which may be listed only once. It returns those in which it got further or
// may do so in the next round, and the first failure.
func (p peeker) advance(ctx context.Context, tallies map[*Lag]*tally, maxBytes int32) (more []*Lag, failure error) {
	offsets := map[kafka.TopicPartition]int64{}
	for l, t := range tallies {
		if t.reached < min(l.Stable, l.beforeMarkers()) {
			offsets[l.TopicPartition] = t.reached
		}
	}
	replies := p.read(ctx, offsets, maxBytes, true)
	// A batch that is larger than asked for comes only at the head of a reply, so progress anywhere earns a round.
	progress := false
	for l, t := range tallies {
		fetched, answered := replies[l.TopicPartition]
		if failure = cmp.Or(failure, fetched.Err); answered && fetched.Err == nil {
			before := t.reached
			t.add(fetched, l.beforeMarkers())
			more, progress = append(more, l), progress || t.reached > before
		}
	}
	if !progress {
		return nil, failure
	}
	return more, failure
}

// skipEmptyTails finds the partitions whose unread offsets hold no record at all: only markers, aborted records
// and what compaction has removed. A consumer that commits after each record never commits past those.
func (p *peeks) skipEmptyTails(ctx context.Context, from peeker, behind []*Lag) {
	const batchBytes = 32 << 10
	known := p.tallies
	p.tallies = map[spot]*tally{}
	for _, l := range behind {
		at := spot{l.TopicPartition, l.Next()}
		p.tallies[at] = cmp.Or(known[at], &tally{reached: at.offset})
	}
	for open := slices.Clone(behind); len(open) > 0 && ctx.Err() == nil; {
		// Groups that stand at different offsets of one partition take turns.
		round, taken := map[*Lag]*tally{}, map[kafka.TopicPartition]bool{}
		open = slices.DeleteFunc(open, func(l *Lag) bool {
			t := p.tallies[spot{l.TopicPartition, l.Next()}]
			if t.records == 0 && !taken[l.TopicPartition] {
				round[l], taken[l.TopicPartition] = t, true
			}
			return t.records > 0 || round[l] != nil
		})
		more, _ := from.advance(ctx, round, batchBytes)
		open = append(open, more...)
	}
	for _, l := range behind {
		if t := p.tallies[spot{l.TopicPartition, l.Next()}]; t.records == 0 && t.reached >= l.beforeMarkers() {
			l.Skipped = l.beforeMarkers() - l.Next()
		}
	}
}

// recount reads what a group has yet to read, so that offsets without a record do not count as its backlog.
// It stops as soon as it is clear whether the backlog is above limit.
func (p peeker) recount(ctx context.Context, g *Group, limit int64) error {
	const batchBytes, patience = 1 << 20, 15 * time.Second
	// Nobody sets a larger limit so finely that markers decide it, and reading so many records would load the brokers.
	const mostRecords = 100_000
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	tallies := map[*Lag]*tally{}
	var certain int64
	for i, l := range g.Partitions {
		certain += l.Deleted()
		if l.Unread() > 0 {
			tallies[&g.Partitions[i]] = &tally{reached: l.Next()}
		}
	}
	var failure error
	for found := int64(0); len(tallies) > 0 && g.Backlog() > limit && certain+found <= limit && found < mostRecords; {
		for _, t := range tallies {
			found -= t.records
		}
		more, err := p.advance(ctx, tallies, batchBytes)
		for l, t := range tallies {
			found, l.Skipped = found+t.records, t.reached-l.Next()-t.records
		}
		maps.DeleteFunc(tallies, func(l *Lag, _ *tally) bool { return !slices.Contains(more, l) })
		failure = cmp.Or(failure, err)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ctx.Err()
	}
	return failure
}
