package cleaner

import (
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// gate makes some kinds of request wait inside kfake while it is closed. The zero gate is open.
type gate struct {
	// opened is nil while the gate is open. Otherwise its channel is closed when the gate opens.
	opened atomic.Pointer[chan struct{}]
}

// pass must be called from one of kfake's control functions.
func (g *gate) pass(fake *kfake.Cluster, request kmsg.Request) {
	for opened := g.opened.Load(); opened != nil && !isOwnAlter(request); opened = g.opened.Load() {
		fake.SleepControl(func() { <-*opened })
	}
}

func (g *gate) close() (open func()) {
	opened := make(chan struct{})
	g.opened.Store(&opened)
	return func() {
		g.opened.Store(nil)
		close(opened)
	}
}
