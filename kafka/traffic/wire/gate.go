package wire

import (
	"context"
	"sync"
)

// Gate keeps requests from the broker until it is opened or its requests are discarded. The first of those two calls
// decides, and any number of connections may wait at one gate.
type Gate struct {
	once    sync.Once
	decided chan struct{}
	open    bool
}

// NewGate returns a gate that holds its requests.
func NewGate() *Gate { return &Gate{decided: make(chan struct{})} }

// Open lets the requests go on to the broker.
func (g *Gate) Open() { g.decide(true) }

// Discard drops the requests, and closes their connections.
func (g *Gate) Discard() { g.decide(false) }

func (g *Gate) decide(open bool) {
	g.once.Do(func() {
		g.open = open
		close(g.decided)
	})
}

// IsOpen reports whether the gate has been opened.
func (g *Gate) IsOpen() bool {
	select {
	case <-g.decided:
		return g.open
	default:
		return false
	}
}

// Wait reports whether the gate was opened. It returns false if ctx ends while the gate still holds its requests.
func (g *Gate) Wait(ctx context.Context) bool {
	if g.IsOpen() {
		return true
	}
	select {
	case <-g.decided:
		return g.open && ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
