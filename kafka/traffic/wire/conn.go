package wire

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// conn is a tapped connection. franz-go writes each request in one call, and
// reads from one goroutine, only after the request that it awaits was written.
type conn struct {
	net.Conn
	tap          *Tap
	chain        *Chain
	id           int64
	address      string
	replyTimeout time.Duration

	// unread is the rest of the reply that Read is handing over.
	unread []byte

	mu       sync.Mutex
	pending  []*Exchange
	deadline time.Time

	deadlineSet chan struct{}
	closed      chan struct{}
	closeOnce   sync.Once
}

func (c *conn) Write(frame []byte) (int, error) {
	defer task.Guard()
	h, ok := ReadHeader(frame)
	if !ok {
		return c.Conn.Write(frame)
	}
	call := c.chain.Pass(h, frame)
	exchange := c.open(call, len(frame))
	c.tap.observer.Sent(exchange)
	exchange.Batches = nil
	if len(exchange.Recalled) > 0 && call.Outgoing != nil {
		call.WithholdParts(slices.DeleteFunc(call.Parts(), func(part Part) bool {
			return !slices.Contains(exchange.Recalled, call.Locate(part))
		}))
	}
	awaitsReply := !exchange.Request.NoReply()
	if awaitsReply {
		c.mu.Lock()
		c.pending = append(c.pending, exchange)
		c.mu.Unlock()
	}
	err := c.send(call)
	if !awaitsReply {
		c.tap.end(exchange, err)
	}
	if err != nil {
		c.endAll(err)
		return 0, err
	}
	return len(frame), nil
}

// open describes a request that has passed the filters.
func (c *conn) open(call *Call, size int) *Exchange {
	request, batches := c.tap.decoder.ReadRequest(call.Header, c.id, c.address, size)
	request.Fault = call.Fault
	request.FaultPartitions = call.FaultPartitions
	request.Withheld = call.Outgoing == nil
	return &Exchange{
		Sent: event.Now(), Request: request, Batches: batches,
		awaited: Await(call.Header, c.id), route: call.Route,
	}
}

// send writes a request to the broker, unless it is withheld.
func (c *conn) send(call *Call) error {
	if call.HoldRequest > 0 {
		select {
		case <-time.After(call.HoldRequest):
		case <-c.closed:
		}
	}
	select {
	case <-c.closed:
		// The socket closes a moment later, and the request must not slip out meanwhile.
		return net.ErrClosed
	default:
	}
	if call.Outgoing == nil {
		return nil
	}
	_, err := c.Conn.Write(call.Outgoing)
	return err
}

func (c *conn) Read(into []byte) (int, error) {
	defer task.Guard()
	if len(c.unread) == 0 {
		var err error
		if c.unread, err = c.nextReply(); err != nil {
			c.endAll(err)
			return 0, err
		}
	}
	n := copy(into, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *conn) nextReply() (frame []byte, err error) {
	exchange := c.oldest()
	if exchange != nil && exchange.Request.Withheld {
		frame = exchange.route.Answer
	} else if frame, err = c.readFrame(); err != nil {
		return nil, err
	}
	exchange = c.takeOldest()
	if exchange == nil {
		return frame, nil
	}
	closes := frame == nil
	if frame != nil {
		reply := c.chain.Return(exchange.route, exchange.awaited, frame)
		exchange.Reply = reply.Described
		frame = reply.Frame
		closes = reply.Closes != ""
	}
	err = c.hold(exchange.route.HoldReply)
	if err == nil && closes {
		err = io.EOF
	}
	c.tap.end(exchange, err)
	return frame, err
}

func (c *conn) readFrame() ([]byte, error) {
	var size [SizeField]byte
	if _, err := io.ReadFull(c.Conn, size[:]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(size[:])
	if length > LargestFrame {
		// The client has words for that.
		return size[:], nil
	}
	frame := make([]byte, SizeField+length)
	_, err := io.ReadFull(c.Conn, frame[copy(frame, size[:]):])
	return frame, err
}

// hold waits as a slow network would: the read deadline and Close still apply.
func (c *conn) hold(delay time.Duration) error {
	if delay == 0 {
		return nil
	}
	over := time.After(delay)
	for {
		var expired <-chan time.Time
		c.mu.Lock()
		if !c.deadline.IsZero() {
			expired = time.After(time.Until(c.deadline))
		}
		c.mu.Unlock()
		select {
		case <-over:
			return nil
		case <-expired:
			return &net.OpError{Op: "read", Net: "tcp", Err: os.ErrDeadlineExceeded}
		case <-c.closed:
			return net.ErrClosed
		case <-c.deadlineSet:
		}
	}
}

func (c *conn) SetReadDeadline(deadline time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) > 0 {
		if limit := c.pending[0].Sent.Local().Add(c.replyTimeout); deadline.After(limit) {
			deadline = limit
		}
	}
	c.deadline = deadline
	select {
	case c.deadlineSet <- struct{}{}:
	default:
	}
	return c.Conn.SetReadDeadline(deadline)
}

func (c *conn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	c.endAll(net.ErrClosed)
	return c.Conn.Close()
}

func (c *conn) oldest() *Exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return nil
	}
	return c.pending[0]
}

func (c *conn) takeOldest() *Exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return nil
	}
	oldest := c.pending[0]
	c.pending = c.pending[1:]
	return oldest
}

func (c *conn) endAll(err error) {
	for exchange := c.takeOldest(); exchange != nil; exchange = c.takeOldest() {
		c.tap.end(exchange, err)
	}
}
