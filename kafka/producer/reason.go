package producer

import (
	"slices"
	"sync/atomic"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// callers counts those who are waiting for something, and knows since when there has been one.
type callers struct {
	count atomic.Int32
	since atomic.Int64
}

func (c *callers) enter() {
	if c.count.Add(1) == 1 {
		c.since.Store(int64(event.Now()))
	}
}

func (c *callers) leave() { c.count.Add(-1) }

func (c *callers) waiting() (since event.Time, some bool) {
	return event.Time(c.since.Load()), c.count.Load() > 0
}

// waits is the evidence that a batch was kept waiting.
type waits struct {
	brokers map[string]brokerWait
	// setupEnded is when a connection or a request other than Produce last ended.
	setupEnded event.Time
}

type brokerWait struct{ answered, throttledUntil event.Time }

func (w *waits) note(exchange *wire.Exchange) {
	broker := w.brokers[exchange.Request.Address]
	if exchange.Request.Produce == nil {
		w.setupEnded = exchange.Ended
	} else {
		broker.answered = exchange.Ended
	}
	if pause := exchange.Reply.Throttle; pause > 0 {
		broker.throttledUntil = exchange.Ended.Add(pause)
	}
	w.brokers[exchange.Request.Address] = broker
}

// describe says how a batch that leaves for the first time came to be, and infers why it leaves now.
func (t *tracker) describe(b *pendingBatch, exchange *wire.Exchange) *event.Accumulated {
	// The linger timer starts just before the record is seen to be placed.
	const timerLead = 200 * time.Microsecond
	q, first := b.queue, b.slots[0].entry
	config := &first.session.config
	a := &event.Accumulated{ID: b.id, Linger: config.Linger, Limit: batchLimit(config), First: first.path(), Remaining: q.describe()}
	a.Full = q.overflowed(b, a.Limit)
	placed := a.First.Placed
	ready := placed.Add(a.Linger)
	blockedSince, blocked := t.blocked.waiting()
	flushingSince, flushing := t.flushing.waiting()
	if a.Full {
		ready = min(ready, max(placed, a.Remaining.Since))
	}
	if blocked {
		ready = min(ready, max(placed, blockedSince))
	}
	if flushing {
		ready = min(ready, max(placed, flushingSince))
	}
	switch held := t.waits.held(q, ready, exchange); {
	case held != "":
		a.Reason, a.Waited = held, exchange.Sent.Sub(ready)
	case a.Full:
		a.Reason = event.Full
	case exchange.Sent.Sub(placed)+timerLead >= a.Linger:
		a.Reason = event.Lingered
	case blocked:
		a.Reason = event.BufferFull
	case flushing:
		a.Reason = event.Flushed
	case len(exchange.Batches) > 1:
		a.Reason = event.SentAlong
	default:
		a.Reason = event.SenderBusy
	}
	return a
}

// held names what kept a batch from leaving when it was ready, if that was seen and the wait is worth telling.
func (w *waits) held(q *queue, ready event.Time, exchange *wire.Exchange) event.Reason {
	// A client's first connections and requests take some time in any case.
	const leastThrottled, leastForAnswer, leastForSetup = 10 * time.Millisecond, 100 * time.Millisecond, time.Second
	broker, waited := w.brokers[exchange.Request.Address], exchange.Sent.Sub(ready)
	behindRetry := slices.ContainsFunc(q.pending, func(b *pendingBatch) bool { return b.troubled })
	switch {
	case waited >= leastThrottled && broker.throttledUntil.Sub(ready) >= waited/2:
		return event.Throttled
	case broker.answered.Sub(ready) >= leastForAnswer, waited >= leastForAnswer && behindRetry, w.setupEnded.Sub(ready) >= leastForSetup:
		return event.AwaitedBroker
	}
	return ""
}
