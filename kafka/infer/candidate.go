package infer

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// candidate is a topic that shares ids with a target, and so may feed it.
type candidate struct {
	source, target *topic
	// joins has the best first.
	joins []*join
	// matches has those of all joins, by the target's record. firsts leaves out the repeats of an id.
	matches map[*record]match
	firsts  []match
	// inverted and tied are the shares of firsts in which the target is earlier, and in which the times are equal.
	inverted, tied float64
	// quickest and slowest are the ends of the usual delays.
	quickest, slowest int64
	producers         producers
	// readers are those of the source that can have written the target's records.
	readers []consumer
	// doubt keeps the candidate from getting an arrow. It still stands in the way of the other candidates.
	doubt event.Doubt
}

// producers says who has written the records of two topics.
type producers int

const (
	unknownProducers producers = iota
	sameProducer
	differentProducers
)

func compareProducers(a, b *record) producers {
	switch {
	case a.producer < 0 && b.producer < 0:
		return unknownProducers
	case a.producer == b.producer:
		return sameProducer
	}
	return differentProducers
}

func (a *analysis) newCandidate(joins []*join) *candidate {
	slices.SortStableFunc(joins, func(a, b *join) int { return oneIf(a.doubt != "") - oneIf(b.doubt != "") })
	first := joins[0]
	c := &candidate{source: first.from.topic, target: first.to.topic, doubt: first.doubt, matches: map[*record]match{}}
	c.joins = keep(joins, func(j *join) bool { return j == first || j.strength() == strong })
	for _, j := range slices.Backward(c.joins) {
		for _, m := range j.matches {
			// Of several records with one order's id, the one that failed is the one that was copied.
			if other, found := c.matches[m.to]; !found || !c.target.holdsFailures() || m.copied() >= other.copied() {
				c.matches[m.to] = m
			}
		}
	}
	for _, r := range c.target.records {
		if m, found := c.matches[r]; found && m.isFirst() {
			c.firsts = append(c.firsts, m)
		}
	}
	c.inverted = share(c.firsts, match.inverted)
	c.tied = share(c.firsts, func(m match) bool { return m.delay() == 0 })
	delays := measure(c.firsts, match.delay)
	c.quickest, c.slowest = delays.quantile(0.05), delays.quantile(0.95)
	for _, kind := range []producers{differentProducers, sameProducer} {
		if share(c.firsts, func(m match) bool { return compareProducers(m.from, m.to) == kind }) > 0.1 {
			c.producers = kind
		}
	}
	c.readers = keep(c.source.readers, func(reader consumer) bool { return c.mayComeFrom(reader, a.takenAt) })
	return c
}

// mayComeFrom is false for a reader that is stopped or far behind, while the target already has the records. Only one
// that is running gets time to commit them.
func (c *candidate) mayComeFrom(reader consumer, now int64) bool {
	// Kafka Streams commits every 30 seconds, and most other clients every 5.
	const commitWithin = 45_000
	settled := keep(c.firsts, func(m match) bool { return reader.stopped || m.to.at < now-commitWithin })
	return len(settled) < fewest || share(settled, func(m match) bool {
		commit, known := reader.commits[m.from.partition]
		return known && commit <= m.from.offset
	}) < 0.5
}

func (c *candidate) has(r *record) bool {
	_, found := c.matches[r]
	return found
}

// wouldHave reports whether the sample would hold the source's record with the id of another candidate's match, if
// there were one.
func (c *candidate) wouldHave(m match) bool {
	return c.source.covers(min(m.from.at, m.to.at-c.slowest), max(m.to.at, m.to.at-c.quickest))
}

func (c *candidate) isMereCounter() bool {
	return c.doubt == event.DoubtWeakIDs && c.joins[0].strength() == weak
}

// comesLater reports whether the source has the ids only after the target.
func (c *candidate) comesLater() bool { return c.inverted >= 0.9 }

// isMixed reports whether each topic is the first to have some of the ids.
func (c *candidate) isMixed() bool { return c.inverted > 0.02 }

func (c *candidate) isTied() bool { return c.tied >= 0.5 }

// orphans are the target's records that have no match, although the sample covers the source at their time.
func (c *candidate) orphans() []*record {
	delay := measure(c.firsts, match.delay).median()
	return keep(c.target.records, func(r *record) bool {
		return !c.has(r) && c.source.covers(r.at-2*delay, r.at)
	})
}

// link describes the candidate by some of its matches.
func (c *candidate) link(matches []match, why event.Doubt) event.TopicLink {
	return event.TopicLink{
		From: c.source.name, To: c.target.name, By: c.joins[0].to.name, Why: why,
		Matched: len(matches), Of: max(len(matches), len(c.firsts)+len(c.orphans())),
		DelayMillis: measure(matches, match.delay).median(),
	}
}
