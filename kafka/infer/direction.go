package infer

import (
	"slices"
	"strings"

	"batchscope/kafka/traffic/event"
)

// isTwin reports whether one program writes both topics at the same moment. A producer has only one clock, so it
// cannot be a matter of clocks if it writes them in either order.
func (c *candidate) isTwin() bool {
	if c.producers == differentProducers || strings.HasSuffix(c.source.name, repartitionSuffix) {
		return false
	}
	delays := measure(c.firsts, match.delay)
	atOnce := c.tied+c.inverted >= 0.25 && delays.quantile(0.25) >= -1 && delays.quantile(0.75) <= 1
	return atOnce || c.producers == sameProducer && c.isMixed()
}

// Kafka Streams reads these topics back itself.
const repartitionSuffix = "-repartition"

// judge looks for a reason why the two topics alone do not show that the source feeds the target.
func (a *analysis) judge(c *candidate) event.Doubt {
	switch {
	case c.doubt != "":
		return c.doubt
	case c.isMixed():
		return event.DoubtOrder
	case a.isUnread(c):
		return event.DoubtNoReader
	case a.badClocks[c.source]:
		return event.DoubtClocks
	case c.producers == sameProducer && !c.source.holdsFailures():
		return event.DoubtSameProducer
	case c.isCopiedForward() && !a.hasTwinWithReader(c.target):
	case measure(c.firsts, match.delay).median() <= 1:
		// Different producer ids do not settle this, since one program may have two producers.
		return event.DoubtOrder
	}
	return ""
}

// hasTwinWithReader reports whether a topic with the target's timestamps may have got them from the target's twin.
func (a *analysis) hasTwinWithReader(target *topic) bool {
	return slices.ContainsFunc(a.candidates[target], func(c *candidate) bool {
		return len(c.readers) > 0 && c.isTwin()
	})
}

// isUnread is false if the groups could not be listed and no reader is known.
func (a *analysis) isUnread(c *candidate) bool { return a.knowsReaders && len(c.readers) == 0 }

// isCopiedForward finds the direction where a program has kept the timestamps of its input, as Kafka Streams and
// MirrorMaker do.
func (c *candidate) isCopiedForward() bool {
	if c.tied < 0.98 || c.producers != differentProducers || len(c.readers) == 0 {
		return false
	}
	isMirror := strings.HasSuffix(c.target.name, "."+c.source.name)
	isInternal := strings.HasSuffix(c.target.name, repartitionSuffix) &&
		slices.ContainsFunc(c.readers, func(r consumer) bool { return strings.HasPrefix(c.target.name, r.name+"-") })
	// A program that reads the target could not have made up the ids that the source is named after.
	id := c.joins[0].to
	addsIDs := id.isAboutTopic(c.source) && !id.isOwn() && c.target.hasOwnID(c.source)
	return isMirror || isInternal || addsIDs
}

// hasOwnID reports whether the topic has ids that it is named after, and that another topic has no place for.
func (t *topic) hasOwnID(other *topic) bool {
	isID := func(c *column) bool { return c.identifies && len(c.things) > 0 && c.isAboutTopic(t) }
	return slices.ContainsFunc(t.columns, isID) && !slices.ContainsFunc(other.columns, isID)
}

// contradictsClocks reports whether the ids say that the target comes first, although its timestamps are later.
// Payments that hold the id of an order seem to come before the orders if their producer's clock is behind.
func (c *candidate) contradictsClocks() bool {
	if c.inverted > 0.5 || c.isTied() || c.source.holdsFailures() || c.target.holdsFailures() {
		return false
	}
	bornInTarget := slices.ContainsFunc(c.joins, func(j *join) bool {
		things := slices.Concat(j.from.things, j.to.things)
		return j.doubt == "" && !j.from.isAboutTopic(c.source) && slices.ContainsFunc(things, func(thing string) bool {
			return isHomeOf(thing, c.target.name, c.source.name)
		})
	})
	if !bornInTarget {
		return false
	}
	// True delays have a floor and a long tail above it. Reversed ones have the tail below.
	median := measure(c.firsts, match.delay).median()
	below, above := median-c.quickest, c.slowest-median
	return c.source.hasOwnID(c.target) || below > 2*above+1 || 50*len(c.orphans()) > len(c.firsts)
}
