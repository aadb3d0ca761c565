package infer

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

// secondWriteWithin is how many milliseconds a program is taken to need at most between two writes of one event.
const secondWriteWithin = 100

// countWriters withdraws the quick arrows of a topic that seems to feed more programs than read it. One of its targets
// may then come from the program that writes the topic itself, and the records do not show which one.
func (a *analysis) countWriters(links []event.TopicLink) {
	children := map[*topic][]*candidate{}
	for _, target := range a.topics {
		for _, c := range a.candidates[target] {
			if !c.source.holdsFailures() && !target.holdsFailures() && !c.isTied() && a.feeds(c.source, target) {
				children[c.source] = append(children[c.source], c)
			}
		}
	}
	for source, siblings := range children {
		for _, c := range siblings {
			i := slices.IndexFunc(links, func(link event.TopicLink) bool {
				return link.From == source.name && link.To == c.target.name
			})
			if a.knowsReaders && links[i].DelayMillis <= secondWriteWithin && c.lacksReader(siblings) {
				links[i].Why = event.DoubtFewReaders
			}
		}
	}
}

// lacksReader reports whether the candidate and its siblings have more writers than their source has readers.
func (c *candidate) lacksReader(siblings []*candidate) bool {
	writers, readers := []*candidate{c}, map[string]bool{}
	for _, sibling := range siblings {
		for _, reader := range sibling.readers {
			readers[reader.name] = true
		}
		if sibling != c && !slices.ContainsFunc(writers, sibling.sharesWriter) {
			writers = append(writers, sibling)
		}
	}
	return len(writers) > len(readers)
}

// sharesWriter reports whether the targets of two candidates with one source seem to be written by one program.
func (c *candidate) sharesWriter(other *candidate) bool {
	outputs := map[*record]*record{}
	for _, m := range other.firsts {
		outputs[m.from] = m.to
	}
	both := thin(keep(c.firsts, func(m match) bool { return outputs[m.from] != nil }), 100)
	// A program that sends each record to one of two topics leaves no record in both.
	return len(both) < fewest || share(both, func(m match) bool {
		twin := outputs[m.from]
		return compareProducers(m.to, twin) == sameProducer || max(m.to.at-twin.at, twin.at-m.to.at) <= 1
	}) >= 0.9
}
