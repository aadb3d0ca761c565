package picture

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

const (
	// A step is held for so long, and one that went wrong for wrongHold.
	crossingHold, storeHold, wrongHold = 500 * time.Millisecond, 250 * time.Millisecond, 1500 * time.Millisecond
	// With more batches waiting than this, one is not drawn on its way. It still reaches the log.
	mostWaiting = 3
	// Further behind than this, not even trouble is held.
	furthestBehind = 10 * time.Second
	// From so many batches a second, only trouble is held.
	streamRate = 100
	// A sentence is left for so long before a lesser one takes its place.
	readingTime = 1500 * time.Millisecond
)

// Player chooses the step on screen. It shows steps in their true order, and holds each long enough to be seen.
type Player struct {
	// Language is that of the words and figures in each frame.
	Language text.Language
	// Still turns the motion off: the picture is then always that of the present.
	Still bool
	// Dismissed is the time of the last problem that the user has dismissed.
	Dismissed event.Time

	timeline *Timeline
	// cursor is the last step that has been shown.
	cursor place
	paused bool
	// visiting is an earlier timeline, while the user steps through a problem that the latest may no longer hold.
	visiting *Timeline
	// following is the number of the batch that stepping keeps to, or 0.
	following int64
	// marked is the step that shows a lesson's point.
	marked place

	held map[int32]hold
	// drawn has the numbers of the latest batches that were drawn on their way.
	drawn []int64
	// slowedAt and skippedAt are when a step was last held, and a batch last left undrawn.
	slowedAt, skippedAt time.Time
	told                *Step
	toldAt              time.Time
	problem             *problem
}

// hold is a step that is on screen in its lane.
type hold struct {
	step        *Step
	from, until time.Time
}

// problem is the last thing that went wrong, with a timeline that holds it.
type problem struct {
	step     *Step
	timeline *Timeline
}

// Take gives the player the latest timeline. paused is whether its source's clock stands.
func (p *Player) Take(timeline *Timeline, paused bool, now time.Time) {
	first := p.timeline == nil || timeline.at < p.timeline.at
	if p.timeline != nil && p.timeline.client.Client != timeline.client.Client {
		p.held, p.drawn, p.told, p.problem, p.visiting, p.following = nil, nil, nil, nil, nil, 0
	}
	resumed := p.paused && !paused
	p.timeline, p.paused = timeline, paused
	if first {
		p.problem, p.told = nil, nil
	}
	if first || resumed {
		p.ShowLatest()
	}
	// The timeline that is kept with a problem should hold what came of it too.
	if p.problem != nil && timeline.at.Sub(p.problem.step.at) < shownFor {
		if at := timeline.upTo(p.problem.step.place); at > 0 && timeline.steps[at-1].place == p.problem.step.place {
			p.problem = &problem{&timeline.steps[at-1], timeline}
		}
	}
	p.Play(now)
}

// ShowLatest passes over all the steps that have yet to be shown.
func (p *Player) ShowLatest() {
	steps := p.timeline.steps
	p.held, p.visiting, p.following, p.cursor = nil, nil, 0, place{at: p.timeline.at}
	if len(steps) == 0 {
		return
	}
	p.told, p.cursor = &steps[len(steps)-1], steps[len(steps)-1].place
	for i := range steps {
		p.noteProblem(&steps[i])
	}
}

// Play shows the steps that are due.
func (p *Player) Play(now time.Time) {
	if p.paused || p.timeline == nil {
		return
	}
	maps.DeleteFunc(p.held, func(_ int32, h hold) bool { return !now.Before(h.until) })
	steps := p.timeline.steps
	next := p.timeline.upTo(p.cursor)
	waiting := 0
	for i := next; i < len(steps); i++ {
		if steps[i].kind == send && steps[i].attempt == 0 {
			waiting++
		}
	}
	streaming := p.timeline.batchRate() >= streamRate
	for ; next < len(steps); next++ {
		s := &steps[next]
		unheld := p.Still || p.timeline.at.Sub(s.at) > furthestBehind
		// A record may join the accumulator while a batch is on its way, and a consumer may fetch while the ack is.
		if _, busy := p.held[s.partition]; busy && !unheld && (s.crosses() || s.kind == appear) {
			return
		}
		if s.kind == send && s.attempt == 0 {
			waiting--
			if !streaming && waiting < mostWaiting {
				p.drawn = append(p.drawn[max(0, len(p.drawn)-latestBatches):], s.Batch.Number)
			} else if !troubled(s.Batch) {
				p.skippedAt = now
			}
		}
		p.cursor = s.place
		p.noteProblem(s)
		holds := !unheld && s.crosses() && (troubled(s.Batch) || slices.Contains(p.drawn, s.Batch.Number))
		if holds {
			p.hold(s, now)
		}
		p.tell(s, holds, now)
	}
}

