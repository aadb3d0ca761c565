package infer

import "slices"

// mayHideParent reports whether the true parent of some records may be a topic that is no candidate, only because it
// was not sampled at the right time, or because its matches were taken for a coincidence.
func (a *analysis) mayHideParent(c *candidate, matches []match) bool {
	return slices.ContainsFunc(a.topics, func(t *topic) bool {
		isUnread := a.knowsReaders && len(t.readers) == 0
		if t == c.source || t == c.target || t.holdsFailures() || isUnread {
			return false
		}
		other := a.candidate(t, c.target)
		if other != nil && (len(other.firsts) >= fewest || c.target.holdsFailures()) {
			// A contest has judged this topic record by record.
			first := matches[0]
			return c.target.holdsFailures() && !other.comesLater() && !other.has(first.to) && !other.wouldHave(first)
		}
		alike := t.columnsLike(c.joins[0])
		switch {
		case len(alike) == 0:
			// The ids may be in the part of a large record that was not searched.
			cut := count(matches, func(m match) bool { return t.isCutBetween(m.from.at, m.to.at) })
			return cut >= min(len(matches), fewest)
		case other == nil && slices.ContainsFunc(alike, func(like *column) bool { return like.hadFirst(matches) }):
			return true
		case slices.ContainsFunc(alike, (*column).isOwn) && !t.covers(always.from, matches[0].to.at) && !a.knowsHome(c):
			// The orders themselves must have had these ids, at a time before the sample.
			return true
		case a.candidate(t, c.source) != nil, slices.ContainsFunc(alike, func(c *column) bool { return c.isTraded }):
			covered := count(matches, func(m match) bool { return t.covers(m.from.at, m.to.at) })
			return covered < min(len(matches), fewest)
		}
		// A busy topic cannot be read for all the time between two records, and need not be if it is a stranger.
		return !slices.ContainsFunc(matches, func(m match) bool { return t.covers(m.to.at, m.to.at) }) ||
			!slices.ContainsFunc(matches, func(m match) bool { return t.covers(m.from.at, m.from.at) })
	})
}

// knowsHome reports whether a topic that is named after the candidate's ids has them, for its target or its source.
func (a *analysis) knowsHome(c *candidate) bool {
	related := slices.Concat(a.candidates[c.target], a.candidates[c.source])
	return slices.ContainsFunc(related, func(other *candidate) bool {
		alike := other.source.columnsLike(c.joins[0])
		return !other.source.holdsFailures() && slices.ContainsFunc(alike, (*column).isOwn)
	})
}

// columnsLike lists the columns that have the same kind of ids as a join.
func (t *topic) columnsLike(j *join) []*column {
	things := keep(j.from.things, func(thing string) bool { return slices.Contains(j.to.things, thing) })
	if len(things) == 0 {
		things = slices.Concat(j.from.things, j.to.things)
	}
	return keep(t.columns, func(c *column) bool {
		if len(things) == 0 {
			return c.isID() && len(c.things) == 0 && c.name == j.to.name && c.isCounter() == j.to.isCounter()
		}
		return c.isID() &&
			slices.ContainsFunc(c.things, func(thing string) bool { return slices.Contains(things, thing) })
	})
}

// hadFirst reports whether the column mostly has the ids of the matches before their target does.
func (c *column) hadFirst(matches []match) bool {
	return share(matches, func(m match) bool {
		held := c.records[m.hash]
		return len(held) > 0 && c.topic.records[held[0]].at <= m.to.at
	}) >= 0.5
}
