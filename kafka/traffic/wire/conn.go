package wire

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// conn is a tapped connection. franz-go writes each request in one call, and
// reads from one goroutine, only after the request that it awaits was written.
type conn struct {
	net.Conn
	tap          *Tap
	id           int64
	address      string
	replyTimeout time.Duration

	// unread is the rest of the reply that Read is handing over.
	unread []byte

	mu      sync.Mutex
	pending []*Exchange
	// cut is set once a fault has dropped a request: nothing more reaches the broker.
	cut      bool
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
	exchange := c.open(h, len(frame))
	c.tap.observer.Sent(exchange)
	exchange.Batches = nil
	outgoing := frame
	if len(exchange.Recalled) > 0 {
		outgoing = c.tap.decoder.without(exchange.Recalled, h, frame)
	}
	write := c.writeAnswered
	if exchange.Request.NoReply() {
		write = c.writeUnanswered
	}
	if n, err := write(exchange, outgoing); err != nil {
		return n, err
	}
	return len(frame), nil
}

// open reads a request on its way out, and gives it the fault that is due.
func (c *conn) open(h Header, size int) *Exchange {
	request, batches := c.tap.decoder.ReadRequest(h, c.id, c.address, size)
	exchange := &Exchange{Request: request, Batches: batches, awaited: Await(h, request.Connection)}
	if request.Produce != nil {
		request.Fault = c.tap.takeFault()
	}
	kind := request.Fault.Kind
	refused := kind == event.AnswerError && !request.Fault.FollowsAppend()
	if refused {
		exchange.refusal = ErrorReply(h, ErrorCode(request.Fault.Error), "")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	request.Withheld = c.cut || kind == event.DropRequest || refused
	c.cut = c.cut || kind == event.DropRequest && !request.NoReply()
	exchange.Sent = event.Now()
	return exchange
}

func (c *conn) writeAnswered(exchange *Exchange, frame []byte) (n int, err error) {
	c.mu.Lock()
	c.pending = append(c.pending, exchange)
	c.mu.Unlock()
	select {
	case <-c.closed:
		err = net.ErrClosed
	default:
		if !exchange.Request.Withheld {
			n, err = c.Conn.Write(frame)
		}
	}
	if err != nil {
		c.endAll(err)
	}
	return n, err
}

func (c *conn) writeUnanswered(exchange *Exchange, frame []byte) (n int, err error) {
	if delay := exchange.Request.Fault.Delay; delay > 0 {
		select {
		case <-time.After(delay):
		case <-c.closed:
			// The socket closes a moment later, and the request must not slip out meanwhile.
			c.tap.end(exchange, net.ErrClosed)
			return 0, net.ErrClosed
		}
	}
	if !exchange.Request.Withheld {
		n, err = c.Conn.Write(frame)
	}
	c.tap.end(exchange, err)
	return n, err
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
	switch {
	case exchange == nil || !exchange.Request.Withheld:
		if frame, err = c.readFrame(); err != nil {
			return nil, err
		}
	case exchange.Request.Fault.Kind == event.AnswerError:
		frame = exchange.refusal
	}
	exchange = c.takeOldest()
	if exchange == nil {
		return frame, nil
	}
	if frame != nil {
		reply, head := exchange.awaited.Decode(frame)
		exchange.Reply = c.tap.decoder.Describe(exchange.awaited, reply, len(frame))
		if acks, ok := reply.(*kmsg.ProduceResponse); ok && FailAfterAppend(exchange.Request.Fault, acks, exchange.Reply) {
			frame = Reframe(head, acks)
		}
	}
	err = c.hold(exchange.Request.Fault.Delay)
	if err == nil && (frame == nil || exchange.Request.Fault.Kind == event.LoseAck) {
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
