package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/wire"
)

const (
	// A service that ends this often by itself without doing an input in between is in a crash loop,
	// and is not restarted again.
	mostExits = 5
	// What an instance wrote before its end may take this long to pass the proxy.
	drainsWithin = 2 * time.Second
)

// instance is one run of the service. It has a proxy of its own, so every request is known to be from it.
type instance struct {
	process Process
	proxy   *proxy.Proxy
	roster  rival.Roster
	// gate holds the requests that a scenario keeps from the broker. They are discarded when the instance ends.
	gate *wire.Gate
	// holdsAll means that every request waits at the gate.
	holdsAll bool

	started, connected, ready, ended time.Time
	// dismissed means that the test has ended it or asked it to end, and released that its groups and transactions
	// have been told.
	dismissed, released bool

	// asked has the first offset that it fetched from each partition of the input topic, and fetched the highest
	// offset that it has reached there.
	asked, fetched map[int32]int64
	// advanced is when it last reached a new partition, or got further in what the topic held before the scenario.
	advanced time.Time
	// joining counts its JoinGroup requests that wait for a reply.
	joining int
	// members has how it joins each of its groups.
	members      map[string]rival.Member
	transactions map[string]*transaction
}

func (i *instance) hasEnded() bool { return !i.ended.IsZero() }
func (i *instance) isReady() bool  { return !i.ready.IsZero() }

// hold keeps a request at the instance's gate.
func (i *instance) hold(call *wire.Call) { call.Gate, call.Fault.Kind = i.gate, event.Hold }

// ending says how the instance ended.
func (i *instance) ending() string {
	if err := i.process.Exit(); err != nil {
		return err.Error()
	}
	return "exit status 0"
}

// launch starts an instance, which becomes the service.
func (r *run) launch() {
	if r.halted != nil {
		return
	}
	i := &instance{
		gate: wire.NewGate(), started: time.Now(),
		asked: map[int32]int64{}, fetched: map[int32]int64{}, transactions: map[string]*transaction{},
		members: map[string]rival.Member{},
	}
	var err error
	i.proxy, err = proxy.Start(r.site.Cluster, proxy.Options{
		Emit: r.site.Journal.Append, Content: r.site.Journal.Content,
		NewFilter: func(event.Client) wire.Filter { return func(call *wire.Call) { r.filter(i, call) } },
	})
	if err != nil {
		r.check("start its proxy", err)
		return
	}
	r.printed.note(fmt.Sprintf("Starting instance %d of the service.", len(r.instances)+1))
	if i.process, err = r.Start(i.proxy.Address(), &r.printed); err != nil {
		i.proxy.Close(0)
		r.check("start the service", err)
		return
	}
	r.instances, r.service = append(r.instances, i), i
}

// supervise notes which instances have ended or become ready, and restarts the service as a supervisor would.
func (r *run) supervise() {
	for _, i := range r.instances {
		select {
		case <-i.process.Ended():
			r.noteEnd(i)
		default:
			r.noteReady(i)
		}
	}
	if r.service != nil && r.service.joining > 0 {
		r.work.blocked = time.Now()
	}
	if !r.supervised || !r.service.hasEnded() || r.isInCrashLoop() || !r.service.drained() {
		return
	}
	r.restart()
}

func (r *run) restart() {
	r.release(r.service)
	r.launch()
}

func (r *run) isInCrashLoop() bool { return r.idleExits >= mostExits }

func (r *run) noteEnd(i *instance) {
	if i.hasEnded() {
		return
	}
	i.ended = time.Now()
	i.gate.Discard()
	if !i.dismissed {
		r.printed.note("The service ended by itself (" + i.ending() + ").")
		if i == r.service {
			r.exits++
			r.idleExits++
		}
	}
}

// drained reports whether the proxy has dealt with all that an ended instance had sent.
func (i *instance) drained() bool {
	return i.proxy.Connections() == 0 || time.Since(i.ended) > drainsWithin
}

func (r *run) kill(i *instance) {
	if !i.hasEnded() {
		i.dismissed = true
		i.process.Kill()
		r.noteEnd(i)
	}
}

// release takes an ended instance out of its groups and aborts its transactions. The brokers would do both by
// themselves, but only after timeouts of a minute or so. If it fails, the test waits for those.
func (r *run) release(i *instance) {
	if i.released {
		return
	}
	i.released = true
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), 5*time.Second)
	defer cancel()
	err := i.roster.Evict(ctx, r.site.Cluster)
	if !r.isSuperseded(i) {
		err = errors.Join(err, i.roster.Fence(ctx, r.site.Cluster))
	}
	if err != nil {
		r.printed.note("Failed to end the group membership or the transactions of an instance: " + err.Error())
	}
}

// isSuperseded reports whether a running instance has taken over a transactional id of an ended one.
func (r *run) isSuperseded(i *instance) bool {
	for id := range i.transactions {
		if !r.service.hasEnded() && r.service.transactions[id] != nil {
			return true
		}
	}
	return false
}

// signal sends one of an instance's signals, and halts the run if it cannot.
func (r *run) signal(name string, send func() error) (ok bool) {
	err := send()
	if errors.Is(err, errors.ErrUnsupported) {
		r.stop(halt{
			verdict: NotTested, evidence: "This scenario needs " + name + ", which this system does not have.",
			advice: "Run the test on Linux or macOS, or choose other scenarios with --scenario.",
		})
	}
	return r.check("send "+name+" to the service", err)
}

func (r *run) startTimeout() time.Duration { return cmp.Or(r.StartTimeout, DefaultStartTimeout) }
