// Package proxy stands between any Kafka clients and a cluster. It turns their traffic into events, and can inject faults.
//
// Each broker gets a port of its own, and every reply that names a broker is given that port. All else passes unchanged and in order.
// Whatever the proxy does to a request or its reply is a filter in the chain of filters.go.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

// MostConnections is the limit on the clients' connections, all ports together.
const MostConnections = 4096

var errTooMany = unseenClient{&kafka.Problem{
	What: fmt.Sprintf("a connection was refused because the proxy has reached its limit of %d open connections",
		MostConnections),
}}

// Options says how the proxy is to be served.
type Options struct {
	// Port is the bootstrap port. The brokers get those after it, or free ones. 0 picks free ones for all.
	Port int
	// Listen is the host to listen on, and "" for 127.0.0.1. Advertise, if set, is the host that clients are told in place of the one that they reached.
	Listen, Advertise string
	// AllowOtherUsers lets other users of this machine connect although the proxy has a login or a client certificate.
	AllowOtherUsers bool
	// Ports are the brokers' ports from an earlier run, which are opened at once.
	Ports []BrokerPort
	// PortsChanged, if set, is given all of the brokers' ports whenever one is opened or leads to a new address.
	PortsChanged func([]BrokerPort)
	// Content keeps the keys, values and headers of produced records in the events.
	Content bool
	// ReportOnly means that no picture will be drawn of the events, which can then be made with less work.
	ReportOnly bool
	// Faults are armed before the first client connects.
	Faults []fault.Rule
	// NewFilter, if set, makes one more filter for each connection. It comes last in the chain.
	NewFilter func(client event.Client) wire.Filter
	// Emit takes the events, on one goroutine. If it is too slow, events are dropped and counted.
	Emit func(event.Event)
}

// Proxy is a running proxy.
type Proxy struct {
	fault.Injector
	cluster *kafka.Cluster
	options Options
	decoder wire.Decoder
	tracer  *tracer
	// These are the stages of Close. From closing on, faults delay nothing. From stopping on, each connection is ended
	// in order. When life ends, the brokers' connections are closed whatever they still have to do.
	closing, stopping, life stage
	serving                 sync.WaitGroup
	// lastAnswered is the place in the bootstrap list of the address that was last seen to answer.
	lastAnswered atomic.Int32
	// progress counts the Produce requests that brokers have answered or, with acks=0, taken.
	progress atomic.Int64
	// askingVersions is held while a broker is asked for its versions. It guards the time at which one last told them.
	askingVersions sync.Mutex
	versionsTold   time.Time

	mu        sync.Mutex
	bootstrap *port
	brokers   map[int32]*port
	open      int
	closed    bool
	// limitAsked has the topics whose size limit has been asked for.
	limitAsked map[string]bool
	// processes has the process that last connected with each client id.
	processes map[event.Client]event.Process
}

// stage is a context that ends when the proxy reaches one stage of closing.
type stage struct {
	context.Context
	reach context.CancelFunc
}

func newStage() stage {
	ctx, cancel := context.WithCancel(context.Background())
	return stage{ctx, cancel}
}

// ErrLendsLogin refuses to listen beyond loopback.
var ErrLendsLogin = errors.New("the proxy can listen only on loopback when it has a login or client certificate, " +
	"because anyone who can reach it could use them")

// Start listens. It asks the cluster nothing.
func Start(cluster *kafka.Cluster, options Options) (*Proxy, error) {
	host, err := net.ResolveIPAddr("ip", cmp.Or(options.Listen, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	if !host.IP.IsLoopback() && cluster.HasIdentity() {
		return nil, ErrLendsLogin
	}
	options.Listen = host.String()
	listener, err := listen(options.Listen, options.Port)
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		cluster: cluster, options: options, closing: newStage(), stopping: newStage(), life: newStage(),
		bootstrap: &port{TCPListener: listener, broker: -1}, brokers: map[int32]*port{}, limitAsked: map[string]bool{},
	}
	p.decoder.Content, p.decoder.Unhashed, p.decoder.Keyless = options.Content, true, options.ReportOnly
	p.tracer = newTracer(&p.decoder, options.Emit)
	p.ActOn(cluster)
	for _, rule := range options.Faults {
		p.Require(rule)
	}
	if err := p.reopenPorts(options.Ports); err != nil {
		io.Closer(listener).Close()
		p.Close(0)
		return nil, err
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

func (p *Proxy) serve(at *port) {
	p.serving.Add(1)
	task.Go(func() {
		defer p.serving.Done()
		for {
			client, err := at.AcceptTCP()
			if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
				io.Closer(at).Close()
				return
			} else if err != nil {
				// This is the system's limit on open files, which other connections' ends will lift.
				p.refuse(event.Client{}, &kafka.Problem{
					What: "the proxy failed to accept a connection: " + kafka.Cause(err),
					Try:  "Raise the limit on open files",
				})
				task.Pause(p.life, 50*time.Millisecond)
			} else {
				p.admit(newLink(p, at, client))
			}
		}
	})
}

func (p *Proxy) admit(l *link) {
	if p.count(1) > MostConnections {
		p.count(-1)
		io.Closer(l.client).Close()
		p.refuse(l.name, errTooMany)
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

// unseenClient is a reason to turn a client away, after which nothing is known of what it would have done.
type unseenClient struct{ *kafka.Problem }

func (u unseenClient) Unwrap() error { return u.Problem }

func (p *Proxy) refuse(client event.Client, why error) {
	_, unseen := errors.AsType[unseenClient](why)
	p.tracer.tell(event.Event{Client: client, Refusal: &event.Refusal{Problem: kafka.ProblemOf(why), Unseen: unseen}})
}

// Close gives the clients the time of patience to end their connections, and then ends the rest in order: what they have
// written is passed on, and the acks for it are handed back. It returns once the last event has been emitted.
func (p *Proxy) Close(patience time.Duration) {
	// A client may have connected and written just before now, and its connection may not have been accepted yet.
	const lastAcceptWithin = 20 * time.Millisecond

	p.mu.Lock()
	p.closed = true
	for _, at := range append(slices.Collect(maps.Values(p.brokers)), p.bootstrap) {
		// This fails only if the port is closed already.
		_ = at.SetDeadline(time.Now().Add(lastAcceptWithin))
	}
	p.mu.Unlock()

	p.closing.reach()
	stop := sync.OnceFunc(func() {
		p.tracer.add(item{Event: event.Event{Stop: &event.Stop{}}}, 0)
		p.stopping.reach()
	})
	defer time.AfterFunc(patience, stop).Stop()
	defer onStage(p.stopping, p.limitWindUp)()
	p.serving.Wait()
	stop()
	p.life.reach()
	p.EndFaults()
	for _, unused := range p.Unused() {
		p.tracer.add(item{Event: event.Event{UnusedFault: &unused}}, 0)
	}
	p.tracer.close()
}

// limitWindUp keeps a frozen broker from holding up Close. A broker that is only slow gets as long as a client with
// Kafka's default request timeout would give it.
func (p *Proxy) limitWindUp() {
	const silentFor, rounds = 10 * time.Second, 3
	defer p.life.reach()
	for range rounds {
		before := p.progress.Load()
		task.Pause(p.life, silentFor)
		if p.progress.Load() == before {
			return
		}
	}
}
