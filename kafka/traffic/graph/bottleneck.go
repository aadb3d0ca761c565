package graph

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/ledger"
)

const (
	// A service that has stopped can be the bottleneck for this long. After that it is taken to be meant to rest.
	stoppedLately = 5 * time.Minute
	mostSuspects  = 20
)

// judge names the bottleneck, and sums up the other readers.
func (m *measurer) judge(readers []reader) {
	sum := &m.graph.Readers
	var holding, halted, troubled, suspects []*reader
	for i := range readers {
		r := &readers[i]
		a := r.arrow
		if m.graph.Node(a.To).Stopped {
			if a.Lag.Value > 0 && (sum.Stopped == nil || a.Lag.Value > sum.Stopped.Lag.Value) {
				sum.Stopped = a
			}
			if m.hasJustStopped(r) {
				halted = append(halted, r)
			}
			continue
		}
		sum.Running++
		if r.tallied.lag > 0 {
			suspects = append(suspects, r)
		}
		if r.group == nil {
			continue
		}
		sum.Watched++
		switch status := a.Verdict.Status; {
		case status == ledger.LagStalled || status == ledger.LagFallingBehind:
			holding = append(holding, r)
		case r.reading.Undecided:
			sum.Undecided++
		case status != ledger.LagOK:
			troubled = append(troubled, r)
		}
	}
	if len(holding) == 0 {
		holding = halted
	}
	if len(holding) > 0 {
		m.graph.Bottleneck = m.bottleneckAt(slices.MaxFunc(holding, compareHarm))
	}
	if len(troubled) > 0 {
		sum.Troubled = slices.MaxFunc(troubled, func(a, b *reader) int {
			return cmp.Compare(a.arrow.Lag.Value, b.arrow.Lag.Value)
		}).arrow
	}
	sum.Suspects = worstGroups(suspects)
}

// hasJustStopped reports whether a reader was seen to stop a short while ago, and records have been arriving for it.
func (m *measurer) hasJustStopped(r *reader) bool {
	if r.group == nil || r.group.OccupiedAt == 0 || m.snapshot.At.Sub(r.group.OccupiedAt) > stoppedLately {
		return false
	}
	return r.arrow.Lag.Value > 0 && m.graph.Node(r.arrow.From).Rate.Value > 0
}

// compareHarm goes by how fast the lag rises, and then by its size.
func compareHarm(a, b *reader) int {
	return cmp.Or(
		cmp.Compare(max(0, a.arrow.Verdict.Trend.Growth), max(0, b.arrow.Verdict.Trend.Growth)),
		cmp.Compare(a.arrow.Lag.Value, b.arrow.Lag.Value),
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

// worstGroups names the groups whose lag has risen fastest between the last two surveys, or else is the largest.
func worstGroups(suspects []*reader) (groups []string) {
	slices.SortStableFunc(suspects, func(a, b *reader) int {
		return cmp.Or(cmp.Compare(b.tallied.growth, a.tallied.growth), cmp.Compare(b.tallied.lag, a.tallied.lag))
	})
	for _, r := range suspects {
		if len(groups) == mostSuspects {
			break
		}
		if !slices.Contains(groups, r.arrow.Group) {
			groups = append(groups, r.arrow.Group)
		}
	}
	return groups
}
