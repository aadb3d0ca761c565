package proxy

import (
	"bufio"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// A client may have at most this many unanswered requests on one connection.
// After that it must wait, as it would for a broker whose socket is full.
const mostUnanswered = 1024

// exchange is a request and its reply.
type exchange struct {
	// header has no Body, since the frame does not last.
	header  wire.Header
	awaited wire.Awaited
	route   wire.Route
	// bare means a step of a login that has no headers.
	bare   bool
	traced bool
	// noReply means a Produce request with acks=0, and discarded that the request was dropped while it was held.
	noReply, discarded bool
	// follows counts the acks=0 requests that were passed on before it. Its reply shows that the broker accepted them.
	follows int64
	// own, if set, takes the reply to a request of the proxy's own. It is closed if none comes.
	own chan []byte

	// The link's lock guards ready. The fields after it are set before it is.
	ready bool
	due   time.Time
	// reply is nil if there is none to give. It may point into frame.
	reply     []byte
	frame     *wire.Frame
	described *event.Reply
	fetched   inputs
	// breaks says why the connection ends in place of this reply, or is "".
	breaks string
}

// awaitsAck reports whether it is a Produce request. An exchange that stands for something else has no header.
func (x *exchange) awaitsAck() bool {
	return x.header.API == kmsg.Produce && x.awaited != wire.Awaited{}
}

// readRequests returns when the client's side has ended.
func (l *link) readRequests(f *wire.Frame, in *bufio.Reader) (err error) {
	l.chain = l.newChain()
	for ; err == nil; f, err = l.readRequest(in) {
		if len(f.Bytes) > smallBuffer {
			in = bufio.NewReaderSize(in, largeBuffer)
		}
		l.taking.Lock()
		err = l.take(f)
		l.taking.Unlock()
		f.Release()
		if err != nil {
			break
		}
	}
	return err
}

func (l *link) take(f *wire.Frame) error {
	l.awaitRoom()
	h, ok := wire.ReadHeader(f.Bytes)
	// A password could happen to read as a header, but not as one with this client's id.
	bare := l.bareLogin && (!ok || h.ClientID != l.name.ID && (!h.Readable() || l.proxy.cluster.CheckWritable() == nil))
	if !ok && !bare {
		return errNotKafka
	}
	if h.API == kmsg.Produce {
		l.produces++
	}
	if why := l.closedTo(h); why != "" {
		if !bare {
			l.turnAway(h, f, why)
		}
		return nil
	}
	if bare {
		l.forward(&exchange{bare: true}, f.Bytes)
		return nil
	}
	l.bareLogin = h.API == kmsg.SASLHandshake && h.Version == 0 && l.proxy.cluster.Login() == nil
	if err := l.logInIfDue(); err != nil {
		return err
	}
	call := l.chain.Pass(h, f.Bytes)
	x := &exchange{header: h, awaited: wire.Await(h, l.id), route: call.Route, breaks: call.Closes, noReply: h.NoReply()}
	x.header.Body = nil
	held := call.Gate != nil || len(l.held.requests) > 0
	if held && call.Outgoing != nil && call.Fault.Kind == "" {
		call.Fault.Kind = event.Hold
	}
	x.traced = l.proxy.tracer.sent(l, f, call)
	if held {
		l.holdBack(heldRequest{x, call.Outgoing, f.Hold()})
	} else {
		l.dispatch(x, call.Outgoing)
	}
	return nil
}

// dispatch sends a request whose turn has come to the broker. If outgoing is nil, it answers it in the broker's place.
func (l *link) dispatch(x *exchange, outgoing []byte) {
	if x.route.HoldRequest > 0 {
		task.Pause(l.proxy.closing, x.route.HoldRequest)
	}
	switch {
	case x.noReply:
		l.passUnanswered(x, outgoing)
	case outgoing != nil:
		l.forward(x, outgoing)
	default:
		l.answer(x)
	}
}

// awaitRoom waits until the queue has room, or the client's side has been cut.
func (l *link) awaitRoom() {
	for {
		l.mu.Lock()
		if len(l.queue) < mostUnanswered || l.lost != "" {
			l.mu.Unlock()
			return
		}
		changed := l.nextChange()
		l.mu.Unlock()
		<-changed
	}
}

func (l *link) passUnanswered(x *exchange, outgoing []byte) {
	ended := &event.Reply{RequestID: x.awaited.ID(), Discarded: x.discarded}
	if outgoing != nil {
		if _, err := l.broker.Write(outgoing); err != nil {
			ended.Lost = brokerGone(err)
		} else {
			l.countUnanswered()
		}
	}
	l.keepReading()
	if x.traced {
		l.proxy.tracer.ended(l, ended, inputs{})
	}
	if x.breaks != "" {
		l.cut(x.breaks, false)
	}
}

func (l *link) forward(x *exchange, frame []byte) {
	l.mu.Lock()
	gone := l.brokerErr
	x.follows = l.unanswerable.passed
	if x.own == nil {
		l.queue = append(l.queue, x)
	}
	if gone == nil {
		l.forwarded = append(l.forwarded, x)
	}
	l.mu.Unlock()
	if gone != nil {
		l.unanswered(x, brokerGone(gone))
		l.deliver()
		return
	}
	// If this fails, so does the reading of replies, which ends the exchange.
	_, _ = l.broker.Write(frame)
}

// answer queues a filter's reply. It waits its turn, since Java takes a reply out of order as fatal.
func (l *link) answer(x *exchange) {
	x.described = &event.Reply{RequestID: x.awaited.ID(), Discarded: x.discarded}
	if x.reply = x.route.Answer; x.reply != nil {
		x.described = l.chain.Return(x.route, x.awaited, x.reply).Described
	}
	x.ready = true
	x.due = time.Now().Add(x.route.HoldReply)
	l.mu.Lock()
	l.queue = append(l.queue, x)
	l.mu.Unlock()
	l.deliver()
}
