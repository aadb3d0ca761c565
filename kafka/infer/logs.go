package infer

import (
	"cmp"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/reader"
)

// partitionLog is what has been read of one partition.
type partitionLog struct {
	kafka.TopicPartition
	kafka.Bounds
	stretches []*stretch
	// grewAfter, if it is not 0, is a time after which the log has grown beyond these bounds.
	grewAfter int64
}

// stretch is a range of offsets of which every record has been read.
type stretch struct {
	reader.Range
	// times are those of its records, if filled is set.
	times  period
	filled bool
	// afterGap is the time of the first record after the last offset that has none, if hasGap is set.
	afterGap int64
	hasGap   bool
}

func (log *partitionLog) size() int64 { return log.Stable - log.Start }

// unread narrows a range to the log, and to its last part that has not been read.
func (log *partitionLog) unread(r reader.Range) reader.Range {
	r.From, r.Until = max(r.From, log.Start), min(r.Until, log.Stable)
	for _, s := range slices.Backward(log.stretches) {
		switch {
		case s.From >= s.Until || s.Until <= r.From || s.From >= r.Until:
		case s.Until >= r.Until:
			r.Until = s.From
		default:
			r.From = s.Until
		}
	}
	return r
}

func (log *partitionLog) begin(offset int64) *stretch {
	s := &stretch{Range: reader.Range{From: offset, Until: offset}}
	log.stretches = append(log.stretches, s)
	slices.SortStableFunc(log.stretches, func(a, b *stretch) int { return cmp.Compare(a.From, b.From) })
	return s
}

func (s *stretch) add(r *record) {
	if !s.filled {
		s.times, s.filled = period{r.at, r.at}, true
	}
	if r.offset > s.Until {
		s.afterGap, s.hasGap = r.at, true
	}
	s.times.until, s.Until = max(s.times.until, r.at), r.offset+1
}

// periods lists the times of which every record has been read. span has the times of the whole topic's sample.
// Gaps in the offsets are records that compaction has removed, unless transactions have left them.
func (log *partitionLog) periods(span period, hasTransactions bool) (periods []period) {
	if log.Err != nil {
		return nil
	}
	whole := always
	if log.Start > 0 {
		whole.from = span.from
	}
	if log.End > log.Stable {
		whole.until = span.until
	} else if log.grewAfter != 0 {
		whole.until = max(span.until, log.grewAfter)
	}
	if log.size() == 0 {
		return []period{whole}
	}
	// open is the period of the unbroken run of stretches that ends at the offset reached.
	open, reached := period{whole.from, whole.from}, log.Start
	isOpen := true
	for _, s := range log.stretches {
		if s.From == s.Until {
			continue
		}
		times, isThinned := s.times, s.hasGap && !hasTransactions
		if isThinned {
			times.from = s.afterGap
		}
		if isOpen && (s.From > reached || isThinned) {
			periods, isOpen = append(periods, open), false
		}
		if s.filled && !isOpen {
			open, isOpen = times, true
		} else if s.filled {
			open.until = max(open.until, s.times.until)
		}
		reached = s.Until
	}
	if isOpen && reached == log.Stable {
		open.until = whole.until
	}
	if isOpen {
		periods = append(periods, open)
	}
	return periods
}

// findCoverage works out the times that are covered in every partition.
func (one *source) findCoverage() {
	// A topic whose records have all been deleted covers no time.
	span := period{always.until, always.from}
	for _, r := range one.records {
		span = period{min(span.from, r.at), max(span.until, r.at)}
	}
	hasTransactions := slices.ContainsFunc(one.records, func(r *record) bool { return r.transactional })
	one.covered = nil
	if len(one.logs) > 0 {
		one.covered = []period{always}
	}
	for _, log := range one.logs {
		one.covered = intersect(one.covered, log.periods(span, hasTransactions))
	}
}

func described(sources []*source) (topics []kafka.Topic) {
	for _, one := range sources {
		topics = append(topics, one.described)
	}
	return topics
}
