package proxy

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/resend"
	"batchscope/kafka/traffic/wire"
)

const (
	// When this much is waiting to be traced, further requests are passed on untraced.
	mostQueuedBytes = 32 << 20
	itemBytes       = 512
	// The tracer takes what has gathered this often, which costs less than waking for each frame.
	tracePause = 10 * time.Millisecond
)

// tracer makes the events on a goroutine of its own, so that no client waits for them.
type tracer struct {
	decoder    *wire.Decoder
	emit       func(event.Event)
	wake       chan struct{}
	done       chan struct{}
	identifier identifier

	// These belong to its goroutine.
	matcher  resend.Matcher
	measurer measurer

	mu          sync.Mutex
	queue       []item
	queuedBytes int
	dropped     int64
	stopped     bool
}

// item is an event, or a request that has yet to be read.
type item struct {
	event.Event
	link            *link
	frame           *wire.Frame
	header          wire.Header
	fault           event.Fault
	faultPartitions []event.TopicPartition
	withheld        bool
	fetched         inputs
}

func (i *item) size() int {
	if i.frame != nil {
		return itemBytes + cap(i.frame.Bytes)
	}
	return itemBytes
}

func newTracer(decoder *wire.Decoder, emit func(event.Event)) *tracer {
	t := &tracer{decoder: decoder, emit: emit, wake: make(chan struct{}, 1), done: make(chan struct{})}
	task.Go(t.run)
	return t
}

// add never waits. If there is no room, it drops the item and counts that as the given number of events.
// An item with a count of 0 is never dropped, because it ends something that was traced.
func (t *tracer) add(next item, events int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if events > 0 && t.queuedBytes > mostQueuedBytes {
		t.dropped += events
		return false
	}
	// Taken under the lock, so that the times are in the order of the events.
	next.At = event.Now()
	t.queue, t.queuedBytes = append(t.queue, next), t.queuedBytes+next.size()
	if len(t.queue) == 1 {
		t.signal()
	}
	return true
}

func (t *tracer) signal() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *tracer) tell(e event.Event) { t.add(item{Event: e}, 1) }

// sent reports whether the request is traced. Only then is its reply to be.
func (t *tracer) sent(l *link, f *wire.Frame, call *wire.Call) bool {
	const requestAndReply = 2
	traced := t.add(item{
		Event: event.Event{Client: l.name}, link: l, frame: f.Hold(), header: call.Header,
		fault: call.Fault, faultPartitions: call.FaultPartitions, withheld: call.Outgoing == nil,
	}, requestAndReply)
	if !traced {
		f.Release()
	}
	return traced
}

func (t *tracer) ended(l *link, reply *event.Reply, fetched inputs) {
	t.add(item{Event: event.Event{Client: l.name, Reply: reply}, fetched: fetched}, 0)
}

func (t *tracer) closed(l *link, byClient bool) {
	t.add(item{Event: event.Event{Client: l.name, Disconnect: &event.Disconnect{Connection: l.id, ByClient: byClient}}}, 0)
}

func (t *tracer) close() {
	t.mu.Lock()
	t.stopped = true
	t.mu.Unlock()
	t.signal()
	<-t.done
}

func (t *tracer) run() {
	defer close(t.done)
	idle := time.NewTicker(time.Second)
	defer idle.Stop()
	var items []item
	for stopped := false; !stopped; {
		select {
		case <-t.wake:
			time.Sleep(tracePause)
		case <-idle.C:
			t.matcher.Expire(event.Now())
		}
		t.mu.Lock()
		dropped := t.dropped
		items, t.queue, t.dropped, stopped = t.queue, items[:0], 0, t.stopped
		t.mu.Unlock()
		size := 0
		for i := range items {
			size += items[i].size()
			t.trace(&items[i])
		}
		clear(items)
		if dropped > 0 {
			t.emit(event.Event{At: event.Now(), Gap: &event.Gap{Events: dropped}})
		}
		t.mu.Lock()
		t.queuedBytes -= size
		t.mu.Unlock()
	}
}

func (t *tracer) trace(i *item) {
	switch {
	case i.frame != nil:
		t.traceRequest(i)
		return
	case i.Reply != nil:
		t.matcher.Ended(i.At, i.Reply)
		t.identifier.identifyInputs(i.Reply, i.fetched)
	case i.Disconnect != nil:
		t.matcher.Closed(i.At, i.Client, *i.Disconnect)
	}
	t.emit(i.Event)
}

func (t *tracer) traceRequest(i *item) {
	l := i.link
	request, batches := t.decoder.ReadRequest(i.header, l.id, l.peer.Address, len(i.frame.Bytes))
	// The proxy's own answers are no fault, and keep nothing from the broker that was meant for it.
	request.Fault, request.Withheld = i.fault, i.withheld && !isTelemetry(i.header.API)
	request.FaultPartitions = i.faultPartitions
	// A client that is newer than the proxy asks again in a version that both know.
	request.Undecoded = request.Undecoded && i.header.API != kmsg.ApiVersions
	if l.peer.Broker >= 0 {
		request.Peer = l.peer
	}
	if request.Software != "" {
		l.family = event.FamilyOf(request.Software)
	}
	var telemetry *event.Telemetry
	// Metrics that the cluster has asked for are in a form of its choosing, and are not read.
	if i.header.API == kmsg.PushTelemetry && i.withheld {
		if push, ok := i.header.Request().(*kmsg.PushTelemetryRequest); ok {
			var err error
			telemetry, err = wire.ReadTelemetry(push.Metrics)
			request.Undecoded = err != nil
		}
	}
	if request.Produce != nil {
		t.measurer.measure(i.At, i.Client, l.family, request, batches)
		t.identifier.identifyOutputs(event.Event{At: i.At, Client: i.Client, Request: request}, batches)
		t.matcher.Sent(i.At, i.Client, l.family, request, batches, i.frame.Hold().Release)
	}
	i.frame.Release()
	t.emit(event.Event{At: i.At, Client: i.Client, Request: request})
	if telemetry != nil && len(telemetry.Metrics) > 0 {
		t.emit(event.Event{At: i.At, Client: i.Client, Telemetry: telemetry})
	}
}
