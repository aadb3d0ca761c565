package infer

import (
	"slices"

	"batchscope/kafka/format/deadletter"
)

// rivalry is two candidates that have matches with the same records of a target. The question is whether those
// records passed through middle, as in orders → payments → shipments, or whether middle is only a sibling.
type rivalry struct {
	*contest
	// upper has the records before middle does, if isOrdered is set.
	upper, middle *candidate
	isOrdered     bool
	// paths are in the order of upper's log.
	paths []path
}

// path is one id's records in the three topics.
type path struct{ upper, middle, target *record }

func (p path) firstHop() int64  { return p.middle.at - p.upper.at }
func (p path) secondHop() int64 { return p.target.at - p.middle.at }
func (p path) whole() int64     { return p.target.at - p.upper.at }

type outcome int

const (
	unclear outcome = iota
	// passedThrough means that the records came through middle, or through a topic that middle feeds.
	passedThrough
	// bypassed means that middle is not on their way.
	bypassed
	// cameFromMiddleAlone means that upper is not.
	cameFromMiddleAlone
	// combined means that the target is a join of the two.
	combined
)

// newRivalry returns nil if the candidates have no records in common.
func (c *contest) newRivalry(a, b *candidate) *rivalry {
	var paths []path
	for _, m := range a.firsts {
		if other, has := b.matches[m.to]; has {
			paths = append(paths, path{m.from, other.from, m.to})
		}
	}
	if len(paths) == 0 {
		return nil
	}
	forward := share(paths, func(p path) bool { return p.firstHop() > 0 })
	backward := share(paths, func(p path) bool { return p.firstHop() < 0 })
	tied := forward+backward < 0.5
	if !tied && backward > forward || tied && c.feeds(b.source, a.source) {
		a, b, backward = b, a, forward
		for i, p := range paths {
			paths[i].upper, paths[i].middle = p.middle, p.upper
		}
	}
	slices.SortFunc(paths, func(p, q path) int { return inLogOrder(p.upper, q.upper) })
	isOrdered := !tied && backward <= 0.02 || c.feeds(a.source, b.source)
	return &rivalry{contest: c, upper: a, middle: b, isOrdered: isOrdered, paths: paths}
}

// outcome weighs the evidence, of which the strongest comes first.
func (r *rivalry) outcome() outcome {
	// Counters that run in step with the ids stand in the way only where a real step would.
	switch weakUpper, weakMiddle := r.upper.isMereCounter(), r.middle.isMereCounter(); {
	case weakUpper && !weakMiddle:
		return cameFromMiddleAlone
	case weakMiddle && !weakUpper && !r.isOrdered:
		return bypassed
	}
	fromMiddle := r.inherits(r.middle, true)
	if !r.isOrdered {
		return r.outcomeWithoutOrder(fromMiddle)
	}
	through := fromMiddle || r.waitsForMiddle() || r.isDelayedByRetry()
	switch {
	case through:
		return passedThrough
	case r.isUnread(r.middle) && !r.isUnread(r.upper):
		return bypassed
	case r.middle.source.holdsFailures() && !r.upper.source.holdsFailures():
		// A failure is a copy of upper's record, so that only the delay can show a way through it.
		return unclear
	case r.isUnread(r.upper) && !r.isUnread(r.middle):
		return passedThrough
	}
	direct := r.hasDirectRecords()
	through = r.upperHasNoOtherReader(direct) || !direct && (r.sharesFailures() || r.followsDelays())
	through = through || r.isReadByWriter(r.middle) && !r.isReadByWriter(r.upper)
	past := r.inherits(r.upper, false) || r.ignoresDelays() || r.overtakesMiddle() ||
		direct && 2*len(r.paths) > len(r.upper.firsts)
	switch {
	case r.upper.source.holdsFailures() && r.feeds(r.upper.source, r.middle.source):
		// The same question is asked about the topic that the retries came from, with many more records.
		return passedThrough
	case through && !past:
		return passedThrough
	case past && !through:
		return bypassed
	}
	return unclear
}

// outcomeWithoutOrder is for two topics of which neither comes before the other.
func (r *rivalry) outcomeWithoutOrder(fromMiddle bool) outcome {
	fromUpper := r.inherits(r.upper, true)
	if !fromUpper && !fromMiddle {
		fromUpper, fromMiddle = !r.isUnread(r.upper), !r.isUnread(r.middle)
		if fromUpper == fromMiddle {
			fromUpper, fromMiddle = r.inherits(r.upper, false), r.inherits(r.middle, false)
		}
	} else if fromUpper && fromMiddle && !r.isUnread(r.upper) && !r.isUnread(r.middle) && r.areStrangers() {
		return combined
	}
	switch {
	case fromUpper && !fromMiddle && r.inherits(r.upper, false) || r.isUnread(r.middle) && !fromMiddle:
		return bypassed
	case fromMiddle && !fromUpper && r.inherits(r.middle, false) || r.isUnread(r.upper) && !fromUpper:
		return cameFromMiddleAlone
	}
	return unclear
}

