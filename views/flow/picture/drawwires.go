package picture

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/themes"
	"batchscope/views/kit/widget"
	"batchscope/views/kit/wires"
)

// drawRequests connects each producer with the leaders that it writes to, and draws what is on its way.
func (d *drawing) drawRequests(producers producerColumn, partitions partitionColumn) []themes.Line {
	gap := wires.NewGap(d.requestCells, max(len(producers.lines), len(partitions.lines)))
	// On a wide screen each producer's wire turns in a column of its own.
	const tokenCells = 14
	spread := d.requestCells >= tokenCells+2*len(producers.exits)
	wire := func(index int, p port, broker int32, role themes.Role) wires.Wire {
		w := wires.Wire{From: producers.exits[index].row, Column: 1, To: p.row(broker), Role: role, Head: "▶"}
		if spread {
			w.Column += 2 * index
		}
		if broker == ledger.NoBroker || d.isDown(p.lane, broker) {
			w.Head = "✗"
		}
		return w
	}
	for _, p := range partitions.ports {
		for i, from := range producers.exits {
			if d.writesTo(from.writer, p.lane) {
				gap.Connect(wire(i, p, p.Leader, themes.Faint))
			}
		}
	}
	for _, p := range partitions.ports {
		m, moving := d.moving[track{partition: p.partition}]
		if !moving || !m.step.crosses() {
			m = d.resting(p.lane)
		}
		if m.step == nil {
			d.drawStream(gap, p)
			continue
		}
		broker := m.step.try().Broker
		role, at, token := d.onWire(p.lane, m)
		from := slices.IndexFunc(producers.exits, func(e exit) bool { return e.writer != nil && e.who == m.step.writer.who })
		if from >= 0 {
			w := wire(from, p, broker, role)
			if token != nil && w.Head == "▶" {
				// The token has its own arrowhead.
				w.Head = ""
			}
			gap.Connect(w)
		}
		gap.Put(p.row(broker), at, token)
	}
	return gap.Lines()
}

func (d *drawing) writesTo(w *writer, l *lane) bool {
	if w == nil {
		return d.untappedAt != 0 && len(d.logs[l.partition]) > 0
	}
	return d.producers[w].sentTo[l.partition] && !d.conditionOf(w).After.Down()
}

// resting is what stays on a wire when nothing moves on it: a request with no reply yet, or a failure that has yet to
// be made good.
func (d *drawing) resting(l *lane) motion {
	if s := l.inFlight(); s != nil && !s.repeats() && (!d.skipping || d.now.Sub(s.at) >= ledger.SlowAck) {
		return motion{s, 1}
	}
	for _, s := range l.kept {
		if s.failsAttempt() || s.repeats() {
			return motion{s, 1}
		}
	}
	s := l.crossed
	if s == nil || !s.endsAttempt() {
		return motion{}
	}
	if d.problem != nil && s.place == d.problem.place || d.still && !d.paused && d.now.Sub(s.at) < time.Second {
		return motion{s, 1}
	}
	return motion{}
}

