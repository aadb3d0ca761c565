package infer

import (
	"cmp"
	"context"
	"slices"

	"batchscope/kafka/format/ids"
	"batchscope/kafka/traffic/event"
)

// analysis finds the parents of each topic, which it calls the target, in these steps:
//
//  1. columns.go finds the places in each topic whose values identify events.
//  2. joins.go matches records by those values, and drops the matches that are coincidences.
//  3. direction.go judges each topic that has matches by itself: its order in time, its producers and its readers.
//  4. contest.go decides between candidates that have the same records, by the evidence in rivals.go and timing.go.
//  5. hidden.go withholds an arrow if the sample may have missed the true parent.
//  6. writers.go withholds the arrows of a topic that has too few readers for them.
//
// failures.go, origins.go and cycles.go take the place of steps 3 and 4 for retries and dead letters.
type analysis struct {
	*sample
	// columns are those that identify events, and holders lists the indexes of those that have each value.
	columns []*column
	holders map[uint64][]int32
	// candidates are by their target.
	candidates map[*topic][]*candidate
	// badClocks has the topics whose timestamps seem to be too early.
	badClocks map[*topic]bool
	// verdicts are by their target. One that is still being made is empty.
	verdicts map[*topic][]event.TopicLink
}

// analyse returns the links that are certain, and those that are not. It gives up if ctx ends.
func analyse(ctx context.Context, s *sample) (links, undecided []event.TopicLink) {
	a := &analysis{
		sample: s, holders: map[uint64][]int32{}, candidates: map[*topic][]*candidate{},
		badClocks: map[*topic]bool{}, verdicts: map[*topic][]event.TopicLink{},
	}
	a.indexColumns()
	for _, target := range s.topics {
		if ctx.Err() == nil {
			a.findCandidates(target)
		}
	}
	var all []event.TopicLink
	for _, target := range s.topics {
		if ctx.Err() == nil {
			all = append(all, a.verdict(target)...)
			all = append(all, a.returnsTo(target)...)
		}
	}
	a.countWriters(all)
	slices.SortStableFunc(all, func(a, b event.TopicLink) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	// A pair of topics is undecided only once, and only if it has no arrow in either direction.
	listed := map[[2]string]bool{}
	for _, link := range slices.Concat(keep(all, isCertain), all) {
		pair := [2]string{min(link.From, link.To), max(link.From, link.To)}
		if !isCertain(link) && !listed[pair] {
			undecided = append(undecided, link)
		}
		listed[pair] = true
	}
	return append(links, keep(all, isCertain)...), undecided
}

func isCertain(link event.TopicLink) bool { return link.Why == "" }

func (a *analysis) indexColumns() {
	failed := map[uint64]bool{}
	for _, t := range a.topics {
		t.prepare()
		a.knowsReaders = a.knowsReaders || len(t.records) > 0 && len(t.readers) > 0
		for _, c := range t.columns {
			if t.holdsFailures() && c.isID() && !c.isShared() {
				for hash := range c.records {
					failed[hash] = true
				}
			}
		}
	}
	for _, t := range a.topics {
		for _, c := range t.columns {
			if c.judge(func(hash uint64) bool { return failed[hash] && !c.isShared() }); !c.identifies {
				continue
			}
			isHome := func(t *topic) bool { return len(t.records) > 0 && c.isAboutTopic(t) }
			c.isTraded = slices.ContainsFunc(c.things, ids.IsCommon) ||
				c.isID() && slices.ContainsFunc(a.topics, isHome)
			for hash := range c.records {
				a.holders[hash] = append(a.holders[hash], int32(len(a.columns)))
			}
			a.columns = append(a.columns, c)
		}
	}
}

func (a *analysis) findCandidates(target *topic) {
	joins := a.findJoins(target)
	for _, source := range a.topics {
		if len(joins[source]) > 0 {
			c := a.newCandidate(joins[source])
			a.candidates[target] = append(a.candidates[target], c)
			a.badClocks[source] = a.badClocks[source] || c.contradictsClocks()
		}
	}
}

// verdict lists a target's parents, and the topics that may be.
func (a *analysis) verdict(target *topic) []event.TopicLink {
	if _, begun := a.verdicts[target]; !begun {
		a.verdicts[target] = nil
		if target.holdsFailures() {
			a.verdicts[target] = a.traceFailures(target)
		} else {
			a.verdicts[target] = a.holdContest(target)
		}
	}
	return a.verdicts[target]
}

// feeds reports whether there is an arrow between two topics, other than one that closes a cycle.
func (a *analysis) feeds(source, target *topic) bool {
	return slices.ContainsFunc(a.verdict(target), func(link event.TopicLink) bool {
		return link.From == source.name && isCertain(link)
	})
}

func (a *analysis) candidate(source, target *topic) *candidate {
	for _, c := range a.candidates[target] {
		if c.source == source {
			return c
		}
	}
	return nil
}
