package cluster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync/atomic"

	"batchscope/demo/cluster/conform"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/wire"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// listener keeps from kfake what is not a Kafka request: it would
// reserve a gigabyte for a browser's "GET ", and panic on an unknown API key.
type listener struct {
	net.Listener
	advertised string
	brokers    *Brokers
}

// listen takes only the port from kfake's address.
func (o Options) listen(brokers *Brokers) func(network, address string) (net.Listener, error) {
	return func(network, address string) (net.Listener, error) {
		_, port, _ := net.SplitHostPort(address)
		inner, err := net.Listen(network, net.JoinHostPort(o.ListenHost(), port))
		if err != nil {
			return nil, err
		}
		return listener{inner, o.AdvertisedHost(), brokers}, nil
	}
}

// Addr is what kfake advertises.
func (l listener) Addr() net.Addr {
	_, port, _ := net.SplitHostPort(l.Listener.Addr().String())
	return hostPort(net.JoinHostPort(l.advertised, port))
}

type hostPort string

func (hostPort) Network() string  { return "tcp" }
func (a hostPort) String() string { return string(a) }

func (l listener) Accept() (net.Conn, error) {
	<-l.brokers.loaded
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &checkedConn{Conn: conn, in: bufio.NewReader(conn), brokers: l.brokers, address: l.Addr().String()}, nil
}

type checkedConn struct {
	net.Conn
	in      *bufio.Reader
	brokers *Brokers
	address string
	// stream is set at the first request, if the connection is tapped.
	begun  bool
	stream atomic.Pointer[wire.Stream]
	// frame is what kfake has yet to read of the current request: the bytes of an intercepted one, or else how many are to come.
	frame []byte
	left  int
	// whole is the memory for intercepted requests. kfake has its own copy of one before the next is read.
	whole   bytes.Buffer
	pending pendingReplies
}

const sizeField, keyField, versionField, correlationField = 4, 2, 2, 4

// largestKeptBuffer is enough for the Produce requests of a client with default settings.
const largestKeptBuffer = 4 << 20

var errNotKafka = errors.New("not a Kafka request")

func (c *checkedConn) Read(into []byte) (int, error) {
	defer task.Guard()
	n, err := c.read(into)
	if stream := c.stream.Load(); stream != nil && err != nil {
		stream.Close(err)
	}
	return n, err
}

// tapRequest is given the bytes as the client sent them, before any correction.
func (c *checkedConn) tapRequest(sent []byte) {
	if stream := c.stream.Load(); stream != nil {
		stream.FromClient(sent)
	}
}

func (c *checkedConn) read(into []byte) (int, error) {
	if c.left == 0 && len(c.frame) == 0 {
		if err := c.nextRequest(); err != nil {
			return 0, err
		}
	}
	if len(c.frame) > 0 {
		n := copy(into, c.frame)
		c.frame = c.frame[n:]
		return n, nil
	}
	n, err := c.in.Read(into[:min(len(into), c.left)])
	c.left -= n
	c.tapRequest(into[:n])
	return n, err
}

func (c *checkedConn) nextRequest() error {
	// The largest is Apache Kafka's default limit; the smallest is a bare header.
	const smallest, largest = 10, 100 << 20
	head, err := c.in.Peek(sizeField + keyField)
	if err != nil {
		return err
	}
	if !c.begun {
		c.begun = true
		c.stream.Store(c.brokers.tap.open(c.RemoteAddr(), c.address))
	}
	size, key := binary.BigEndian.Uint32(head), int16(binary.BigEndian.Uint16(head[sizeField:]))
	if size < smallest || size > largest || kmsg.RequestForKey(key) == nil {
		return errNotKafka
	}
	if err := c.brokers.failure.get(); err != nil {
		return err
	}
	const correlationAt = sizeField + keyField + versionField
	if head, err = c.in.Peek(correlationAt + correlationField); err != nil {
		return err
	}
	correlation := int32(binary.BigEndian.Uint32(head[correlationAt:]))
	if !isIntercepted(kmsg.Key(key)) {
		c.pending.add(correlation, nil)
		c.left = sizeField + int(size)
		return nil
	}
	// The buffer grows as bytes arrive, so a size that is only claimed takes no memory.
	c.whole.Reset()
	if _, err := io.CopyN(&c.whole, c.in, sizeField+int64(size)); err != nil {
		return err
	}
	c.tapRequest(c.whole.Bytes())
	frame, edit := c.brokers.intercept(c.whole.Bytes(), c.address)
	if c.whole.Cap() > largestKeptBuffer {
		c.whole = bytes.Buffer{}
	}
	c.pending.add(correlation, edit)
	c.frame = frame
	return nil
}

// Write is given one whole reply at a time.
func (c *checkedConn) Write(frame []byte) (int, error) {
	reply, outcome := frame, conform.Send
	if edit := c.pending.take(int32(binary.BigEndian.Uint32(frame[sizeField:]))); edit != nil {
		reply, outcome = edit(frame)
	}
	switch outcome {
	case conform.Withhold:
		return len(frame), nil
	case conform.HangUp:
		return 0, net.ErrClosed
	}
	// The reply may say that something was stored which was not.
	if err := c.brokers.failure.get(); err != nil {
		return 0, err
	}
	if stream := c.stream.Load(); stream != nil {
		defer task.Guard()
		stream.FromBroker(reply)
	}
	_, err := c.Conn.Write(reply)
	return len(frame), err
}
