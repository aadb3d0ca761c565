package infer

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// These tests tell a topic that is fed by another from one that only refers to its records. Any of them is enough.

// keepsOrder reports whether the target has the records in about the order of the source's partitions. A consumer
// keeps that order however far it lags. Records that only refer to earlier ones, as orders do to customers, do not.
func (j *join) keepsOrder() bool {
	some := thin(j.firsts, 120)
	var kept, broken, variance float64
	for i, a := range some {
		peers := 0.0
		for _, b := range some[:i] {
			if a.from.partition != b.from.partition {
				continue
			}
			peers++
			order := cmp.Compare(a.to.at, b.to.at)
			if a.to.partition == b.to.partition {
				order = cmp.Compare(a.to.offset, b.to.offset)
			}
			kept += float64(oneIf(order != 0 && order > 0 == (a.from.offset > b.from.offset)))
			broken += float64(oneIf(order != 0 && order > 0 != (a.from.offset > b.from.offset)))
		}
		// These add up to the variance of Kendall's S for a random order.
		variance += peers * (peers + 2) / 3
	}
	return kept >= 6*broken && kept-broken > 3.5*math.Sqrt(variance)
}

// isPrompt reports whether the target's records follow from the very latest of the source's.
func (j *join) isPrompt() bool {
	return len(j.firsts) >= fewest && share(j.firsts, func(m match) bool {
		since := j.from.topic.countUntil(m.to.at) - j.from.topic.countUntil(m.from.at)
		return 10*(max(since, -since)+1) <= j.from.topic.countUntil(m.to.at)
	}) >= 0.8
}

// isSteady reports whether the delays differ far less than the times of the records do.
func (j *join) isSteady() bool {
	if len(j.firsts) < fewest {
		return false
	}
	times := measure(j.firsts, func(m match) int64 { return m.from.at })
	delays := measure(j.firsts, match.delay)
	// The fewer records there are, the more easily they agree by chance.
	ratio := int64(max(6, 100/(len(times)*len(times)/3)))
	return ratio*(delays.quantile(0.9)-delays.quantile(0.1)+1) <= times.quantile(0.9)-times.quantile(0.1)
}

// takesEveryRecord reports whether the target has nearly all of the source's ids from the time in which they match.
func (j *join) takesEveryRecord() bool {
	times := measure(j.firsts, func(m match) int64 { return m.from.at })
	if len(times) < fewest {
		return false
	}
	first, last, offered := slices.Min(times), slices.Max(times), 0
	for _, held := range j.from.records {
		at := j.from.topic.records[held[0]].at
		offered += oneIf(first <= at && at <= last)
	}
	return 10*len(times) >= 7*offered
}

// countUntil counts the records up to and including a time.
func (t *topic) countUntil(at int64) int {
	return sort.Search(len(t.records), func(i int) bool { return t.records[i].at > at })
}
