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
	// growing means that there are records beyond Stable.
	growing bool
}

// stretch is a range of offsets of which every record has been read.
type stretch struct {
	reader.Range
	// times are those of its records, if filled is set.
	times  period
	filled bool
	// thinned means that compaction or damage has removed records before times.from.
	thinned bool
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
	// Transactions leave gaps too, for their markers and for aborted records.
	if gap := r.offset > s.Until && !r.transactional; gap || !s.filled {
		s.times, s.filled, s.thinned = period{r.at, r.at}, true, gap
	}
	s.times.until, s.Until = max(s.times.until, r.at), r.offset+1
}

// periods lists the times of which every record has been read. span has the times of the whole topic's sample.
func (log *partitionLog) periods(span period) (periods []period) {
	if log.Err != nil {
		return nil
	}
	whole := always
	if log.Start > 0 {
		whole.from = span.from
	}
	if log.growing || log.End > log.Stable {
		whole.until = span.until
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
		if isOpen && (s.From > reached || s.thinned) {
			periods, isOpen = append(periods, open), false
		}
		if s.filled && !isOpen {
			open, isOpen = s.times, true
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
	one.covered = nil
	if len(one.logs) > 0 {
		one.covered = []period{always}
	}
	for _, log := range one.logs {
		one.covered = intersect(one.covered, log.periods(span))
	}
}

func described(sources []*source) (topics []kafka.Topic) {
	for _, one := range sources {
		topics = append(topics, one.described)
	}
	return topics
}
