// Package wire turns the bytes between Kafka clients and brokers into events.
//
// A Stream watches any client and changes nothing. A Tap serves our own producer: it can also inject a fault.
package wire

import (
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/event"
)

const (
	sizeField = 4
	// What claims to be larger is not Kafka's protocol. This is Apache Kafka's default limit.
	largestFrame = 100 << 20
)

// Decoder reads the requests and replies of any number of connections to one cluster.
// The zero Decoder is ready, and keeps no content.
type Decoder struct {
	// Content keeps the keys, values and headers of produced records in the events. Set it before the first use.
	Content bool

	// These are learnt from Metadata replies: newer requests name a topic only by its id.
	mu      sync.Mutex
	topics  map[[16]byte]string
	brokers map[string]int32
}

// connections numbers those of all decoders, since their events may meet in one recording.
var connections atomic.Int64

func (d *Decoder) peer(address string) event.Peer {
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
		d.topics, d.brokers = map[[16]byte]string{}, map[string]int32{}
	}
	for _, broker := range metadata.Brokers {
		d.brokers[broker.Address] = broker.ID
	}
	for _, topic := range metadata.Topics {
		if topic.ID != [16]byte{} {
			d.topics[topic.ID] = event.Text(topic.Name)
		}
	}
}

// header is the start of a request.
type header struct {
	api         kmsg.Key
	version     int16
	correlation int32
	clientID    string
	// body points into the frame.
	body []byte
}

// readHeader reports false for bytes that are not one whole request.
func readHeader(frame []byte) (h header, ok bool) {
	r := kbin.Reader{Src: frame}
	size := r.Int32()
	h = header{api: kmsg.Key(r.Int16()), version: r.Int16(), correlation: r.Int32()}
	if id := r.NullableString(); id != nil {
		h.clientID = event.Text(*id)
	}
	request := h.api.Request()
	if !r.Ok() || int(size) != len(frame)-sizeField || request == nil {
		return header{}, false
	}
	request.SetVersion(h.version)
	if request.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	h.body = r.Src
	return h, r.Ok()
}

// readable reports whether the bodies of this request and of its reply may be read.
func (h header) readable() bool {
	isLogin := h.api == kmsg.SASLHandshake || h.api == kmsg.SASLAuthenticate
	return !isLogin && h.version >= 0 && h.version <= h.api.Request().MaxVersion()
}

// sized fills in a frame's size field.
func sized(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeField))
	return frame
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
