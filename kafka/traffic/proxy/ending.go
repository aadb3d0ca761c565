package proxy

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

const (
	// Once a client has gone, the broker's acks are still awaited, to learn what it stored.
	// The broker's own limit on a Produce is 30 s by default.
	acksAwaitedFor    = 35 * time.Second
	repliesAwaitedFor = 500 * time.Millisecond

	// After a cut, the client's side is read until the client closes it, or for one of these times. Closing it with
	// requests unread would reset the connection, and the client could lose acks that it was sent.
	closesWithin = 2 * time.Second
	// A client with acks=0 may not read, and then only that reset tells it to stop writing.
	refusedWithin = 20 * time.Millisecond
	// While the proxy stops, acks=0 requests are still passed on until none has come for this long.
	quietAtStop = 250 * time.Millisecond

	proxyStopped = "the proxy has stopped"
)

// cut ends the client's side: it can still read what it has been written, and gets nothing more. Only the first call counts.
func (l *link) cut(why string, byClient bool) {
	l.mu.Lock()
	first, readFor := l.lost == "", closesWithin
	if first {
		l.lost = why
		l.proxy.tracer.closed(l, byClient)
		l.announceChange()
	}
	if why == proxyStopped {
		readFor = quietAtStop
	} else if l.unanswerable.passed > 0 {
		readFor = refusedWithin
	}
	l.mu.Unlock()
	if !first {
		return
	}
	l.holding.reach()
	// These calls fail only on a connection that is closed already.
	if !byClient {
		_ = l.client.CloseWrite()
		_ = l.client.SetReadDeadline(time.Now().Add(readFor))
	}
	_ = l.client.SetWriteDeadline(time.Now().Add(closesWithin))
	task.Go(l.deliver)
}

// closedTo says why a request can no longer be passed on. It is "" if it can.
//
// While the proxy stops, a request that needs a reply stays here. The client would not get the ack and would send the
// records again, so the log would have them twice. A request with acks=0 is never sent again, so it is passed on.
func (l *link) closedTo(h wire.Header) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.held.discarded:
		return cmp.Or(l.lost, heldAndDiscarded)
	case !l.stopping, l.lost != "" && l.lost != proxyStopped:
		return l.lost
	case h.NoReply():
		return ""
	}
	return proxyStopped
}

// turnAway traces the records that a client wrote too late, so that they count as lost or as sent again.
func (l *link) turnAway(h wire.Header, f *wire.Frame, why string) {
	if h.API == kmsg.Produce && l.proxy.tracer.sent(l, f, &wire.Call{Header: h}) {
		l.proxy.tracer.ended(l, &event.Reply{RequestID: wire.Await(h, l.id).ID(), Lost: why}, inputs{})
	}
}

// keepReading allows more time for the acks=0 requests that a client wrote before the proxy stopped.
func (l *link) keepReading() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lost == proxyStopped {
		_ = l.client.SetReadDeadline(time.Now().Add(quietAtStop))
	}
}

// windUp ends a connection when the proxy stops. It passes on the requests that wait in the socket, hands back their
// replies, and only then closes the client's side.
func (l *link) windUp() {
	const quiet, streamsFor = 50 * time.Millisecond, time.Second
	l.holding.reach()
	l.taking.Lock()
	for began, before := time.Now(), int64(-1); l.produces != before && time.Since(began) < streamsFor; {
		before = l.produces
		l.taking.Unlock()
		time.Sleep(quiet)
		l.taking.Lock()
	}
	l.stopping = true
	l.taking.Unlock()
	l.awaitReplies()
	// The last reply has left the queue, and may still be on its way to the client.
	l.writing.Lock()
	defer l.writing.Unlock()
	l.cut(proxyStopped, false)
}

// abandon gives up on a broker that has not finished in time. What the client has written is still read and counted.
func (l *link) abandon() {
	l.cut(proxyStopped, false)
	l.broker.Close()
	time.AfterFunc(quietAtStop, func() { io.Closer(l.client).Close() })
}

func (l *link) awaitReplies() {
	since := time.Now()
	for {
		l.mu.Lock()
		left, changed := len(l.queue), l.nextChange()
		patience := repliesAwaitedFor
		if slices.ContainsFunc(l.queue, (*exchange).awaitsAck) {
			patience = acksAwaitedFor
		}
		l.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-changed:
		case <-time.After(time.Until(since.Add(patience))):
			return
		}
	}
}

// unanswerable follows a connection's acks=0 requests. A broker refuses one by closing the connection, and takes
// requests in order, so any later reply shows that it has accepted them.
type unanswerable struct {
	passed, accepted int64
	last             time.Time
}

func (l *link) countUnanswered() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.proxy.progress.Add(1)
	l.unanswerable.passed++
	l.unanswerable.last = time.Now()
}

// confirmUnanswered asks the broker one more question before its connection is closed, if acks=0 requests are in doubt.
func (l *link) confirmUnanswered() {
	l.mu.Lock()
	requests := l.unanswerable
	l.mu.Unlock()
	if requests.accepted == requests.passed {
		return
	}
	defer time.AfterFunc(acksAwaitedFor, func() { l.broker.Close() }).Stop()
	l.taking.Lock()
	defer l.taking.Unlock()
	err := l.logInIfDue()
	if err == nil {
		err = l.ask(&kmsg.ApiVersionsRequest{}, &kmsg.ApiVersionsResponse{})
	}
	if cause := l.doubt(err); cause != nil {
		unconfirmed := &event.Unconfirmed{Broker: l.peer.Broker, Cause: brokerGone(cause)}
		l.proxy.tracer.tell(event.Event{Client: l.name, Unconfirmed: unconfirmed})
	}
}

// doubt gives the reason to doubt the last acks=0 requests, given the failure of that question, or nil if there is none.
func (l *link) doubt(failure error) error {
	// A broker that closes a connection long after the last request, as it closes an idle one, is not refusing that request.
	const refusalComesWithin = 5 * time.Second
	l.mu.Lock()
	defer l.mu.Unlock()
	closedByBroker := l.brokerErr != nil && !errors.Is(l.brokerErr, net.ErrClosed)
	if failure == nil || closedByBroker && time.Since(l.unanswerable.last) > refusalComesWithin {
		return nil
	}
	return cmp.Or(l.brokerErr, failure)
}

// brokerGone says why a broker's connection has ended.
func brokerGone(err error) string {
	if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
		return "no answer in time"
	}
	return event.Text(kafka.Brief(err))
}
