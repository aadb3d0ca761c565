// Package journal is where the events of a run meet. It folds them, keeps the latest, and hands them to a recording.
package journal

import (
	"sync"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// Journal takes events from any goroutine. The zero Journal is empty, and keeps no events once they are folded.
type Journal struct {
	// Content asks the taps to keep the keys, values and headers of produced records. Set it before the first event.
	Content bool

	mu    sync.Mutex
	state ledger.State
	// next is nil unless somebody waits for an event.
	next   chan struct{}
	recent *recent
	sink   func(event.Event)
}

// Append adds an event. It never waits for a disk or a screen.
func (j *Journal) Append(e event.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state.Apply(&e)
	if j.next != nil {
		close(j.next)
		j.next = nil
	}
	if j.recent != nil {
		j.recent.add(e)
	}
	if j.sink != nil {
		j.sink(e)
	}
}

// Tee hands sink the recent events that are kept, and then each later one, in the order in which they are folded. sink must not block. nil ends that.
func (j *Journal) Tee(sink func(event.Event)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sink = sink
	if sink != nil {
		for _, e := range j.recent.list() {
			sink(e)
		}
	}
}

// Read calls look with the state, which it must not keep.
func (j *Journal) Read(look func(*ledger.State)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	look(&j.state)
}

// Snapshot describes the state now.
func (j *Journal) Snapshot() ledger.Snapshot {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state.Snapshot(event.Now())
}

// Next gives a channel that is closed at the next event.
func (j *Journal) Next() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.next == nil {
		j.next = make(chan struct{})
	}
	return j.next
}
