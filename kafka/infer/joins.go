package infer

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"batchscope/kafka/traffic/event"
)

// fewest is how many matching records an arrow needs, unless it leads to retries or dead letters.
const fewest = 3

// match is a record of the target, with a record of the source that has the same id. That is the latest one that is
// not after it, or else the first.
type match struct {
	from, to *record
	hash     uint64
	// previous is the target's last record with this id before to, or nil.
	previous *record
}

func (m match) delay() int64   { return m.to.at - m.from.at }
func (m match) isFirst() bool  { return m.previous == nil }
func (m match) inverted() bool { return m.delay() < 0 }

// join is a column of a source and a column of a target that have values in common.
type join struct {
	from, to *column
	common   int
	matches  []match
	// firsts has the matches of the target's first record with each id.
	firsts []match
	doubt  event.Doubt
}

// strength says how much it means that two columns have the same values.
type strength int

const (
	meaningless strength = iota
	weak
	strong
)

func (j *join) strength() strength {
	from, to := j.from, j.to
	alike := slices.ContainsFunc(from.things, func(a string) bool {
		return slices.ContainsFunc(to.things, func(b string) bool { return areAlike(a, b) })
	})
	counts := from.isCounter() || to.isCounter()
	// errand-7 is not order-7, even in a field called order.
	differ := !alike && len(from.things) > 0 && len(to.things) > 0 ||
		from.prefix != "" && to.prefix != "" && !areAlike(from.prefix, to.prefix)
	switch {
	case !from.isID() && !to.isID(), counts && differ:
		return meaningless
	case from.isShared() || to.isShared():
		return weak
	case !counts, alike && (from.isTraded || to.isTraded):
		return strong
	case from.isAboutTopic(to.topic) && to.isID(), to.isAboutTopic(from.topic) && from.isID():
		// The field order_id refers to the field id of the topic orders.
		return strong
	}
	return weak
}

// areAlike allows for a short form, such as pay for payment.
func areAlike(a, b string) bool {
	return a == b || min(len(a), len(b)) >= 3 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// findJoins lists the most promising joins of each other topic with the target.
func (a *analysis) findJoins(target *topic) map[*topic][]*join {
	const mostJoins = 8
	joins := map[*topic][]*join{}
	common := make([]int, len(a.columns))
	for _, to := range target.columns {
		if !to.identifies {
			continue
		}
		clear(common)
		for hash := range to.records {
			for _, index := range a.holders[hash] {
				common[index]++
			}
		}
		for index, from := range a.columns {
			if j := (join{from: from, to: to, common: common[index]}); j.common > 0 && from.topic != target &&
				j.strength() != meaningless {
				joins[from.topic] = append(joins[from.topic], new(j))
			}
		}
	}
	for source, found := range joins {
		slices.SortStableFunc(found, func(a, b *join) int {
			return cmp.Or(cmp.Compare(b.strength(), a.strength()), cmp.Compare(b.common, a.common))
		})
		joins[source] = slices.DeleteFunc(found[:min(len(found), mostJoins)], func(j *join) bool { return !j.weigh() })
	}
	return joins
}

func (j *join) findMatches() {
	source, target := j.from.topic.records, j.to.topic.records
	for i, to := range target {
		for _, v := range to.values {
			if j.to.topic.columns[v.column] != j.to {
				continue
			}
			held := j.from.records[v.hash]
			if v.prefix != 0 {
				held = keep(held, func(k int32) bool { return source[k].holds(v) })
			}
			if len(held) == 0 {
				continue
			}
			after := sort.Search(len(held), func(k int) bool { return source[held[k]].at > to.at })
			m := match{from: source[held[max(after-1, 0)]], to: to, hash: v.hash}
			own := j.to.records[v.hash]
			if k, _ := slices.BinarySearch(own, int32(i)); k > 0 {
				m.previous = target[own[k-1]]
			}
			j.matches = append(j.matches, m)
			break
		}
	}
	// Where ids repeat, a source can seem to be later because its first record with an id is before the sample.
	if j.from.size > len(j.from.records) {
		slowest := measure(j.matches, match.delay).quantile(0.95)
		j.matches = slices.DeleteFunc(j.matches, func(m match) bool {
			return slowest > 0 && m.inverted() && !j.from.topic.covers(m.to.at-slowest, m.to.at)
		})
	}
	j.firsts = keep(j.matches, match.isFirst)
}

// weigh finds the matches, and reports false if they are a coincidence.
func (j *join) weigh() bool {
	j.findMatches()
	isWeak := j.strength() == weak || j.countsApart()
	confirmed := !isWeak || j.isConfirmed()
	if j.to.topic.holdsFailures() || j.from.topic.holdsFailures() {
		// Failures are too rare to be seen in step with anything.
		return confirmed
	}
	const manyEntities = 8
	inStep := j.keepsOrder() || j.isPrompt() || j.isSteady()
	everyOne := j.takesEveryRecord()
	switch {
	case !isWeak && len(j.firsts) < fewest:
		j.doubt = event.DoubtTooFew
	case !isWeak && !inStep && !everyOne:
		j.doubt = event.DoubtNotInStep
	case !isWeak, confirmed && (inStep || everyOne && len(j.firsts) >= manyEntities):
	case !inStep || !everyOne || j.to.isOwn():
		return false
	default:
		j.doubt = event.DoubtWeakIDs
	}
	return true
}

// isConfirmed reports whether the matching records mostly have a second rare value in common.
func (j *join) isConfirmed() bool {
	return share(thin(j.firsts, 100), func(m match) bool {
		isCopy := j.to.topic.holdsFailures() && len(m.from.values) > 2 && m.copied() == len(m.from.values)
		return isCopy || slices.ContainsFunc(m.from.values, func(v value) bool {
			return v.hash != m.hash && j.from.topic.isRare(v) && m.to.holds(v)
		})
	}) >= 0.6
}

// countsApart knows two topics of one kind, such as the orders of two regions, that each number their own records.
// They have the same fields with varying values, and none of those values agree.
func (j *join) countsApart() bool {
	source, target := j.from.topic, j.to.topic
	sameFields := share(source.columns, func(c *column) bool {
		_, has := target.byPlace[c.place]
		return has
	}) == 1 && len(source.columns) == len(target.columns)
	varied := slices.ContainsFunc(source.columns, func(c *column) bool {
		isVaried := len(c.records) > 1 && 10*len(c.records) > len(source.records)
		return isVaried && (!c.isID() || c.isShared()) && 2*j.from.agreement(c) < len(c.records)
	})
	return j.from.isCounter() && sameFields && varied && !j.isConfirmed()
}
