package wire

import (
	"context"
	"net"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// Observer hears of what passes the tap, on the client's goroutines. It must not block.
type Observer interface {
	Dialed(connect *event.Connect, err error)
	// Sent is called just before a request is written, and Ended once when it is answered or lost.
	Sent(*Exchange)
	Ended(*Exchange)
}

// Exchange is a request and what became of it.
type Exchange struct {
	Sent    event.Time
	Request *event.Request
	// Batches has the bytes of each of Request's batches. They last only through Observer.Sent.
	Batches []batch.Batch
	// Recalled may be set by Observer.Sent, to take the batches for these partitions out of the request.
	Recalled []kafka.TopicPartition

	Ended event.Time
	Reply *event.Reply
	// Err says why the client got no answer.
	Err error

	awaited Awaited
	// refusal is the reply that an AnswerError fault has made.
	refusal []byte
}

// DialFunc opens a connection that is ready for Kafka's protocol, so the tap lies above any TLS.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Tap watches the connections of our own producer, and injects faults into its Produce requests.
type Tap struct {
	decoder  *Decoder
	observer Observer

	mu    sync.Mutex
	armed event.Fault
}

// NewTap makes a tap that reports to observer.
func NewTap(decoder *Decoder, observer Observer) *Tap {
	return &Tap{decoder: decoder, observer: observer}
}

// Dialer wraps dial. A request that has no reply after replyTimeout breaks its connection,
// as in Java; franz-go by itself would wait for the broker's timeout and then its own.
func (t *Tap) Dialer(dial DialFunc, replyTimeout time.Duration) DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		connect := &event.Connect{Peer: t.decoder.Peer(address), Began: event.Now()}
		inner, err := dial(ctx, network, address)
		if err != nil {
			connect.Error = event.Text(kafka.Cause(err))
		}
		t.observer.Dialed(connect, err)
		if err != nil {
			return nil, err
		}
		return &conn{
			Conn: inner, tap: t, id: NewConnection(), address: address, replyTimeout: replyTimeout,
			closed: make(chan struct{}), deadlineSet: make(chan struct{}, 1),
		}, nil
	}
}

// Arm sets the fault for the next Produce request, in place of any that has not been injected.
func (t *Tap) Arm(fault event.Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.armed = fault
}

// Armed is the fault that has yet to be injected.
func (t *Tap) Armed() event.Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.armed
}

// takeFault gives the fault for a Produce request that is leaving.
func (t *Tap) takeFault() (fault event.Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.armed.After > 0 {
		t.armed.After--
	} else {
		fault, t.armed = t.armed, event.Fault{}
	}
	return fault
}

func (t *Tap) end(exchange *Exchange, err error) {
	exchange.Ended, exchange.Err = event.Now(), err
	if exchange.Reply == nil {
		exchange.Reply = &event.Reply{RequestID: exchange.Request.RequestID}
	}
	if err != nil {
		exchange.Reply.Lost = event.Text(kafka.Cause(err))
	}
	t.observer.Ended(exchange)
}
