package wire

import (
	"context"
	"net"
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
	route   Route
}

// DialFunc opens a connection that is ready for Kafka's protocol, so the tap lies above any TLS.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Tap watches the connections of our own producer, and passes their requests through a filter.
type Tap struct {
	decoder   *Decoder
	observer  Observer
	newFilter func() Filter
}

// NewTap makes a tap that reports to observer. It calls newFilter for each connection.
func NewTap(decoder *Decoder, observer Observer, newFilter func() Filter) *Tap {
	return &Tap{decoder: decoder, observer: observer, newFilter: newFilter}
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
			chain:  NewChain(t.decoder, t.newFilter()),
			closed: make(chan struct{}), deadlineSet: make(chan struct{}, 1),
		}, nil
	}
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
