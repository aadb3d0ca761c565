// Package wire taps a client's own connections: it sees each request and
// reply as it passes, and can spoil the next Produce request on purpose.
package wire

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
)

// Observer hears of what passes the tap, on the client's goroutines. It must not block.
type Observer interface {
	Dialed(address string, began time.Time, err error)
	// Sent is called just before a request is written, and Ended once when it is answered or lost.
	Sent(*Exchange)
	Ended(*Exchange)
}

// DialFunc opens a connection that is ready for Kafka's protocol, so the tap lies above any TLS.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Tap watches the connections that its dialers make.
type Tap struct {
	observer Observer

	mu     sync.Mutex
	lastID int64
	armed  Fault
	// topics is learnt from metadata replies, since newer Produce requests carry only ids.
	topics map[[16]byte]string
}

// NewTap makes a tap that reports to observer.
func NewTap(observer Observer) *Tap {
	return &Tap{observer: observer, topics: map[[16]byte]string{}}
}

// Dialer wraps dial. A request that has no reply after replyTimeout breaks its connection,
// as in Java; franz-go by itself would wait for the broker's timeout and then its own.
func (t *Tap) Dialer(dial DialFunc, replyTimeout time.Duration) DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		began := time.Now()
		inner, err := dial(ctx, network, address)
		t.observer.Dialed(address, began, err)
		if err != nil {
			return nil, err
		}
		return &conn{Conn: inner, tap: t, address: address, replyTimeout: replyTimeout, closed: make(chan struct{}), redated: make(chan struct{}, 1)}, nil
	}
}

// Arm sets the fault for the next Produce request, in place of any that has not struck.
func (t *Tap) Arm(fault Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.armed = fault
}

// Armed is the fault that has yet to strike.
func (t *Tap) Armed() Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.armed
}

// TopicName gives the name of a topic that a request or reply has by name or by id.
func (t *Tap) TopicName(name string, id [16]byte) string {
	if name != "" {
		return name
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.topics[id]
}

// open reads a request on its way out. It returns nil for bytes that are not one.
func (t *Tap) open(frame []byte, address string) *Exchange {
	exchange, body, ok := readRequest(frame)
	if !ok {
		return nil
	}
	exchange.Address = address
	request := kmsg.ProduceRequest{Version: exchange.Version}
	producing := exchange.API == kmsg.Produce && request.ReadFrom(body) == nil
	exchange.ID, exchange.Fault = t.number(producing)
	if producing {
		exchange.NoReply = request.Acks == 0
		for _, topic := range request.Topics {
			name := t.TopicName(topic.Topic, topic.TopicID)
			for _, p := range topic.Partitions {
				if carried, _, err := batch.Next(p.Records); err == nil {
					exchange.Batches = append(exchange.Batches, Carried{Topic: name, Partition: p.Partition, Batch: carried})
				}
			}
		}
		if exchange.Fault.Harm == AnswerError {
			exchange.refuse(&request, exchange.Fault.Code)
		}
	}
	return exchange
}

func (t *Tap) number(producing bool) (id int64, fault Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastID++
	if producing && t.armed.After > 0 {
		t.armed.After--
	} else if producing {
		fault, t.armed = t.armed, Fault{}
	}
	return t.lastID, fault
}

func (t *Tap) end(exchange *Exchange, err error) {
	exchange.Ended, exchange.Err = time.Now(), err
	if metadata, ok := exchange.Reply.(*kmsg.MetadataResponse); ok {
		t.mu.Lock()
		for _, topic := range metadata.Topics {
			if topic.Topic != nil {
				t.topics[topic.TopicID] = *topic.Topic
			}
		}
		t.mu.Unlock()
	}
	t.observer.Ended(exchange)
}
