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

func (g *gate) install(fake *kfake.Cluster, keys ...kmsg.Key) {
	for _, key := range keys {
		fake.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			for opened := g.opened.Load(); opened != nil && !isOwnAlter(request); opened = g.opened.Load() {
				fake.SleepControl(func() { <-*opened })
			}
			return nil, nil, false
		})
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
