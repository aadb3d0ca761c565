package infer

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// contest decides which of a target's candidates are its direct parents.
type contest struct {
	*analysis
	target *topic
	// Each candidate is in one of these lists.
	running, ruledOut []*candidate
	// explains has a pair if the records of its second candidate reach the target through its first.
	explains map[[2]*candidate]bool
	// joined has a pair, in both orders, if the target combines the records of the two.
	joined map[[2]*candidate]bool
}

func (a *analysis) holdContest(target *topic) (verdict []event.TopicLink) {
	// Every pair of candidates is compared, so their number is limited.
	const mostCandidates = 24
	c := contest{analysis: a, target: target, explains: map[[2]*candidate]bool{}, joined: map[[2]*candidate]bool{}}
	var twins []event.TopicLink
	for _, one := range a.candidates[target] {
		switch {
		case len(one.firsts) == 0, one.comesLater() && !a.badClocks[target]:
		case a.failsInto(target, one.source):
		case one.isTwin() && a.isUnread(one):
		case one.isTwin():
			twins = append(twins, one.link(one.firsts, event.DoubtSameProducer))
		default:
			one.doubt = a.judge(one)
			c.running = append(c.running, one)
		}
	}
	crowded := len(c.running) > mostCandidates
	if !crowded {
		c.compareAll()
	}
	for _, one := range c.running {
		if crowded {
			verdict = append(verdict, one.link(one.firsts, event.DoubtRival))
		} else if link, matters := c.decide(one); matters {
			verdict = append(verdict, link)
		}
	}
	if !slices.ContainsFunc(verdict, isCertain) {
		verdict = append(verdict, twins...)
	}
	return verdict
}

// compareAll rules out the candidates that the records did not pass through, and notes which explain which.
func (c *contest) compareAll() {
	out := map[*candidate]bool{}
	for i, one := range c.running {
		for _, other := range c.running[:i] {
			r := c.newRivalry(one, other)
			if r == nil {
				continue
			}
			switch r.outcome() {
			case passedThrough:
				c.explains[[2]*candidate{r.middle, r.upper}] = true
			case bypassed:
				out[r.middle] = out[r.middle] || r.mayRuleOut(r.upper, r.middle)
			case cameFromMiddleAlone:
				out[r.upper] = out[r.upper] || r.mayRuleOut(r.middle, r.upper)
			case combined:
				c.joined[[2]*candidate{one, other}], c.joined[[2]*candidate{other, one}] = true, true
			case unclear:
			}
		}
	}
	c.ruledOut = keep(c.running, func(one *candidate) bool { return out[one] })
	c.running = keep(c.running, func(one *candidate) bool { return !out[one] })
}

// mayRuleOut reports whether a rivalry is enough to remove its loser from all others too.
func (r *rivalry) mayRuleOut(winner, loser *candidate) bool {
	if r.isUnread(loser) {
		return true
	}
	return len(r.paths) >= min(fewest, len(loser.firsts)) && !winner.source.holdsFailures() &&
		!winner.comesLater() && !r.badClocks[winner.source]
}

// decide gives a candidate an arrow if enough of the target's records can have come from nowhere else. It reports
// false if the candidate need not be mentioned.
func (c *contest) decide(one *candidate) (link event.TopicLink, matters bool) {
	var own, open []match
	why := event.DoubtTooFew
	for _, m := range one.firsts {
		if c.isExplained(one, m.to, true) {
			continue
		}
		open = append(open, m)
		if doubt := c.doubtOf(one, m); doubt == "" {
			own = append(own, m)
		} else {
			why = doubt
		}
	}
	// A few records lack their true parent for ordinary reasons, such as a tombstone or a malformed value.
	enough := max(fewest, len(one.firsts)/25)
	switch {
	case len(open) < min(enough, len(one.firsts)):
		return link, false
	case one.doubt != "":
		why = one.doubt
	case len(own) < enough:
	case c.mayHideParent(one, own) || !one.source.holdsFailures() && c.countUnexplained(one) > 2*len(own):
		why = event.DoubtUncovered
	default:
		return one.link(open, ""), true
	}
	return one.link(open, why), true
}

// isExplained reports whether a record of the target has come from the candidate by way of another one. With
// certain, the other must itself be beyond doubt.
func (c *contest) isExplained(one *candidate, r *record, certain bool) bool {
	return slices.ContainsFunc(c.running, func(other *candidate) bool {
		return c.explains[[2]*candidate{other, one}] && other.has(r) && (!certain || other.doubt == "")
	})
}

// doubtOf says why a record may have come from another candidate than this one.
func (c *contest) doubtOf(one *candidate, m match) event.Doubt {
	// A candidate that was ruled out can still show that the record holds more than this one could have given it.
	explains := func(other *candidate) bool { return other.has(m.to) && c.explains[[2]*candidate{other, one}] }
	if slices.ContainsFunc(c.running, explains) || slices.ContainsFunc(c.ruledOut, explains) {
		return event.DoubtRival
	}
	// Every retry has come from another topic, so it is never enough that no other candidate is known.
	if one.source.holdsFailures() && !slices.ContainsFunc(c.running, func(other *candidate) bool {
		return other.has(m.to) && c.explains[[2]*candidate{one, other}] &&
			c.failsInto(other.source, one.source)
	}) {
		return event.DoubtRival
	}
	for _, other := range c.running {
		if other == one || c.joined[[2]*candidate{one, other}] {
			continue
		}
		switch has := other.has(m.to); {
		case has && !c.isExplained(other, m.to, false):
			return event.DoubtRival
		case !has && !c.explains[[2]*candidate{one, other}] && !other.wouldHave(m):
			return event.DoubtUncovered
		}
	}
	return ""
}

// countUnexplained counts the target's records that no candidate has, from the time for which this one was sampled.
// If they are most, the true parent is missing from the sample, and the candidate may be a sibling that filters.
func (c *contest) countUnexplained(one *candidate) int {
	return count(one.orphans(), func(r *record) bool {
		return !slices.ContainsFunc(c.running, func(other *candidate) bool { return other.has(r) })
	})
}
