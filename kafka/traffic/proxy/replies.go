package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

var errStrayReply = errors.New("the broker sent a reply that matches no request")

// readReplies returns when the broker's side has ended.
func (l *link) readReplies() {
	in := bufio.NewReaderSize(l.broker, smallBuffer)
	var err error
	for err == nil {
		var f *wire.Frame
		if f, err = readFrame(in); err == nil {
			err = l.arrived(f)
		}
	}
	l.explain(err)
	l.broker.Close()
	l.mu.Lock()
	waiting := l.forwarded
	l.forwarded, l.brokerErr = nil, err
	// The replies that have come are delivered first, even if they are held back.
	l.queue = append(l.queue, &exchange{ready: true, breaks: brokerGone(err)})
	mayHaveRefused := len(waiting) > 0 || l.unanswerable.passed > l.unanswerable.accepted
	l.mu.Unlock()
	if mayHaveRefused && !errors.Is(err, net.ErrClosed) {
		l.proxy.askVersions(l.peer.Address)
	}
	for _, x := range waiting {
		l.unanswered(x, brokerGone(err))
	}
	l.deliver()
}

func (l *link) unanswered(x *exchange, why string) {
	if x.own != nil {
		close(x.own)
		return
	}
	x.described, x.breaks = &event.Reply{RequestID: x.awaited.ID()}, why
	l.mu.Lock()
	defer l.mu.Unlock()
	x.ready = true
}

func (l *link) arrived(f *wire.Frame) error {
	l.mu.Lock()
	answered := len(l.forwarded) > 0 && (l.forwarded[0].bare ||
		len(f.Bytes) >= 2*wire.SizeField && wire.CorrelationOf(f.Bytes) == l.forwarded[0].header.Correlation)
	if !answered {
		l.mu.Unlock()
		f.Release()
		return errStrayReply
	}
	x := l.forwarded[0]
	l.forwarded = slices.Delete(l.forwarded, 0, 1)
	l.unanswerable.accepted = x.follows
	l.mu.Unlock()
	if x.own != nil {
		x.own <- bytes.Clone(f.Bytes)
		f.Release()
		return nil
	}
	x.frame, x.reply = f, f.Bytes
	if !x.bare {
		l.read(x)
	}
	l.mu.Lock()
	x.ready, x.due = true, time.Now().Add(x.route.HoldReply)
	l.mu.Unlock()
	l.deliver()
	return nil
}

// read takes the broker's reply back through the filters.
func (l *link) read(x *exchange) {
	reply := l.chain.Return(x.route, x.awaited, x.reply)
	x.reply = reply.Frame
	x.described = reply.Described
	x.breaks = reply.Closes
	if x.header.IsLogin() {
		x.described.Error = loginError(x.header, x.reply)
	}
	if x.header.API == kmsg.Fetch && x.traced {
		x.fetched = l.proxy.tracer.identifier.take(l.name, reply)
	}
	if _, isProduce := reply.Body.(*kmsg.ProduceResponse); isProduce {
		l.proxy.progress.Add(1)
		l.proxy.askSizeLimits(x.described)
	}
}

// loginError reads the code at the start of a login's reply, and nothing else of it.
func loginError(h wire.Header, frame []byte) string {
	at := 2 * wire.SizeField
	request := h.API.Request()
	request.SetVersion(h.Version)
	if request.IsFlexible() {
		at++
	}
	if len(frame) < at+2 || binary.BigEndian.Uint16(frame[at:]) == 0 {
		return ""
	}
	return kerr.TypedErrorForCode(int16(binary.BigEndian.Uint16(frame[at:]))).Message
}

// deliver hands the client the replies whose turn has come.
func (l *link) deliver() {
	l.writing.Lock()
	defer l.writing.Unlock()
	for x, lost := l.next(); x != nil; x, lost = l.next() {
		if x.traced {
			// The event goes first, since the client's next request may follow the write at once.
			x.described.Lost = cmp.Or(lost, x.breaks)
			l.proxy.tracer.ended(l, x.described, x.fetched)
		}
		if x.breaks != "" {
			l.cut(x.breaks, false)
		} else {
			// A client that has closed only its sending half still reads. If it has gone, its reader finds that out.
			_, _ = l.client.Write(x.reply)
		}
		x.frame.Release()
	}
}

// next takes the oldest exchange if its reply is due. Nothing is held back for a client that has gone,
// or once the proxy is closing.
func (l *link) next() (x *exchange, lost string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) == 0 || !l.queue[0].ready {
		return nil, ""
	}
	x = l.queue[0]
	if l.timer != nil {
		l.timer.Stop()
	}
	if wait := time.Until(x.due); wait > 0 && l.lost == "" && l.proxy.closing.Err() == nil {
		l.timer = time.AfterFunc(wait, func() {
			defer task.Guard()
			l.deliver()
		})
		return nil, ""
	}
	l.queue = slices.Delete(l.queue, 0, 1)
	l.announceChange()
	return x, l.lost
}
