package infer

import (
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
)

// originsOf finds the topic that a failed record was first read from: the one that its headers name, or else the one
// whose record it is a copy of.
func (a *analysis) originsOf(target *topic, r *record, ordinary []trace) []trace {
	if r.origin != "" && r.origin != target.name {
		return a.namedOrigin(target, r)
	}
	origins := best(ordinary, trace.copied)
	origins = best(origins, func(t trace) int { return t.copied() - len(t.from.values) })
	origins = best(origins, func(t trace) int { return oneIf(stemOf(t.source.name) == stemOf(target.name)) })
	origins = best(origins, func(t trace) int { return oneIf(!t.inverted()) })
	origins = best(origins, func(t trace) int { return oneIf(len(t.source.readers) > 0) })
	for i, t := range origins {
		isNamed := stemOf(t.source.name) == stemOf(target.name)
		switch {
		case t.inverted() || t.delay() == 0 && !isNamed:
			origins[i].doubt = event.DoubtOrder
		case a.isUnread(a.candidate(t.source, target)):
			origins[i].doubt = event.DoubtNoReader
		case !t.isCopy() && (!isNamed || len(ordinary) > 1), a.isNamedAfterAnother(target, t.source):
			origins[i].doubt = event.DoubtRival
		case a.mayHideParent(a.candidate(t.source, target), []match{t.match}):
			origins[i].doubt = event.DoubtUncovered
		}
	}
	return origins
}

// copied counts the values of the source's record that the failed one has too.
func (m match) copied() int { return count(m.from.values, m.to.holds) }

// namedOrigin finds the topic that a failed record's headers name. In a mirrored topic such as dc1.orders.dlq, they
// name a topic of another cluster. So the header alone counts only if the target's name begins with that topic's.
func (a *analysis) namedOrigin(target *topic, r *record) []trace {
	isNamesake := func(t *topic) bool { return strings.HasPrefix(target.name, t.name) }
	named := keep(a.topics, func(t *topic) bool {
		return t.name == r.origin || t != target && strings.HasSuffix(t.name, "."+r.origin) && isNamesake(t)
	})
	if len(named) == 0 {
		return nil
	}
	origin := trace{source: best(named, func(t *topic) int { return len(t.name) })[0], match: match{to: r}}
	isFound := false
	if c := a.candidate(origin.source, target); c != nil && c.has(r) {
		origin.from, origin.hash = c.matches[r].from, c.matches[r].hash
		// The counters of two clusters reach the same numbers.
		isFound = origin.isCopy() || !c.joins[0].from.isCounter()
	}
	if !isFound && !isNamesake(origin.source) {
		origin.doubt = event.DoubtTooFew
	}
	return []trace{origin}
}

// isCopy reports whether the failed record has the whole value of the source's. It may have a key of its own.
func (t trace) isCopy() bool {
	return t.copied() > 1 && !slices.ContainsFunc(t.from.values, func(v value) bool {
		return strings.HasPrefix(t.source.columns[v.column].name, "value") && !t.to.holds(v)
	})
}
