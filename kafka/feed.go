package kafka

import (
	"context"
	"reflect"
	"sync"
	"time"

	"batchscope/kafka/task"
)

// SnapshotGap is the least time between two snapshots. A screen gains nothing from more than twenty a second.
const SnapshotGap = 50 * time.Millisecond

// Feed carries a source's latest state to one subscriber. A slow subscriber
// skips states, and never slows the source or makes a queue grow.
type Feed[T any] struct {
	snapshot func() T
	changed  chan struct{}
	taken    time.Time
}

// NewFeed makes a feed that calls snapshot, from the subscriber's goroutine, after each Signal.
func NewFeed[T any](snapshot func() T) *Feed[T] {
	return &Feed[T]{snapshot: snapshot, changed: make(chan struct{}, 1)}
}

// Signal says that the state has changed. It never blocks.
func (f *Feed[T]) Signal() { signalOnce(f.changed) }

// Next waits for a change and returns the state. It reports false once ctx has ended.
func (f *Feed[T]) Next(ctx context.Context) (state T, ok bool) {
	if !task.Pause(ctx, time.Until(f.taken.Add(SnapshotGap))) {
		return state, false
	}
	select {
	case <-f.changed:
		f.taken = time.Now()
		return f.snapshot(), true
	case <-ctx.Done():
		return state, false
	}
}

func signalOnce(slot chan struct{}) {
	select {
	case slot <- struct{}{}:
	default:
	}
}

// Reading is the latest result of a poll.
type Reading[T any] struct {
	// Value is the last good one, read At. At is zero until there is one.
	Value T
	At    time.Time
	// Err is the latest poll's failure. With it, Value is stale.
	Err error
	// Every is how long the poll rests.
	Every time.Duration
}

// Poller is a feed of readings.
type Poller[T any] struct {
	*Feed[Reading[T]]
	hurry chan struct{}
}

// Refresh brings the next poll forward.
func (p *Poller[T]) Refresh() { signalOnce(p.hurry) }

// Poll calls read every so often, one call at a time, until ctx ends. It waits
// for each reading to be taken, so a screen that is covered costs nothing, and
// it rests at least as long as the read took, so a slow cluster is asked less.
func Poll[T any](ctx context.Context, every time.Duration, read func(context.Context) (T, error)) *Poller[T] {
	return PollPaced(ctx, func(T) time.Duration { return every }, read)
}

// A rest as long as a timeout would leave "unreachable" on screen well after the cluster is back.
const restAfterFailure = 2 * time.Second

// PollPaced is Poll with a rest that depends on what was read.
func PollPaced[T any](ctx context.Context, pace func(T) time.Duration, read func(context.Context) (T, error)) *Poller[T] {
	var mu sync.Mutex
	var latest Reading[T]
	taken := make(chan struct{}, 1)
	poller := &Poller[T]{hurry: make(chan struct{}, 1), Feed: NewFeed(func() Reading[T] {
		mu.Lock()
		defer mu.Unlock()
		signalOnce(taken)
		return latest
	})}
	task.Go(func() {
		for ctx.Err() == nil {
			began := time.Now()
			value, err := read(ctx)
			every, took := pace(value), time.Since(began)
			if err != nil {
				took = min(took, restAfterFailure)
			}
			rest := time.After(max(every, took))
			mu.Lock()
			latest.Err = err
			if err == nil {
				latest.Value, latest.At, latest.Every = value, time.Now(), every
			}
			mu.Unlock()
			poller.Signal()
			select {
			case <-taken:
			case <-ctx.Done():
			}
			select {
			case <-rest:
			case <-poller.hurry:
			case <-ctx.Done():
			}
		}
	})
	return poller
}

// Easing is a pace of every, which slows to calm once readings have been the same for five seconds.
func Easing[T any](every, calm time.Duration) func(T) time.Duration {
	const stillFor = 5 * time.Second
	var last T
	changed := time.Now()
	return func(value T) time.Duration {
		if !reflect.DeepEqual(last, value) {
			last, changed = value, time.Now()
		}
		if time.Since(changed) < stillFor {
			return every
		}
		return calm
	}
}
