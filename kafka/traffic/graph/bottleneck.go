package graph

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/ledger"
)

// A service that has stopped can be the bottleneck for this long. After that it is taken to be meant to rest.
const stoppedLately = 5 * time.Minute

// judge names the bottleneck, and sums up the other readers.
func (m *measurer) judge(watched []reader) {
	m.countReaders()
	sum := &m.graph.Readers
	var holding, halted []*reader
	for i := range watched {
		r := &watched[i]
		if m.graph.Node(r.arrow.To).Stopped {
			if m.hasJustStopped(r) {
				halted = append(halted, r)
			}
			continue
		}
		sum.Watched++
		switch status := r.arrow.Verdict.Status; {
		case status == ledger.LagStalled || status == ledger.LagFallingBehind:
			holding = append(holding, r)
		case r.reading.Undecided:
			sum.Undecided++
			sum.Doubtful = withMoreLag(sum.Doubtful, r.arrow)
		case status != ledger.LagOK:
			sum.Troubled = withMoreLag(sum.Troubled, r.arrow)
		}
	}
	if len(holding) == 0 {
		holding = halted
	}
	if len(holding) > 0 {
		m.graph.Bottleneck = m.bottleneckAt(slices.MaxFunc(holding, compareHarm))
	}
}

func (m *measurer) countReaders() {
	sum := &m.graph.Readers
	sum.Suspects = m.tallied.suspects
	for i := range m.graph.Arrows {
		switch a := &m.graph.Arrows[i]; {
		case a.Group == "":
		case !m.graph.Nodes[m.skeleton.targets[i]].Stopped:
			sum.Running++
		case a.Lag.Value > 0:
			sum.Stopped = withMoreLag(sum.Stopped, a)
		}
	}
}

// withMoreLag chooses one of two arrows. The first may be nil.
func withMoreLag(a, b *Arrow) *Arrow {
	if a == nil || b.Lag.Value > a.Lag.Value {
		return b
	}
	return a
}

// hasJustStopped reports whether a reader was seen to stop a short while ago, and records have been arriving for it.
func (m *measurer) hasJustStopped(r *reader) bool {
	if r.ranAt == 0 || m.snapshot.At.Sub(r.ranAt) > stoppedLately {
		return false
	}
	return r.arrow.Lag.Value > 0 && m.graph.Node(r.arrow.From).Rate.Value > 0
}

// compareHarm goes by how fast the lag rises, and then by its size. Of the stopped services of one group, the last
// one to run answers for the lag.
func compareHarm(a, b *reader) int {
	return cmp.Or(
		cmp.Compare(max(0, a.arrow.Verdict.Trend.Growth), max(0, b.arrow.Verdict.Trend.Growth)),
		cmp.Compare(a.arrow.Lag.Value, b.arrow.Lag.Value),
		cmp.Compare(a.ranAt, b.ranAt),
	)
}

func (m *measurer) bottleneckAt(r *reader) *Bottleneck {
	topic := m.graph.Node(r.arrow.From)
	b := &Bottleneck{Arrow: *r.arrow, Arriving: topic.Rate, Markers: topic.Markers}
	b.Read = Figure[float64]{r.reading.Rate, r.reading.RateKnown}
	// Both figures must be of the same seconds, or the reader could seem to read more than arrives.
	if trend := r.arrow.Verdict.Trend; r.arrow.Verdict.Status == ledger.LagFallingBehind {
		b.Read, b.Arriving = known(trend.Consuming), known(trend.Consuming+trend.Growth)
	}
	return b
}
