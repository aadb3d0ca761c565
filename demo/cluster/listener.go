package cluster

import (
	"bufio"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"

	"batchscope/demo/cluster/conform"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/wire"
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

// checkedConn is a client's connection as kfake sees it. Each request and each reply passes through it whole.
type checkedConn struct {
	net.Conn
	in      *bufio.Reader
	brokers *Brokers
	address string
	// stream is set at the first request, if the connection is tapped.
	begun  bool
	stream atomic.Pointer[wire.Stream]
	// request is the current request as the client sent it, and unread is what kfake has yet to read in its place.
	request *wire.Frame
	unread  []byte
	pending pendingReplies
}

var errNotKafka = errors.New("not a Kafka request")

func (c *checkedConn) Read(into []byte) (int, error) {
	defer task.Guard()
	if len(c.unread) == 0 {
		if err := c.nextRequest(); err != nil {
			if stream := c.stream.Load(); stream != nil {
				stream.Disconnect(err, errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
			}
			return 0, err
		}
	}
	n := copy(into, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *checkedConn) nextRequest() (err error) {
	// kfake has its own copy of the previous request by now.
	c.request.Release()
	c.unread = nil
	if c.request, err = wire.ReadFrame(c.in); err != nil {
		return err
	}
	if !c.begun {
		c.begun = true
		c.stream.Store(c.brokers.tap.open(c.Conn, c.address))
	}
	header, ok := wire.ReadHeader(c.request.Bytes)
	if !ok || header.API.Request() == nil {
		return errNotKafka
	}
	if err := c.brokers.failure.get(); err != nil {
		return err
	}
	if stream := c.stream.Load(); stream != nil {
		stream.FromClient(c.request.Bytes)
	}
	forward, edit := c.brokers.intercept(header, c.request.Bytes, c.address)
	c.pending.add(header.Correlation, edit)
	c.unread = forward
	return nil
}

// Write is given one whole reply at a time.
func (c *checkedConn) Write(frame []byte) (int, error) {
	reply, outcome := frame, conform.Send
	if edit := c.pending.take(wire.CorrelationOf(frame)); edit != nil {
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
