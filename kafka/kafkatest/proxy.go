package kafkatest

import (
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/proxy"
)

// Proxied is a proxy with the journal of its events.
type Proxied struct {
	*proxy.Proxy
	Journal *journal.Journal
	t       testing.TB
	close   func()
}

// Proxy starts one before a cluster, with faults as --fault takes them. It ends with the test.
func Proxy(t testing.TB, cluster *kafka.Cluster, faults ...string) *Proxied {
	t.Helper()
	p := &Proxied{Journal: &journal.Journal{}, t: t}
	p.Journal.KeepRecent()
	var err error
	p.Proxy, err = proxy.Start(cluster, proxy.Options{Emit: p.Journal.Append})
	Must(t, err)
	p.close = sync.OnceFunc(func() { p.Close(Patience) })
	t.Cleanup(func() { p.Close(0) })
	p.Inject(faults...)
	return p
}

// Inject arms more faults.
func (p *Proxied) Inject(faults ...string) {
	p.t.Helper()
	for _, typed := range faults {
		rule, err := fault.Parse(typed)
		Must(p.t, err)
		p.Arm(rule)
	}
}

// Client makes a bare franz-go client of the proxy.
func (p *Proxied) Client(id string, options ...kgo.Opt) *kgo.Client {
	p.t.Helper()
	return (&Broker{Addresses: []string{p.Address()}, t: p.t}).Client(append([]kgo.Opt{kgo.ClientID(id), kgo.AlwaysRetryEOF()}, options...)...)
}

// Seen is what the proxy has seen so far of the latest client with an id.
func (p *Proxied) Seen(id string) *ledger.Client {
	for _, c := range slices.Backward(p.Journal.Snapshot().Clients) {
		if c.ID == id {
			return c
		}
	}
	return &ledger.Client{Client: event.Client{ID: id}}
}

// Finish waits for all clients to have closed their connections, and gives all that was seen.
func (p *Proxied) Finish() ledger.Snapshot {
	p.close()
	return p.Journal.Snapshot()
}
