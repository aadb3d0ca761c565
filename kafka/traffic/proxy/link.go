package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// Only a connection with larger requests gets the large buffer, with which one of the usual batch.size takes one read.
const smallBuffer, largeBuffer = 4 << 10, 32 << 10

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
	// chain is set before the first request is taken.
	chain *wire.Chain
	// ownerKnown means that the client's end was found on this machine.
	ownerKnown bool

	// taking is held while a request is dealt with. It guards the fields after it.
	taking sync.Mutex
	// bareLogin is set after a SaslHandshake v0, since the login then follows with no request headers.
	bareLogin bool
	// stopping is set once the proxy no longer passes on requests that need a reply.
	stopping bool
	renewAt  time.Time
	produces int64
	held     backlog

	// holding ends with the client's side, or when the proxy stops. The requests that are then held are discarded.
	holding stage

	// family belongs to the tracer's goroutine.
	family event.Family

	// writing is held while replies are handed to the client.
	writing sync.Mutex

	mu sync.Mutex
	// queue has the requests whose turn to be answered has not passed, oldest first, and forwarded those that the broker has yet to answer.
	queue, forwarded []*exchange
	unanswerable     unanswerable
	// lost says why the client gets no more replies, and brokerErr why the broker gives none.
	lost      string
	brokerErr error
	// timer waits for a reply that is held back.
	timer *time.Timer
	// changed is closed when queue gets shorter or lost is set. It is nil while nobody waits for that.
	changed chan struct{}
}

func newLink(p *Proxy, at *port, client *net.TCPConn) *link {
	host, _, _ := net.SplitHostPort(client.RemoteAddr().String())
	l := &link{
		proxy: p, port: at, id: wire.NewConnection(), client: client, name: event.Client{Host: host}, holding: newStage(),
	}
	l.held.shorter.L = &l.taking
	return l
}

// nextChange needs the link's lock.
func (l *link) nextChange() <-chan struct{} {
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.changed
}

// announceChange needs the link's lock.
func (l *link) announceChange() {
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

func (l *link) run() {
	defer io.Closer(l.client).Close()
	began, in := event.Now(), bufio.NewReaderSize(l.client, smallBuffer)
	refusal := l.identify()
	first, err := l.greet(in)
	if err != nil {
		l.explain(err)
		return
	}
	if !l.explain(refusal) {
		refusal = l.connect(began)
	}
	if refusal != nil {
		// The client may have written records already, and those must be counted.
		l.lost = brokerGone(refusal)
		_ = l.client.SetReadDeadline(time.Now().Add(refusedWithin))
		_ = l.readRequests(first, in)
		return
	}
	defer onStage(l.proxy.closing, l.deliver)()
	defer onStage(l.proxy.stopping, l.windUp)()
	defer onStage(l.proxy.life, l.abandon)()
	var replies sync.WaitGroup
	replies.Go(func() {
		defer task.Guard()
		l.readReplies()
	})
	if err := l.readRequests(first, in); l.explain(err) {
		l.cut(kafka.Brief(err), false)
	}
	l.cut("the client closed the connection first", true)
	l.held.releasing.Wait()
	l.awaitReplies()
	l.confirmUnanswered()
	l.broker.Close()
	replies.Wait()
}

// onStage runs act on a goroutine of its own when the proxy reaches a stage, unless cancel was called before.
func onStage(reached stage, act func()) (cancel func() bool) {
	return context.AfterFunc(reached, func() {
		defer task.Guard()
		act()
	})
}

// explain tells of an error that is a refusal of the proxy's own, and reports whether it is one.
func (l *link) explain(err error) bool {
	_, own := errors.AsType[*kafka.Problem](err)
	if own {
		l.proxy.refuse(l.name, err)
	}
	return own
}

func (l *link) connect(began event.Time) error {
	broker, address, err := l.proxy.dial(l.proxy.life, l.port)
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
	return err
}