// areStrangers reports whether the order of the two is mixed by far more than clocks differ.
func (r *rivalry) areStrangers() bool {
	const clocksWithin = 250
	return measure(r.paths, path.firstHop).quantile(0.1) < -clocksWithin
}

// inherits reports whether the target's records hold rare values, or only ids, that one of the two candidates has
// and the other lacks. A shipment with a payment's id cannot have been made from the order alone.
func (r *rivalry) inherits(from *candidate, onlyIDs bool) bool {
	some := thin(r.paths, 100)
	heirs := count(some, func(p path) bool {
		giver, other := p.middle, p.upper
		if from == r.upper {
			giver, other = other, giver
		}
		return !other.partial && slices.ContainsFunc(giver.values, func(v value) bool {
			c := from.source.columns[v.column]
			if onlyIDs && (!c.identifies || !c.isID() || c.isShared()) {
				return false
			}
			return p.target.holds(v) && !other.holds(v) && from.source.isRare(v)
		})
	})
	return heirs >= min(fewest, len(some)) && 10*heirs >= 6*len(some)
}

// hasDirectRecords reports whether some records of upper reached the target while no later candidate had them.
func (r *rivalry) hasDirectRecords() bool {
	missing := keep(r.upper.firsts, func(m match) bool { return !r.middle.has(m.to) && r.middle.wouldHave(m) })
	hasNoStep := func(m match, skipFailures bool) bool {
		return !slices.ContainsFunc(r.running, func(other *candidate) bool {
			if other == r.upper || skipFailures && other.source.holdsFailures() {
				return false
			}
			if between, has := other.matches[m.to]; has {
				return between.from.at >= m.from.at
			}
			return !other.wouldHave(m)
		})
	}
	// A record that has become a dead letter which nobody reads is certain never to have reached middle.
	dead := count(missing, func(m match) bool {
		return hasNoStep(m, true) && slices.ContainsFunc(r.candidates[r.target], func(letters *candidate) bool {
			return letters.source.role == deadletter.DeadLetters && letters.has(m.to) && len(letters.readers) == 0
		})
	})
	alone := count(missing, func(m match) bool { return hasNoStep(m, false) })
	return dead >= 2 || alone >= max(fewest, len(r.upper.firsts)/25)
}

// upperHasNoOtherReader reports whether upper's only reader is the program that writes middle, while another program
// writes the target.
func (r *rivalry) upperHasNoOtherReader(direct bool) bool {
	if len(r.upper.readers) != 1 || r.middle.producers == sameProducer {
		return false
	}
	return !direct && r.feeds(r.upper.source, r.middle.source) &&
		slices.ContainsFunc(r.middle.readers, func(c consumer) bool { return c.name != r.upper.readers[0].name })
}

// isReadByWriter reports whether the target's producer, and not the candidate's, writes the candidate's dead letters
// or retries. So it belongs to a service that reads the candidate.
func (r *rivalry) isReadByWriter(c *candidate) bool {
	return c.producers == differentProducers && slices.ContainsFunc(r.topics, func(t *topic) bool {
		return t.holdsFailures() && len(t.records) > 0 && !slices.ContainsFunc(t.records, func(failed *record) bool {
			return !r.target.producers[failed.producer]
		}) && r.feeds(c.source, t)
	})
}

// sharesFailures reports whether the records that failed on their way to middle are missing from the target too.
func (r *rivalry) sharesFailures() bool {
	first := r.candidate(r.upper.source, r.middle.source)
	if first == nil || r.middle.isMixed() || !r.feeds(r.upper.source, r.middle.source) {
		return false
	}
	inMiddle, inTarget := first.sources(), r.upper.sources()
	times := measure(r.paths, func(p path) int64 { return p.upper.at })
	earliest, latest := slices.Min(times), times.quantile(0.9)
	failed := map[*record]bool{}
	for _, t := range r.topics {
		if letters := r.candidate(r.upper.source, t); t.holdsFailures() && letters != nil {
			for _, m := range letters.firsts {
				if !inMiddle[m.from] && earliest < m.from.at && m.from.at < latest && !m.inverted() {
					failed[m.from] = true
				}
			}
		}
	}
	for record := range failed {
		if inTarget[record] {
			return false
		}
	}
	// A target that takes only some of the records could have missed these by chance.
	offered := r.middle.source.countUntil(slices.Max(measure(r.paths, func(p path) int64 { return p.middle.at }))) -
		r.middle.source.countUntil(slices.Min(measure(r.paths, func(p path) int64 { return p.middle.at }))-1)
	return len(failed) >= 2 && 20*len(r.paths) >= 19*offered
}

// sources are the source's records that have a match.
func (c *candidate) sources() map[*record]bool {
	matched := map[*record]bool{}
	for _, m := range c.matches {
		matched[m.from] = true
	}
	return matched
}
