package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
)

// reply is what one fetch gave for one partition.
type reply struct {
	kafka.FetchPart
	leader  int32
	bounds  kafka.Bounds
	batches []*Batch
	// garbled says why not even one batch could be told from the bytes.
	garbled error
	// idle means that the whole reply held nothing, so lack of room is not why this partition gave nothing.
	idle bool
}

func fetchReplies(ctx context.Context, cluster *kafka.Cluster, ledger *ledger, fetch kafka.Fetch) []reply {
	all, err := cluster.Fetch(ctx, fetch)
	replies := make([]reply, len(fetch.Parts))
	fed := false
	for i, part := range fetch.Parts {
		fetched := all[part.TopicPartition]
		r := reply{FetchPart: part, leader: fetch.Leader, bounds: fetched.Bounds}
		var cut error
		r.batches, cut = split(part.TopicPartition, fetched.Data)
		switch {
		case err != nil:
			r.bounds.Err = err
		case len(r.batches) == 0 && !fed:
			// A broker sends the first batch of a reply whole, however large.
			r.garbled = cut
		case fetch.Committed:
			judgeByList(r.batches, fetched.Aborted)
		case r.bounds.Err == nil:
			r.bounds.Err = judge{cluster, ledger, fetch.Leader, part}.all(ctx, r.batches, r.bounds)
		}
		fed = fed || len(r.batches) > 0
		replies[i] = r
	}
	for i := range replies {
		replies[i].idle = !fed
	}
	return replies
}

// advance moves a cursor past a reply, and returns the chunk that it gave.
func (s *scanner) advance(c *cursor, r reply) (chunk, bool) {
	tp := r.TopicPartition
	batches := slices.DeleteFunc(r.batches, func(b *Batch) bool { return b.LastOffset() < c.from })
	got := chunk{TopicPartition: tp, span: span{c.from, c.from + 1}}
	switch {
	case r.bounds.Err != nil:
		s.fail(tp, r.bounds.Err)
		return chunk{}, false
	case r.garbled != nil:
		s.report(Notice{tp, Missed, fmt.Errorf("offset %d was not read: %w", c.from, r.garbled)})
	case len(batches) > 0:
		got.until = min(c.until, trustedEnd(batches, c.from))
		// A damaged batch comes back for each of its offsets, and is handed on the first time only.
		got.batches = slices.DeleteFunc(batches, func(b *Batch) bool {
			return b.BaseOffset >= got.until || !c.fed.IsZero() && b.BaseOffset < c.from
		})
	case r.idle && (c.until != forever || c.from < s.query.visibleEnd(r.bounds)):
		s.fail(tp, fmt.Errorf("the broker returns nothing at offset %d", c.from))
		return chunk{}, false
	default:
		s.recovered(tp, c)
		return chunk{}, false
	}
	s.recovered(tp, c)
	c.from, c.fed = got.until, time.Now()
	if c.from >= c.until {
		delete(s.cursors, tp)
	}
	return got, true
}

// trustedEnd is the offset after the last batch. A damaged last batch may lie about
// its length in offsets, so it is left to be fetched again with what follows it.
func trustedEnd(batches []*Batch, from int64) int64 {
	last := batches[len(batches)-1]
	if last.Intact() {
		return last.LastOffset() + 1
	}
	if last.BaseOffset > from {
		return last.BaseOffset
	}
	return from + 1
}

func (s *scanner) recovered(tp kafka.TopicPartition, c *cursor) {
	if c.failure != nil && c.failure.reported {
		s.report(Notice{TopicPartition: tp, Kind: Readable})
	}
	c.failure = nil
}

// fail rests a cursor until the next survey, or gives it up.
func (s *scanner) fail(tp kafka.TopicPartition, err error) {
	// A change of leader is over sooner than this, and is not worth a word.
	const reportAfter = time.Second
	c := s.cursors[tp]
	if c.failure == nil {
		c.failure = &failure{since: time.Now()}
	}
	f := c.failure
	f.resting, f.outOfRange = true, errors.Is(err, kerr.OffsetOutOfRange)
	lasting := !kafka.Passing(err) && !f.outOfRange
	giveUp := s.following == nil && (lasting || time.Since(f.since) > s.patience)
	if !f.reported && (giveUp || lasting || time.Since(f.since) > reportAfter) {
		f.reported = true
		s.report(Notice{tp, Unreadable, err})
	}
	if giveUp {
		delete(s.cursors, tp)
	}
}

func (s *scanner) applySurvey(result surveyResult) {
	for tp, from := range result.latecomers {
		s.cursors[tp], s.following.placed[tp] = &cursor{span: span{from, forever}}, true
		if s.following.first.Bounds[tp].Err != nil {
			s.report(Notice{TopicPartition: tp, Kind: Readable})
		}
	}
	s.relocate(result.Topics)
	for tp, c := range s.cursors {
		if c.failure == nil || !c.failure.resting {
			continue
		}
		if result.err != nil {
			s.fail(tp, result.err)
			continue
		}
		c.failure.resting = false
		if bounds, known := result.Bounds[tp]; known && bounds.Err == nil && c.failure.outOfRange {
			s.returnToLog(tp, c, bounds)
		}
	}
	if result.err == nil && s.surveyed != nil {
		s.surveyed(result.Survey)
	}
}

// relocate points the cursors at their partitions' leaders.
func (s *scanner) relocate(topics []kafka.Topic) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			c := s.cursors[topic.At(p.ID)]
			if c == nil {
				continue
			}
			if c.topicID != topic.ID && c.topicID != [16]byte{} {
				s.report(Notice{topic.At(p.ID), Missed, fmt.Errorf("the topic was deleted and made anew at offset %d; reading the new one", c.from)})
				c.from = 0
			}
			c.leader, c.topicID = p.Leader, topic.ID
		}
	}
}

// returnToLog moves a cursor that the log has left behind, or has shrunk away from.
func (s *scanner) returnToLog(tp kafka.TopicPartition, c *cursor, bounds kafka.Bounds) {
	switch {
	case c.from < bounds.Start:
		s.report(Notice{tp, Missed, fmt.Errorf("offsets %d to %d were deleted before they were read", c.from, min(bounds.Start, c.until)-1)})
		c.from = bounds.Start
	case c.from > bounds.End:
		s.report(Notice{tp, Missed, fmt.Errorf("the log was cut back from offset %d to %d", c.from, bounds.End)})
		c.from = bounds.End
		if c.until != forever {
			c.until = bounds.End
		}
	}
	if c.from >= c.until {
		s.recovered(tp, c)
		delete(s.cursors, tp)
	}
}
