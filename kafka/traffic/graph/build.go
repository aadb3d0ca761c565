package graph

import (
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Builder makes the graphs of one watch. It keeps the nodes and arrows of the last one, so a graph in which only
// figures have changed costs little. The zero Builder is ready for use, by one goroutine.
type Builder struct {
	// Own is our own producer.
	Own event.Client

	facts    *facts
	skeleton *skeleton
	shape    int64
	tallied  *tallied
}

// Build makes the map of a moment. It is Loaded if the snapshot has a survey.
func (b *Builder) Build(s ledger.Snapshot) *Graph {
	next, clients := factsOf(&s, b.Own)
	if b.facts == nil || !b.facts.equal(next) {
		rebuilt := skeletonOf(next)
		if b.skeleton == nil || !b.skeleton.hasShapeOf(rebuilt) {
			b.shape++
		}
		b.facts, b.skeleton = next, rebuilt
	}
	survey := s.Cluster.Survey
	if from := tallySourcesOf(b.skeleton, &survey, s.At); b.tallied == nil || b.tallied.from != from {
		b.tallied = newTallied(from)
	}
	g := &Graph{
		At: s.At, Shape: b.shape, Loaded: survey.Topics != nil && survey.Groups != nil,
		Surveyed: survey.Tallied(),
		Nodes:    slices.Clone(b.tallied.nodes), Arrows: slices.Clone(b.tallied.arrows),
		Inference: Inference{Asked: survey.Links != nil, Last: survey.Links},
		Gaps:      slices.Concat(b.skeleton.gaps, offsetGaps(b.tallied.from.latest), trafficGaps(&s)),
	}
	m := measurer{snapshot: &s, skeleton: b.skeleton, tallied: b.tallied, graph: g}
	m.judge(m.measure(clients))
	return g
}
