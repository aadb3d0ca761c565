package proxy

import (
	"sync"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/wire"
)

// When this much waits at the gates of one connection, its client must wait too, as for a broker that does not read.
const mostHeldBytes = 32 << 20

const heldAndDiscarded = "the request was held back and then discarded"

// backlog has the requests of a connection that wait at a gate, or behind one that does. They have passed the filters
// and have been traced. The link's taking lock guards it.
type backlog struct {
	requests []heldRequest
	bytes    int
	// discarded means that held requests were dropped. No later request may overtake them.
	discarded bool
	// shorter is signaled when requests have left.
	shorter sync.Cond
	// releasing counts the goroutine that empties the backlog.
	releasing sync.WaitGroup
}

type heldRequest struct {
	*exchange
	// outgoing is nil if a filter has withheld the request. It may point into source.
	outgoing []byte
	source   *wire.Frame
}

func (r heldRequest) size() int { return itemBytes + cap(r.source.Bytes) }

// holdBack adds a request to the backlog. It needs the taking lock, which it gives up while the backlog is full.
func (l *link) holdBack(r heldRequest) {
	b := &l.held
	b.requests = append(b.requests, r)
	b.bytes += r.size()
	if len(b.requests) == 1 {
		gate := r.route.Gate
		b.releasing.Go(func() {
			defer task.Guard()
			for gate != nil {
				gate = l.release(gate.Wait(l.holding))
			}
		})
	}
	for b.bytes > mostHeldBytes {
		b.shorter.Wait()
	}
}

// release carries out the decision of the first request's gate. It returns the next gate to wait at, or nil if the
// backlog is empty.
func (l *link) release(opened bool) *wire.Gate {
	l.taking.Lock()
	defer l.taking.Unlock()
	b := &l.held
	defer b.shorter.Signal()
	b.discarded = !opened
	for len(b.requests) > 0 {
		r := b.requests[0]
		if gate := r.route.Gate; !b.discarded && gate != nil && !gate.IsOpen() {
			return gate
		}
		if !b.discarded {
			l.awaitRoom()
			// The login may have run out while the request waited.
			if err := l.logInIfDue(); err != nil {
				l.explain(err)
				l.cut(kafka.Brief(err), false)
				b.discarded = true
			}
		}
		if b.discarded {
			r.discarded, r.breaks, r.route = r.outgoing != nil, heldAndDiscarded, wire.Route{}
			r.outgoing = nil
		}
		l.dispatch(r.exchange, r.outgoing)
		b.bytes -= r.size()
		r.source.Release()
		b.requests[0], b.requests = heldRequest{}, b.requests[1:]
	}
	return nil
}
