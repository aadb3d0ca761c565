package wire

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

// Filter decides what becomes of a request. If it does nothing, the request goes on to the next filter, and after the
// last one to the broker. It runs in the connection's path, so the request and those behind it wait until it returns.
type Filter func(*Call)

// Call is a request on its way through a chain of filters. It points into the request's frame, and lasts no longer.
type Call struct {
	// Header is the request as the client wrote it.
	Header
	Route
	// Outgoing is the frame for the broker, or nil if the request is withheld.
	Outgoing []byte
	// Fault and FaultPartitions say what was injected, as in an event.Request.
	Fault           event.Fault
	FaultPartitions []event.TopicPartition

	decoder *Decoder
	// head is the frame up to its body.
	head    []byte
	request kmsg.Request
}

// Route is what the filters have decided about a request, for its connection to carry out.
type Route struct {
	// Answer is the reply that a filter has made in place of the broker.
	Answer []byte
	// Closes says why the connection is closed in place of the reply, or is "".
	Closes string
	// HoldRequest delays the request, and HoldReply its reply or the closing. Each also delays those behind it.
	HoldRequest, HoldReply time.Duration
	// Gate, if set, keeps the request and those behind it from the broker until it is opened. They are discarded if
	// their connection ends first. Later requests still pass the filters as they arrive. Only the proxy obeys it.
	Gate *Gate

	replyFilters []func(*Reply)
}

// Request decodes the body when it is first asked for. It returns nil if the body cannot or must not be read.
func (c *Call) Request() kmsg.Request {
	if c.request == nil {
		c.request = c.Header.Request()
	}
	return c.request
}

// Rewrite sends the broker the changes that were made to the result of Request.
func (c *Call) Rewrite() { c.Outgoing = Reframe(c.head, c.request) }

// Withhold keeps the request from the broker and from the later filters. Unless the request has acks=0, the filter
// must also set Answer or Closes.
func (c *Call) Withhold() { c.Outgoing = nil }

// Respond withholds the request and answers it with a frame. No reply filter sees that answer.
func (c *Call) Respond(frame []byte) {
	c.Withhold()
	c.Answer = frame
}

// OnReply adds a filter for the broker's reply. It is not called for a reply that cannot be decoded.
// A reply passes its filters in the opposite order to the request.
func (c *Call) OnReply(filter func(*Reply)) { c.replyFilters = append(c.replyFilters, filter) }

// Reply is the broker's reply on its way back through the filters.
type Reply struct {
	// Body is nil if the reply cannot or must not be read. A filter that changes it sets Changed.
	Body    kmsg.Response
	Changed bool
	// Described is the reply's event. It tells of the broker's reply until a filter changes it or calls Redescribe.
	Described *event.Reply
	// Closes says why the connection is closed in place of the reply, or is "".
	Closes string
	// Frame is what the client gets. It is brought up to date after the last filter.
	Frame []byte

	decoder *Decoder
	awaited Awaited
}

// Redescribe makes the reply's event tell of Body as it is now.
func (r *Reply) Redescribe() { r.Described = r.decoder.Describe(r.awaited, r.Body, len(r.Frame)) }

// Chain is the filters of one connection.
type Chain struct {
	decoder *Decoder
	filters []Filter
	// broken is the reason why a withheld request will close the connection. No later request may overtake that one.
	broken string
}

// NewChain makes the chain for a connection. Requests pass the filters in the order given.
func NewChain(decoder *Decoder, filters ...Filter) *Chain {
	return &Chain{decoder: decoder, filters: filters}
}

// Pass takes a connection's next request through the filters. Only one goroutine at a time may call it.
func (c *Chain) Pass(h Header, frame []byte) *Call {
	call := &Call{Header: h, Outgoing: frame, decoder: c.decoder, head: frame[:len(frame)-len(h.Body)]}
	if c.broken != "" {
		call.Withhold()
		if !h.NoReply() {
			call.Closes = c.broken
		}
		return call
	}
	for _, filter := range c.filters {
		if filter(call); call.Outgoing == nil {
			c.broken = call.Closes
			call.replyFilters = nil
			break
		}
	}
	return call
}

// Return takes a reply back through the filters that asked for it. frame is the broker's, or else the route's Answer.
func (c *Chain) Return(route Route, awaited Awaited, frame []byte) *Reply {
	body, head := awaited.Decode(frame)
	reply := &Reply{Body: body, Closes: route.Closes, Frame: frame, decoder: c.decoder, awaited: awaited}
	reply.Redescribe()
	if body == nil {
		return reply
	}
	for _, filter := range slices.Backward(route.replyFilters) {
		filter(reply)
	}
	if reply.Changed {
		reply.Frame = Reframe(head, body)
	}
	return reply
}
