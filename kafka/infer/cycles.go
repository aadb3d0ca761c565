package infer

import (
	"maps"
	"slices"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
)

// returnsTo finds the arrows that close a cycle: retries or dead letters that are written to an earlier topic again.
func (a *analysis) returnsTo(target *topic) (links []event.TopicLink) {
	if target.holdsFailures() {
		return nil
	}
	returns, repeats := map[*candidate][]match{}, 0
	for _, r := range target.records {
		var between []*candidate
		repeated := false
		for _, c := range a.candidates[target] {
			m, has := c.matches[r]
			if !has || m.isFirst() {
				continue
			}
			repeated = true
			isParent := a.feeds(c.source, target)
			if m.from.at >= m.previous.at && !m.inverted() && (isParent || c.source.holdsFailures()) {
				between = append(between, c)
			}
		}
		repeats += oneIf(repeated)
		latest := best(between, func(c *candidate) int64 { return c.matches[r].from.at })
		hasFailedElsewhere := slices.ContainsFunc(between, func(c *candidate) bool {
			return c != latest[0] && c.source.holdsFailures() && !a.failsInto(c.source, latest[0].source)
		})
		if len(latest) == 1 && !hasFailedElsewhere && a.failsInto(target, latest[0].source) {
			returns[latest[0]] = append(returns[latest[0]], latest[0].matches[r])
		}
	}
	// Ids that repeat for other reasons, such as changes of status, would now and then follow a failure by chance.
	if 5*len(slices.Concat(slices.Collect(maps.Values(returns))...)) < 4*repeats {
		return nil
	}
	for c, matches := range returns {
		// All retries go back, if any do. Dead letters are resent by choice.
		times := measure(matches, func(m match) int64 { return m.from.at })
		offered := count(c.source.records, func(r *record) bool {
			return r.at <= slices.Max(times) && target.covers(r.at, r.at)
		})
		if len(matches) >= fewest && (c.source.role != deadletter.Retries || 10*len(matches) >= 7*offered) {
			link := c.link(matches, "")
			link.Of = repeats
			links = append(links, link)
		}
	}
	return links
}

// failsInto reports whether the records of a topic reach a topic of failures through failures alone.
func (a *analysis) failsInto(source, failures *topic) bool {
	reached := []*topic{failures}
	for i := 0; i < len(reached); i++ {
		for _, parent := range a.topics {
			if reached[i].holdsFailures() && a.feeds(parent, reached[i]) && !slices.Contains(reached, parent) {
				reached = append(reached, parent)
			}
		}
	}
	return slices.Contains(reached[1:], source)
}
