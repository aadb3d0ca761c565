package graph

import (
	"cmp"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// measurer replaces a graph's figures, which are those of the surveys, wherever fresher ones are known.
type measurer struct {
	snapshot *ledger.Snapshot
	skeleton *skeleton
	tallied  *tallied
	graph    *Graph
}

// reader is an arrow from a topic to a group that is being watched, with the evidence on whether the group keeps up.
type reader struct {
	arrow   *Arrow
	reading ledger.Reading
	// ranAt is when its service was last seen in the group, or zero.
	ranAt event.Time
}

func (m *measurer) measure(clients []tapped) (watched []reader) {
	m.measureTopics()
	onWire := m.measureWire(clients)
	for i := range m.graph.Arrows {
		a := &m.graph.Arrows[i]
		if g := m.watchedGroup(a); g != nil && !m.skeleton.replaced[i] {
			watched = append(watched, reader{a, m.measureReader(a, g), m.ranAt(a, g, clients)})
			// The surveys may have missed a member that came and went between them.
			if target := m.skeleton.targets[i]; g.OccupiedAt != 0 {
				m.graph.Nodes[target].Stopped = m.skeleton.nodes[target].Stopped
			}
		}
		switch {
		case a.KnownBy == Seen && (m.skeleton.replaced[i] || !m.isBetterKnownByCommits(a)):
			a.Rate = onWire[keyOf(a)]
		case a.Group != "":
			a.InOffsets = true
		case a.Source == FromStreams:
			// Nobody else writes to an application's internal topics.
			if topic := &m.graph.Nodes[m.skeleton.targets[i]]; topic.Internal {
				a.Rate, a.InOffsets = topic.Rate, true
			}
		}
	}
	return watched
}

// isBetterKnownByCommits reports whether a reader's fetches would mislead. A client fetches ahead of its work, so they
// say little of one that is behind.
func (m *measurer) isBetterKnownByCommits(a *Arrow) bool {
	isBehind := a.Verdict.Status != "" && a.Verdict.Status != ledger.LagOK && a.Lag.Value > 0
	return isBehind && a.Rate.Known || m.skeleton.partlyTapped[a.Group]
}

func (m *measurer) watchedGroup(a *Arrow) *ledger.Group {
	if a.Group == "" {
		return nil
	}
	if g := m.snapshot.Cluster.FindGroup(a.Group); g != nil && m.snapshot.At.Sub(g.At) <= ledger.LongestGap {
		return g
	}
	return nil
}

func (m *measurer) measureTopics() {
	for _, end := range m.snapshot.Cluster.LogEnds() {
		n := m.graph.Node(ID{Topic, end.Topic})
		if n == nil || m.snapshot.At.Sub(end.At) > ledger.LongestGap || end.Sum < 0 {
			continue
		}
		if rate := m.snapshot.Cluster.TopicRate(end.Topic); rate.Known {
			n.Rate = known(rate.PerSecond)
		}
		if log, counted := m.tallied.logs[end.Topic]; counted {
			n.Records = known(max(end.Sum, log.End) - log.Start)
		}
	}
}

// measureWire adds up the records that the clients of each arrow have lately sent or fetched.
func (m *measurer) measureWire(clients []tapped) map[arrowKey]Figure[float64] {
	rates := map[arrowKey]Figure[float64]{}
	for _, c := range clients {
		add := func(key arrowKey, rate float64) {
			if c.HasRates(m.snapshot.At) {
				rates[key] = known(rates[key].Value + rate)
			}
		}
		for _, r := range c.role.reads {
			add(arrowKey{ID{Topic, r.topic}, ID{Service, c.role.reader(r.group)}, r.group}, c.Flows[r.topic].Fetched)
		}
		for _, topic := range c.role.writes {
			add(arrowKey{from: ID{Service, c.role.service}, to: ID{Topic, topic}}, c.Flows[topic].Sent)
			if n := m.graph.Node(ID{Topic, topic}); n != nil && c.Flows[topic].Transactional {
				n.Markers = true
			}
		}
	}
	return rates
}

func (m *measurer) measureReader(a *Arrow, g *ledger.Group) ledger.Reading {
	reading := g.Reading(a.From.Name, m.skeleton.commitInterval(a.Group))
	a.Verdict, a.Lag = reading.Verdict, Figure[int64]{reading.Lag, reading.LagKnown}
	if reading.RateKnown {
		a.Rate = known(reading.Rate)
	}
	if reading.Markers {
		m.graph.Node(a.From).Markers = true
	}
	return reading
}

// ranAt goes by a service's own clients if the members of its group may be those of another service.
func (m *measurer) ranAt(a *Arrow, g *ledger.Group, clients []tapped) event.Time {
	if !m.skeleton.shared[a.Group] {
		return g.OccupiedAt
	}
	var ended event.Time
	for i := range clients {
		if c := &clients[i]; c.role.reader(a.Group) == a.To.Name {
			ended = max(ended, c.Instance.Ended)
		}
	}
	return min(g.OccupiedAt, cmp.Or(ended, g.OccupiedAt))
}
