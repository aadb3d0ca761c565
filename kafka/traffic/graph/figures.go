package graph

import (
	"time"

	"batchscope/kafka/traffic/ledger"
)

// The figures of a survey are shown for this long. In a replay, the next survey may never come.
const tallyHolds = 10 * time.Minute

// measurer gives a graph its figures.
type measurer struct {
	snapshot *ledger.Snapshot
	skeleton *skeleton
	tallied  *tallied
	graph    *Graph
}

// reader is an arrow from a topic to a group, with the evidence on whether the group keeps up.
type reader struct {
	arrow *Arrow
	// group is nil unless it is being watched, and only then is reading set.
	group   *ledger.Group
	reading ledger.Reading
	tallied talliedCommit
}

func (m *measurer) measure(clients []tapped) (readers []reader) {
	if m.snapshot.At.Sub(m.snapshot.Cluster.Survey.Tallied()) > tallyHolds {
		m.tallied = &tallied{}
	}
	m.measureTopics()
	onWire := m.measureWire(clients)
	readers = make([]reader, 0, len(m.graph.Arrows))
	for i := range m.graph.Arrows {
		a := &m.graph.Arrows[i]
		if a.KnownBy == Seen {
			a.Rate = onWire[keyOf(a)]
		}
		switch {
		case a.Group != "":
			readers = append(readers, m.measureReader(a))
		case a.Source == FromStreams && a.To.Kind == Topic:
			// Nobody else writes to an application's internal topics.
			if topic := m.graph.Node(a.To); topic.Internal {
				a.Rate, a.InOffsets = topic.Rate, true
			}
		}
	}
	return readers
}

func (m *measurer) measureTopics() {
	for i := range m.graph.Nodes {
		if n := &m.graph.Nodes[i]; n.Kind == Topic {
			if log, counted := m.tallied.logs[n.Name]; counted {
				n.Records, n.Rate = known(log.end-log.start), log.rate
			}
		}
	}
	for _, end := range m.snapshot.Cluster.LogEnds() {
		n := m.graph.Node(ID{Topic, end.Topic})
		if n == nil || m.snapshot.At.Sub(end.At) > ledger.LongestGap || end.Sum < 0 {
			continue
		}
		if rate := m.snapshot.Cluster.TopicRate(end.Topic); rate.Known {
			n.Rate = known(rate.PerSecond)
		}
		if log, counted := m.tallied.logs[end.Topic]; counted {
			n.Records = known(max(end.Sum, log.end) - log.start)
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

func (m *measurer) measureReader(a *Arrow) reader {
	r, topic := reader{arrow: a}, a.From.Name
	var committing Figure[float64]
	if commit, counted := m.tallied.commits[read{topic, a.Group}]; counted {
		r.tallied, a.Lag, committing = commit, known(commit.lag), commit.rate
	}
	if g := m.snapshot.Cluster.FindGroup(a.Group); g != nil && m.snapshot.At.Sub(g.At) <= ledger.LongestGap {
		r.group, r.reading = g, g.Reading(topic, m.skeleton.commitInterval(a.Group))
		a.Verdict, a.Lag = r.reading.Verdict, Figure[int64]{r.reading.Lag, r.reading.LagKnown}
		if r.reading.RateKnown {
			committing = known(r.reading.Rate)
		}
		if r.reading.Markers {
			m.graph.Node(a.From).Markers = true
		}
	}
	// A client fetches ahead of its work, so the commits say more of one that is behind.
	isBehind := a.Verdict.Status != "" && a.Verdict.Status != ledger.LagOK && a.Lag.Value > 0 && committing.Known
	if a.KnownBy != Seen || isBehind || m.skeleton.partlyTapped[a.Group] {
		a.Rate, a.InOffsets = committing, true
	}
	return r
}
