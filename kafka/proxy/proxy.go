// Package proxy stands between any Kafka clients and a cluster. It turns their traffic into events, and can inject faults.
//
// Each broker gets a port of its own, and every reply that names a broker is given that port. All else passes unchanged and in order.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/event"
	"batchscope/kafka/task"
	"batchscope/kafka/wire"
)

// MostConnections is the limit on the clients' connections, all ports together.
const MostConnections = 4096

// Options says how the proxy is to be served.
type Options struct {
	// Port is the bootstrap port. The brokers get those after it, or free ones. 0 picks free ones for all.
	Port int
	// Listen is the host to listen on, and "" for 127.0.0.1. Advertise, if set, is the host that clients are told in place of the one that they reached.
	Listen, Advertise string
	// Content keeps the keys, values and headers of produced records in the events.
	Content bool
	// ReportOnly means that no picture will be drawn of the events, which can then be made with less work.
	ReportOnly bool
	// Faults are armed before the first client connects.
	Faults []Rule
	// Emit takes the events, on one goroutine. If it is too slow, events are dropped and counted.
	Emit func(event.Event)
}

// Proxy is a running proxy.
type Proxy struct {
	Faults
	cluster *kafka.Cluster
	options Options
	decoder wire.Decoder
	tracer  *tracer
	// life ends when the connections are to be cut.
	life    context.Context
	end     context.CancelFunc
	serving sync.WaitGroup

	mu        sync.Mutex
	bootstrap *port
	brokers   map[int32]*port
	open      int
	closed    bool
}

// port is where the proxy stands for one broker, or for the bootstrap list.
type port struct {
	net.Listener
	broker int32
	// upstream is guarded by the proxy's lock, since a broker can come back at another address.
	upstream []string
}

func (p *port) number() int { return p.Addr().(*net.TCPAddr).Port }

// ErrLendsLogin refuses to listen beyond loopback.
var ErrLendsLogin = errors.New("the proxy would lend your login or client certificate to anyone who can reach this machine, so it listens only on loopback")

// Start listens. It asks the cluster nothing until a client does.
func Start(cluster *kafka.Cluster, options Options) (*Proxy, error) {
	host, err := net.ResolveIPAddr("ip", cmp.Or(options.Listen, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	if !host.IP.IsLoopback() && cluster.HasIdentity() {
		return nil, ErrLendsLogin
	}
	options.Listen = host.String()
	listener, err := net.Listen("tcp", net.JoinHostPort(options.Listen, strconv.Itoa(options.Port)))
	if err != nil {
		return nil, err
	}
	p := &Proxy{cluster: cluster, options: options, brokers: map[int32]*port{}, bootstrap: &port{listener, -1, cluster.Config().Brokers}}
	p.decoder.Content, p.decoder.Unhashed, p.decoder.Keyless = options.Content, true, options.ReportOnly
	p.tracer = newTracer(&p.decoder, options.Emit)
	p.life, p.end = context.WithCancel(context.Background())
	for _, rule := range options.Faults {
		p.Arm(rule)
	}
	p.serve(p.bootstrap)
	return p, nil
}

// Address is the bootstrap address to give a client.
func (p *Proxy) Address() string {
	host := cmp.Or(p.options.Advertise, p.options.Listen)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, strconv.Itoa(p.bootstrap.number()))
}

// Exposed reports whether other machines may reach the proxy.
func (p *Proxy) Exposed() bool { return !p.bootstrap.Addr().(*net.TCPAddr).IP.IsLoopback() }

// portFor opens a broker's port when a reply first names the broker.
func (p *Proxy) portFor(broker int32, upstream string) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0, net.ErrClosed
	}
	if p.brokers[broker] == nil {
		wanted := 0
		if p.options.Port != 0 {
			wanted = p.options.Port + 1 + len(p.brokers)
		}
		listener, err := net.Listen("tcp", net.JoinHostPort(p.options.Listen, strconv.Itoa(wanted)))
		if err != nil {
			listener, err = net.Listen("tcp", net.JoinHostPort(p.options.Listen, "0"))
		}
		if err != nil {
			return 0, err
		}
		p.brokers[broker] = &port{Listener: listener, broker: broker}
		p.serve(p.brokers[broker])
	}
	p.brokers[broker].upstream = []string{upstream}
	return p.brokers[broker].number(), nil
}

func (p *Proxy) serve(at *port) {
	p.serving.Add(1)
	task.Go(func() {
		defer p.serving.Done()
		for {
			client, err := at.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				// This is the system's limit on open files, which other connections' ends will lift.
				p.refuse(event.Client{}, &kafka.Problem{What: "a connection could not be taken: " + kafka.Cause(err), Try: "Raise the limit on open files"})
				task.Pause(p.life, 50*time.Millisecond)
			} else {
				p.admit(newLink(p, at, client.(*net.TCPConn)))
			}
		}
	})
}

func (p *Proxy) admit(l *link) {
	if p.count(1) > MostConnections {
		p.count(-1)
		io.Closer(l.client).Close()
		p.refuse(l.name, &kafka.Problem{What: fmt.Sprintf("a connection was refused, since %d are open, which is the limit", MostConnections)})
		return
	}
	p.serving.Add(1)
	task.Go(func() {
		defer p.serving.Done()
		defer p.count(-1)
		l.run()
	})
}

// Connections counts the clients' connections that are open.
func (p *Proxy) Connections() int { return p.count(0) }

func (p *Proxy) count(change int) (open int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open += change
	return p.open
}

func (p *Proxy) refuse(client event.Client, why error) {
	p.tracer.tell(event.Event{Client: client, Refusal: &event.Refusal{Problem: event.ProblemOf(why)}})
}

// dial connects to a port's broker, or to the first of the bootstrap list that answers.
func (p *Proxy) dial(at *port) (conn net.Conn, address string, err error) {
	p.mu.Lock()
	upstream := at.upstream
	p.mu.Unlock()
	for _, address = range upstream {
		if conn, err = p.cluster.Dial(p.life, "tcp", address); err == nil {
			break
		}
	}
	return conn, address, err
}

// Reach fails if no client could get through: no broker takes a connection, or the login is refused.
func (p *Proxy) Reach(ctx context.Context) error {
	// Without a login of ours, the cluster may want the clients' own, and would then answer nothing.
	if p.cluster.Login() != nil {
		_, err := p.cluster.Metadata(ctx)
		return err
	}
	conn, address, err := p.dial(p.bootstrap)
	if err != nil {
		return p.cluster.Unreachable(address, err)
	}
	return conn.Close()
}

// Close gives the clients' connections so long to end by themselves. It returns once the last event has been emitted.
func (p *Proxy) Close(patience time.Duration) {
	p.mu.Lock()
	p.closed = true
	p.bootstrap.Close()
	for _, broker := range p.brokers {
		broker.Close()
	}
	p.mu.Unlock()
	defer time.AfterFunc(patience, p.end).Stop()
	p.serving.Wait()
	p.end()
	p.tracer.close()
}