func (p *Player) hold(s *Step, now time.Time) {
	length := crossingHold
	switch {
	case troubled(s.Batch):
		length = wrongHold
	case s.kind == store:
		length = storeHold
	}
	if p.held == nil {
		p.held = map[int32]hold{}
	}
	p.held[s.partition], p.slowedAt = hold{s, now, now.Add(length)}, now
}

// tell chooses the step that the sentence is about. Most steps pass faster than a sentence can be read.
func (p *Player) tell(s *Step, held bool, now time.Time) {
	urgent := s.wrong() || held && troubled(s.Batch) || s.kind > rebalance
	wait := readingTime
	switch {
	case p.told == nil || urgent:
		wait = 0
	case p.told.kind == gather && s.kind == gather && p.told.partition == s.partition:
		// Only the count changes.
		wait = 0
	case p.told.wrong() || p.told.kind > rebalance:
		wait = 3 * readingTime
	case held && s.kind != store:
		wait = readingTime / 2
	}
	if now.Sub(p.toldAt) >= wait {
		p.told, p.toldAt = s, now
	}
}

func (p *Player) noteProblem(s *Step) {
	// A retry is part of the problem before it.
	if s.wrong() && s.kind != send && s.at > p.Dismissed && (p.problem == nil || s.compare(p.problem.step.place) > 0) {
		p.problem = &problem{s, p.timeline}
	}
}

// Moving reports whether the picture will change with no further event.
func (p *Player) Moving() bool { return !p.paused && len(p.held) > 0 }

// batchRate counts the batches of the last second.
func (t *Timeline) batchRate() (count int) {
	for _, b := range slices.Backward(t.batches) {
		if t.at.Sub(b.Attempts[0].Sent) > time.Second {
			break
		}
		count++
	}
	return count
}

func (p *Player) shown() *Timeline {
	if p.visiting != nil {
		return p.visiting
	}
	return p.timeline
}

// Step moves a paused player by one step, back if by is -1. It reports false if there is none.
// After ShowProblem it keeps to that batch's steps for as long as there are any.
func (p *Player) Step(by int) bool {
	t := p.shown()
	next := t.upTo(p.cursor) - 1 + by
	for i := next; p.following != 0 && i >= 0 && i < len(t.steps); i += by {
		if b := t.steps[i].Batch; b != nil && b.Number == p.following {
			p.cursor = t.steps[i].place
			return true
		}
	}
	p.following = 0
	if next >= len(t.steps) && p.visiting != nil {
		p.visiting = nil
		return p.Step(by)
	}
	if next < 0 || next >= len(t.steps) {
		return false
	}
	p.cursor = t.steps[next].place
	if p.visiting == nil {
		p.noteProblem(&t.steps[next])
	}
	return true
}

// ShowProblem moves a paused player to where the last problem began. It reports false if nothing has gone wrong.
func (p *Player) ShowProblem() bool {
	t, at := p.timeline, len(p.timeline.steps)-1
	for at >= 0 && !t.steps[at].wrong() {
		at--
	}
	if p.problem != nil && (at < 0 || t.steps[at].compare(p.problem.step.place) < 0) {
		t = p.problem.timeline
		at = t.upTo(p.problem.step.place) - 1
	}
	if at < 0 {
		return false
	}
	p.cursor, p.following, p.visiting = t.steps[at].place, 0, nil
	if t != p.timeline {
		p.visiting = t
	}
	if b := t.steps[at].Batch; b != nil {
		p.following = b.Number
		p.cursor = t.steps[slices.IndexFunc(t.steps, func(s Step) bool { return s.Batch == b && s.wrong() })].place
	}
	return true
}

// ShowSending moves a paused player to the step in which a batch first left, if that is still kept.
func (p *Player) ShowSending(b *ledger.Batch) {
	sent := attemptPlace(b.Attempts[0].Sent, send, b, 0)
	if at := p.timeline.upTo(sent); at > 0 && p.timeline.steps[at-1].place == sent {
		p.cursor = sent
	}
}

// HasProblem reports whether a problem is on screen.
func (p *Player) HasProblem() bool { return p.problem != nil }

// Dismiss takes the problem off the screen.
func (p *Player) Dismiss() { p.Dismissed, p.problem = p.problem.step.at, nil }

// Batch is the last that the picture has shown on its way, or nil.
func (p *Player) Batch() *ledger.Batch {
	t := p.shown()
	for _, s := range slices.Backward(t.steps[:t.upTo(p.cursor)]) {
		if s.Batch != nil {
			return s.Batch
		}
	}
	return nil
}