// onWire gives a step's token, how far across it is, and the role of its wire.
func (d *drawing) onWire(l *lane, m motion) (role themes.Role, at float64, token themes.Line) {
	const centre = 0.5
	s, try := m.step, m.step.try()
	words := func(role themes.Role, choices ...string) themes.Line {
		lines := make([]themes.Line, len(choices))
		for i, choice := range choices {
			lines[i] = role.Line(choice)
		}
		return fitting(d.requestCells, lines...)
	}
	waited := d.now.Sub(try.Sent)
	switch {
	case d.lacksReplicas(l) && (s.kind == refuse || s.repeats() && waited < ledger.SlowAck):
		return themes.Warn, centre, words(themes.Warn, d.lang.T("◀ refused"))
	case s.isHeld():
		return themes.Warn, min(centre, m.done), words(themes.Warn, d.lang.T("held back"), d.lang.T("held"))
	case !s.endsAttempt() && m.done == 1 && waited >= ledger.SlowAck && s.Batch.Acks != "0":
		choices := []string{d.lang.Tf("no ack %d s", waited/time.Second), d.lang.T("no ack yet")}
		if waited < time.Second {
			choices = choices[1:]
		}
		return themes.Warn, 1, words(themes.Warn, choices...)
	case s.kind == send && s.wrong():
		return themes.Warn, m.done, d.request(s, themes.Warn, "▶▶")
	case s.kind == send:
		return themes.Accent, m.done, d.request(s, themes.Accent, "▶")
	case !s.endsAttempt():
		return themes.Accent, 1, nil
	case s.kind == fail:
		return themes.Bad, centre, words(themes.Bad, d.lang.T("✗ failed"))
	case s.kind == refuse:
		return themes.Warn, 1 - m.done, words(themes.Warn, d.lang.T("◀ error"))
	case s.kind == lose && try.Withheld && try.Fault.Kind == event.Hold:
		return themes.Bad, centre, words(themes.Bad, d.lang.T("✗ discarded"), d.lang.T("✗ lost"))
	case s.kind == lose && try.Withheld:
		return themes.Bad, centre, words(themes.Bad, d.lang.T("request lost"), d.lang.T("✗ lost"))
	case s.kind == lose && try.Offset >= 0:
		return themes.Bad, max(centre, 1-m.done), words(themes.Bad, d.lang.T("✗ ack lost"))
	case s.kind == lose:
		return themes.Bad, centre, words(themes.Bad, d.lang.T("✗ no ack"))
	case try.Throttle > 0:
		return themes.Warn, 1 - m.done, words(themes.Warn, "◀ ack, pause", "◀ pause")
	}
	return themes.Good, 1 - m.done, words(themes.Good, "◀ ack "+d.lang.Count(try.Offset), "◀ ack")
}

func (d *drawing) request(s *Step, role themes.Role, head string) themes.Line {
	const travelCells = 3
	token := d.records(s.writer, s.Batch).Short(d.lang, role, d.requestCells-travelCells)
	return append(token, role.Of(head))
}

// drawStream gives the rate of the batches that are too many to draw.
func (d *drawing) drawStream(gap *wires.Gap, p port) {
	if !d.skipping || p.records == 0 || d.batchRate() < streamRate {
		return
	}
	rate := float64(p.records)
	// The timeline may contain less than a second of them.
	if covered := d.now.Sub(p.crossed.writer.since); covered < time.Second && covered > 0 {
		rate /= covered.Seconds()
	}
	figure := themes.Plain.Of(d.lang.Count(int64(rate)) + d.lang.T("/s"))
	gap.Put(p.row(p.Leader), 1, themes.Line{figure, themes.Accent.Of("▶")})
}

// drawFetches connects each partition with the members that own it.
func (d *drawing) drawFetches(partitions partitionColumn, groups groupColumn) []themes.Line {
	if d.fetchCells == 0 {
		return nil
	}
	gap := wires.NewGap(d.fetchCells, max(len(partitions.lines), len(groups.lines)))
	var moving []wires.Wire
	// Where there is room, each member's wire turns in a column of its own.
	spread := d.fetchCells >= len(groups.entrances)+2
	for i, to := range groups.entrances {
		for _, p := range partitions.ports {
			if !slices.Contains(to.owns, p.partition) || p.Leader == ledger.NoBroker {
				continue
			}
			w := wires.Wire{From: p.row(p.Leader), Column: min(1, d.fetchCells-2), To: to.row, Role: themes.Faint, Head: "▶"}
			if spread {
				w.Column = 1 + i*cmp.Or((d.fetchCells-2)/len(groups.entrances), 1)
			}
			if d.clients[to.ClientID].After.Down() {
				w.Head = "✗"
			}
			gap.Connect(w)
			s := d.moving[track{p.partition, true}].step
			if s != nil && s.kind == fetch && s.read.group == to.group && s.read.clientID == to.ClientID {
				w.Role = themes.Accent
				if token := d.fetchedToken(s); token != nil && widget.Width(token) < d.fetchCells {
					w.Head = ""
					gap.Put(w.To, d.moving[s.track()].done, token)
				}
				moving = append(moving, w)
			}
		}
	}
	for _, w := range moving {
		gap.Connect(w)
	}
	return gap.Lines()
}

// fetchedToken is the last batch of a fetch on its way to a member, or nil.
func (d *drawing) fetchedToken(s *Step) themes.Line {
	e := entryWith(d.logs[s.partition], s.read.next-1, d.now)
	if e == nil || e.control {
		return nil
	}
	return append(d.recordsOf(e, s.partition).Draw(d.lang, themes.Accent), themes.Accent.Of("▶"))
}
