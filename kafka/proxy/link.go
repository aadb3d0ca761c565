package proxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/event"
	"batchscope/kafka/task"
	"batchscope/kafka/wire"
)

const (
	// A connection that sends nothing, as a health check's, must not keep its place for ever.
	firstRequestWithin = 30 * time.Second
	// Once a client has gone, the broker's acks are still awaited, to learn what it stored. Its own limit on a Produce is 30 s by default.
	acksAwaitedFor, repliesAwaitedFor = 35 * time.Second, 500 * time.Millisecond
	// Only a connection with larger requests gets the large buffer, with which one of the usual batch.size takes one read.
	smallBuffer, largeBuffer = 4 << 10, 32 << 10
)

// link is a client's connection and the one to its broker. One goroutine reads each.
type link struct {
	proxy  *Proxy
	port   *port
	id     int64
	client *net.TCPConn
	broker net.Conn
	// name and peer are set by the first request.
	name event.Client
	peer event.Peer

	// These belong to the goroutine that reads the client.
	// bareLogin is set after a SaslHandshake v0, since the login then follows with no request headers.
	bareLogin bool
	// dropping is set once a fault has dropped a request: nothing more reaches the broker.
	dropping bool
	renewAt  time.Time
	// family belongs to the tracer's goroutine.
	family event.Family

	// writing is held while replies are handed to the client.
	writing sync.Mutex

	mu sync.Mutex
	// queue has the requests whose turn to be answered has not passed, oldest first, and forwarded those that the broker has yet to answer.
	queue, forwarded []*exchange
	// lost says why the client gets no more replies, and brokerErr why the broker gives none.
	lost      string
	brokerErr error
	// timer waits for a reply that is held back.
	timer *time.Timer
	// shrunk is signalled when queue gets shorter.
	shrunk chan struct{}
}

func newLink(p *Proxy, at *port, client *net.TCPConn) *link {
	host, _, _ := net.SplitHostPort(client.RemoteAddr().String())
	return &link{proxy: p, port: at, id: wire.NewConnection(), client: client, name: event.Client{Host: host}, shrunk: make(chan struct{}, 1)}
}

func (l *link) run() {
	defer io.Closer(l.client).Close()
	began, in := event.Now(), bufio.NewReaderSize(l.client, smallBuffer)
	stop := context.AfterFunc(l.proxy.life, func() { io.Closer(l.client).Close() })
	first, err := l.readFirst(in)
	stop()
	if err != nil {
		l.explain(err)
		return
	}
	defer first.release()
	h, _ := wire.ReadHeader(first.bytes)
	l.name.ID = h.ClientID
	if !l.connect(began) {
		return
	}
	defer context.AfterFunc(l.proxy.life, func() {
		l.cut("the proxy has stopped", false)
		io.Closer(l.client).Close()
		time.AfterFunc(repliesAwaitedFor, func() { l.broker.Close() })
	})()
	var replies sync.WaitGroup
	replies.Go(func() {
		defer task.Guard()
		l.readReplies()
	})
	err = l.readRequests(first.hold(), in)
	if l.explain(err) {
		l.cut(kafka.Brief(err), false)
	}
	l.cut("the client closed the connection first", true)
	l.awaitReplies()
	l.broker.Close()
	replies.Wait()
}

var (
	errTLS = &kafka.Problem{
		What: "a client began with TLS, and the proxy speaks plaintext",
		Try:  "Set its security.protocol to PLAINTEXT: the proxy takes the cluster's TLS settings and login from -F",
	}
	errNotKafka = &kafka.Problem{What: "a connection was closed, since its bytes are not Kafka's protocol"}
)

// readFirst looks at the bytes as they come, so that what is not Kafka's protocol is refused without waiting for more.
func (l *link) readFirst(in *bufio.Reader) (*frame, error) {
	if err := l.client.SetReadDeadline(time.Now().Add(firstRequestWithin)); err != nil {
		return nil, err
	}
	const tlsHandshake, tlsMajor = 0x16, 0x03
	start, err := in.Peek(wire.SizeField)
	switch {
	case err != nil:
		return nil, err
	case start[0] == tlsHandshake && start[1] == tlsMajor:
		return nil, errTLS
	// Text, such as HTTP, begins with a printable byte.
	case start[0] >= ' ' || binary.BigEndian.Uint32(start) < wire.RequestStart-wire.SizeField:
		return nil, errNotKafka
	}
	first, err := l.readRequest(in)
	if err != nil {
		return nil, err
	}
	return first, l.client.SetReadDeadline(time.Time{})
}

func (l *link) readRequest(in *bufio.Reader) (*frame, error) {
	size, err := in.Peek(wire.SizeField)
	if err != nil {
		return nil, err
	}
	if claimed := binary.BigEndian.Uint32(size); claimed <= wire.LargestFrame && !l.bareLogin {
		start, err := in.Peek(min(wire.RequestStart, wire.SizeField+int(claimed)))
		if err != nil {
			return nil, err
		}
		if !wire.BeginsRequest(start) {
			return nil, errNotKafka
		}
	}
	return readFrame(in)
}

// explain tells of an error that is a refusal of the proxy's own, and reports whether it is one.
func (l *link) explain(err error) bool {
	if large, is := errors.AsType[sizeProblem](err); is {
		err = large.Problem
	}
	_, own := errors.AsType[*kafka.Problem](err)
	if own {
		l.proxy.refuse(l.name, err)
	}
	return own
}

func (l *link) connect(began event.Time) bool {
	broker, address, err := l.proxy.dial(l.port)
	l.broker, l.peer = broker, event.Peer{Broker: l.port.broker, Address: address}
	if l.port.broker < 0 {
		l.peer = l.proxy.decoder.Peer(address)
	}
	connect := &event.Connect{Peer: l.peer, Began: began, Proxied: true}
	if err != nil {
		connect.Error = event.Text(kafka.Cause(err))
		l.explain(l.proxy.cluster.Unreachable(address, err))
	}
	l.proxy.tracer.tell(event.Event{Client: l.name, Connect: connect})
	return err == nil
}

// cut ends the client's side: what it has been written it can still read, and nothing more is passed on. Only the first call counts.
func (l *link) cut(why string, byClient bool) {
	l.mu.Lock()
	first := l.lost == ""
	if first {
		l.lost = why
		l.proxy.tracer.closed(l, byClient)
	}
	l.mu.Unlock()
	if !first {
		return
	}
	// Closing with requests unread would reset the connection, and the client could lose acks that it was sent.
	// Both calls fail only on a connection that is closed already.
	const closesWithin = 2 * time.Second
	if !byClient {
		_, _ = l.client.CloseWrite(), l.client.SetReadDeadline(time.Now().Add(closesWithin))
	}
	_ = l.client.SetWriteDeadline(time.Now().Add(closesWithin))
	task.Go(l.deliver)
}

func (l *link) awaitReplies() {
	since := time.Now()
	for {
		patience := repliesAwaitedFor
		l.mu.Lock()
		left := len(l.queue)
		for _, x := range l.forwarded {
			if x.header.API == kmsg.Produce {
				patience = acksAwaitedFor
			}
		}
		l.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-l.shrunk:
		case <-time.After(time.Until(since.Add(patience))):
			return
		}
	}
}

// brokerGone words why a broker's connection has ended.
func brokerGone(err error) string {
	if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
		return "no answer in time"
	}
	return event.Text(kafka.Brief(err))
}
