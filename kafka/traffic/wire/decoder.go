// Package wire turns the bytes between Kafka clients and brokers into events.
//
// A Stream watches any client and changes nothing. A Tap serves our own producer, and the proxy has connections of
// its own. Both pass each request through a Chain of filters, which decide what becomes of it.
package wire

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// Decoder reads the requests and replies of any number of connections to one cluster.
// The zero Decoder is ready, and keeps no content.
type Decoder struct {
	// Content keeps the keys, values and headers of produced records in the events. Set it before the first use.
	Content bool
	// Unhashed leaves out the hash of each batch, for a caller that finds retries record by record.
	Unhashed bool
	// Keyless leaves out the hashes of keys, which only a picture needs.
	Keyless bool

	// These are learnt from Metadata replies: newer requests name a topic only by its id.
	mu         sync.Mutex
	topics     map[[16]byte]string
	brokers    map[string]int32
	partitions map[string]int32
}

// connections numbers those of all decoders, since their events may meet in one recording.
var connections atomic.Int64

// NewConnection numbers a connection.
func NewConnection() int64 { return connections.Add(1) }

// Peer names the broker at an address, as far as Metadata replies have told.
func (d *Decoder) Peer(address string) event.Peer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id, known := d.brokers[address]; known {
		return event.Peer{Broker: id, Address: address}
	}
	return event.Peer{Broker: -1, Address: address}
}

// topicName names a topic that a request or reply has by name or by id.
func (d *Decoder) topicName(name string, id [16]byte) string {
	if name != "" {
		return event.Text(name)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if known, ok := d.topics[id]; ok {
		return known
	}
	return fmt.Sprintf("topic id %x", id)
}

func (d *Decoder) learn(metadata kafka.Metadata) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.topics == nil {
		d.topics, d.brokers, d.partitions = map[[16]byte]string{}, map[string]int32{}, map[string]int32{}
	}
	for _, broker := range metadata.Brokers {
		d.brokers[broker.Address] = broker.ID
	}
	for _, topic := range metadata.Topics {
		if topic.ID != [16]byte{} {
			d.topics[topic.ID] = event.Text(topic.Name)
		}
		if topic.Count() > 0 {
			d.partitions[event.Text(topic.Name)] = topic.Count()
		}
	}
}

func (d *Decoder) partitionCount(topic string) int32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.partitions[topic]
}

// errorName is Kafka's name for a code, and "" for no error.
func errorName(code int16) string {
	if code == 0 {
		return ""
	}
	return kerr.TypedErrorForCode(code).Message
}

func optional(text *string) string {
	if text == nil {
		return ""
	}
	return event.Text(*text)
}

func millis(n int32) time.Duration { return time.Duration(n) * time.Millisecond }
