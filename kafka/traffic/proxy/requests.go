package proxy

import (
	"bufio"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// A client may have so many requests unanswered on one connection. Then the proxy waits, as a broker's full socket would make it.
const mostUnanswered = 1024

// exchange is a request and its reply.
type exchange struct {
	// header has no Body, since the frame does not last.
	header  wire.Header
	awaited wire.Awaited
	fault   event.Fault
	// bare means a step of a login that has no headers.
	bare   bool
	traced bool
	// follows counts the acks=0 requests that were passed on before it. Its reply shows that the broker accepted them.
	follows int64
	// own, if set, takes the reply to a request of the proxy's own. It is closed if none comes.
	own chan []byte

	// The link's lock guards ready. The fields after it are set before it is.
	ready bool
	due   time.Time
	// reply is nil if there is none to give. It may point into frame.
	reply     []byte
	frame     *frame
	described *event.Reply
	// breaks says why the connection ends in place of this reply, or is "".
	breaks string
}

// awaitsAck reports whether it is a Produce request. An exchange that stands for something else has no header.
func (x *exchange) awaitsAck() bool {
	return x.header.API == kmsg.Produce && x.awaited != wire.Awaited{}
}

// readRequests returns when the client's side has ended.
func (l *link) readRequests(f *frame, in *bufio.Reader) (err error) {
	for ; err == nil; f, err = l.readRequest(in) {
		if len(f.bytes) > smallBuffer {
			in = bufio.NewReaderSize(in, largeBuffer)
		}
		l.taking.Lock()
		err = l.take(f)
		l.taking.Unlock()
		f.release()
		if err != nil {
			break
		}
	}
	return err
}

func (l *link) take(f *frame) error {
	l.awaitRoom()
	h, ok := wire.ReadHeader(f.bytes)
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
		l.forward(&exchange{bare: true}, f.bytes)
		return nil
	}
	l.bareLogin = h.API == kmsg.SASLHandshake && h.Version == 0 && l.proxy.cluster.Login() == nil
	if err := l.logInIfDue(); err != nil {
		return err
	}
	x := &exchange{header: h, awaited: wire.Await(h, l.id)}
	x.header.Body = nil
	outgoing, noReply := l.route(x, h, f.bytes), h.NoReply()
	x.traced = l.proxy.tracer.sent(l, h, f, x.fault, outgoing == nil)
	switch {
	case noReply:
		l.passUnanswered(x, outgoing)
	case outgoing != nil:
		l.forward(x, outgoing)
	default:
		l.answer(x)
	}
	return nil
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

const injectedBreak = "an injected fault closed the connection"

// route gives the bytes for the broker, or nil if the request stays here. It then sets the exchange's reply, or why there is none.
func (l *link) route(x *exchange, h wire.Header, frame []byte) (outgoing []byte) {
	if l.dropping {
		x.breaks = injectedBreak
		return nil
	}
	if x.reply = l.ownReply(h); x.reply != nil {
		return nil
	}
	if l.proxy.cluster.CheckWritable() != nil {
		if frame = asRead(h, frame); frame == nil {
			l.refuseWrite(x, h)
			return nil
		}
	}
	x.fault = l.proxy.take(l.name, h)
	switch x.fault.Kind {
	case event.DropRequest:
		if !h.NoReply() {
			l.dropping, x.breaks = true, injectedBreak
		}
		return nil
	case event.AnswerError:
		if x.fault.FollowsAppend() && h.API == kmsg.Produce {
			return frame
		}
		x.reply = wire.ErrorReply(h, wire.ErrorCode(x.fault.Error), "")
		return nil
	case event.LoseAck:
		x.breaks = injectedBreak
	}
	return frame
}

func (l *link) passUnanswered(x *exchange, outgoing []byte) {
	if x.fault.Delay > 0 {
		task.Pause(l.proxy.closing, x.fault.Delay)
	}
	ended := &event.Reply{RequestID: x.awaited.ID()}
	if outgoing != nil {
		if _, err := l.broker.Write(outgoing); err != nil {
			ended.Lost = brokerGone(err)
		} else {
			l.countUnanswered()
		}
	}
	l.keepReading()
	if x.traced {
		l.proxy.tracer.ended(l, ended)
	}
	if x.breaks != "" && !l.dropping {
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

// answer queues a reply of the proxy's own. It waits its turn, since Java takes a reply out of order as fatal.
func (l *link) answer(x *exchange) {
	x.described = &event.Reply{RequestID: x.awaited.ID()}
	if x.reply != nil {
		reply, _ := x.awaited.Decode(x.reply)
		x.described = l.proxy.decoder.Describe(x.awaited, reply, len(x.reply))
	}
	x.ready, x.due = true, time.Now().Add(x.fault.Delay)
	l.mu.Lock()
	l.queue = append(l.queue, x)
	l.mu.Unlock()
	l.deliver()
}
