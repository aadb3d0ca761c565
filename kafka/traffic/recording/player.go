package recording

import (
	"context"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Player is a source whose clock runs through a recording. It reads the file in the background.
type Player struct {
	*Recording
	wake chan struct{}

	mu sync.Mutex
	// The clock showed base at since, and runs from there at speed unless it is paused.
	base   event.Time
	since  time.Time
	speed  float64
	paused bool
	// shown is the latest snapshot, and next the time of the event after it, or 0.
	shown   ledger.Snapshot
	next    event.Time
	seeking bool
	damage  error
	feeds   map[*kafka.Feed[ledger.Snapshot]]bool
}

// NewPlayer plays until ctx ends. It begins at the start, or else paused at the recording's mark.
func NewPlayer(ctx context.Context, r *Recording) *Player {
	p := &Player{Recording: r, wake: make(chan struct{}, 1), base: r.From, since: time.Now(), speed: 1, feeds: map[*kafka.Feed[ledger.Snapshot]]bool{}}
	p.shown.At, p.next = r.From, r.From
	if r.Mark != nil {
		p.base, p.paused, p.seeking = max(r.From, min(r.Mark.Moment, r.Until)), true, true
	}
	task.Go(func() { p.run(ctx) })
	return p
}

func (p *Player) clock() event.Time {
	if p.paused {
		return p.base
	}
	return min(p.Until, p.base.Add(time.Duration(float64(time.Since(p.since))*p.speed)))
}

// change edits the clock from where it stands now.
func (p *Player) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.base, p.since = p.clock(), time.Now()
	edit()
	p.base = max(p.From, min(p.base, p.Until))
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *Player) run(ctx context.Context) {
	const every = 100 * time.Millisecond
	c := newCursor(p.Recording)
	for ctx.Err() == nil {
		p.mu.Lock()
		to := p.clock()
		p.mu.Unlock()
		arrived := c.approach(to)
		var tick <-chan time.Time
		if p.publish(c, to, arrived) {
			tick = time.After(every)
		}
		if arrived {
			select {
			case <-ctx.Done():
			case <-p.wake:
			case <-tick:
			}
		}
	}
}

// publish reports whether the clock will move on by itself.
func (p *Player) publish(c *cursor, to event.Time, arrived bool) (running bool) {
	var next event.Time
	if e := c.peek(); e != nil {
		next = max(e.At, c.latest)
	}
	if !arrived {
		to = c.latest
	}
	snapshot := c.state.Snapshot(to)
	p.mu.Lock()
	defer p.mu.Unlock()
	// A seek that was asked for meanwhile has yet to begin.
	p.shown, p.next, p.seeking, p.damage = snapshot, next, !arrived || p.seeking && len(p.wake) > 0, c.damage
	for feed := range p.feeds {
		feed.Signal()
	}
	return !p.paused && to < p.Until
}

// Snapshot is the state at the time on the clock, or as far as a seek has come.
func (p *Player) Snapshot() ledger.Snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.shown
}

// Watch gives each snapshot until ctx ends.
func (p *Player) Watch(ctx context.Context) *kafka.Feed[ledger.Snapshot] {
	feed := kafka.NewFeed(p.Snapshot)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.feeds[feed] = true
	feed.Signal()
	context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.feeds, feed)
	})
	return feed
}

// Follow does nothing: a recording has only the polls that were made.
func (*Player) Follow(context.Context, string) {}

// Paused reports whether the clock has been stopped. It also stands at the end.
func (p *Player) Paused() bool { return p.Position().Paused }

// SetPaused stops the clock at the snapshot that is shown, or starts it.
func (p *Player) SetPaused(paused bool) {
	p.change(func() {
		// During a seek the snapshot is not yet that of the clock.
		const sinceLastSnapshot = 200 * time.Millisecond
		if late := p.base.Sub(p.shown.At); paused && !p.paused && late >= 0 && late.Seconds() <= p.speed*sinceLastSnapshot.Seconds() {
			p.base = p.shown.At
		}
		p.paused = paused
	})
}

// Advance moves a paused clock to a second after the next event, so that what follows from that event comes with it.
func (p *Player) Advance() (more bool) {
	p.change(func() {
		more = p.paused && p.next != 0
		if more {
			p.base = max(p.base, p.next.Add(time.Second))
		}
	})
	return more
}

// Seek sets the clock, counted from the start of the recording.
func (p *Player) Seek(to time.Duration) {
	p.change(func() { p.base, p.seeking = p.From.Add(to), true })
}

// SetSpeed sets how many recorded seconds pass in one.
func (p *Player) SetSpeed(speed float64) { p.change(func() { p.speed = speed }) }

// Position is where a player stands.
type Position struct {
	// At is the time on the clock, from the start.
	At, Length time.Duration
	Speed      float64
	// Seeking means that the snapshot has yet to reach the clock.
	Paused, Seeking bool
	// Damage names the first line that could not be read.
	Damage error
}

// Position is cheap.
func (p *Player) Position() Position {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Position{p.clock().Sub(p.From), p.Until.Sub(p.From), p.speed, p.paused, p.seeking, p.damage}
}
