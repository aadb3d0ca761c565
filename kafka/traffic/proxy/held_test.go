package proxy_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/wire"
)

// gated is a producer behind a proxy that holds its first Produce request at a gate.
type gated struct {
	*kafkatest.Broker
	t        *testing.T
	topic    string
	gate     *wire.Gate
	proxy    *proxy.Proxy
	journal  journal.Journal
	client   *kgo.Client
	filtered atomic.Int64
}

func newGated(t *testing.T, options ...kgo.Opt) *gated {
	g := &gated{Broker: kafkatest.New(t), t: t, gate: wire.NewGate()}
	g.topic = g.Topic(1)
	g.journal.KeepRecent()
	filter := func(call *wire.Call) {
		if call.API == kmsg.Produce && g.filtered.Add(1) == 1 {
			call.Gate = g.gate
		}
	}
	var err error
	g.proxy, err = proxy.Start(g.Cluster(), proxy.Options{
		Emit: g.journal.Append, NewFilter: func(event.Client) wire.Filter { return filter },
	})
	must(t, err)
	t.Cleanup(func() { g.proxy.Close(0) })
	g.client = g.Client(append([]kgo.Opt{
		kgo.SeedBrokers(g.proxy.Address()), kgo.AlwaysRetryEOF(), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(100), kgo.RequiredAcks(kgo.NoAck()),
	}, options...)...)
	return g
}

// send returns when the proxy has traced each value in a request of its own.
func (g *gated) send(values ...string) {
	for _, value := range values {
		before := g.seen().Usage.Sent.Requests
		g.client.Produce(context.Background(), &kgo.Record{Topic: g.topic, Value: []byte(value)}, nil)
		kafkatest.Eventually(g.t, func() error {
			if g.seen().Usage.Sent.Requests == before {
				return fmt.Errorf("%.10q has not been traced", value)
			}
			return nil
		})
	}
}

func (g *gated) seen() *ledger.Client {
	for _, c := range g.journal.Snapshot().Clients {
		return c
	}
	return &ledger.Client{}
}

func (g *gated) awaitLog(records int) {
	kafkatest.Eventually(g.t, func() error {
		if stored := g.Ends(g.topic)[0]; stored != int64(records) {
			return fmt.Errorf("the log has %d of %d records", stored, records)
		}
		return nil
	})
}

func TestRequestsBehindAHeldOneAreTracedAtOnceAndKeepTheirOrder(t *testing.T) {
	t.Parallel()
	g := newGated(t)
	g.send("a", "b", "c")
	kafkatest.Equal(t, "the requests that passed the filters", g.filtered.Load(), 3)
	kafkatest.Equal(t, "the end of the log", g.Ends(g.topic)[0], 0)
	for _, b := range g.seen().Batches {
		kafkatest.Equal(t, "the fault of a waiting request", b.Last().Fault.Kind, event.Hold)
	}
	g.gate.Open()
	g.send("d")
	g.awaitLog(4)
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(g.Log(g.topic)), []string{"a", "b", "c", "d"})
}

func TestHeldRequestsAreKnownNeverToHaveReachedTheBroker(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*gated){
		"the gate is discarded": func(g *gated) { g.gate.Discard() },
		"the client dies":       func(g *gated) { g.client.Close() },
		"the proxy stops":       func(g *gated) { g.proxy.Close(0) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGated(t)
			g.send("a", "b", "c")
			end(g)
			kafkatest.Eventually(t, func() error {
				if lost := g.seen().Verdict.Lost; lost.Least != 3 || lost.Most != 3 {
					return fmt.Errorf("%d to %d records count as lost", lost.Least, lost.Most)
				}
				return nil
			})
			g.gate.Open()
			g.client.Close()
			g.proxy.Close(kafkatest.Patience)
			kafkatest.Equal(t, "the end of the log", g.Ends(g.topic)[0], 0)
		})
	}
}

func TestTheRetryOfADiscardedRequestIsNoPossibleDuplicate(t *testing.T) {
	t.Parallel()
	g := newGated(t, kgo.RequiredAcks(kgo.AllISRAcks()))
	g.send("a")
	g.gate.Discard()
	must(t, g.client.Flush(t.Context()))
	g.client.Close()
	g.proxy.Close(kafkatest.Patience)
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(g.Log(g.topic)), []string{"a"})
	seen := g.seen()
	kafkatest.Equal(t, "retries, possible duplicates and possible losses",
		[]int64{seen.Usage.Sent.Retries, seen.Verdict.Duplicated.Most, seen.Verdict.Lost.Most}, []int64{1, 0, 0})
	kafkatest.Equal(t, "whether the first try was withheld", seen.Batches[0].Attempts[0].Withheld, true)
}

func TestAFullBacklogMakesTheClientWaitAndLosesNothing(t *testing.T) {
	t.Parallel()
	// Each request takes a buffer of 1 MiB, so the 32nd fills the backlog.
	const fit, more = 32, 3
	value := strings.Repeat("x", 600<<10)
	g := newGated(t)
	for range fit {
		g.send(value)
	}
	for range more {
		g.client.Produce(context.Background(), &kgo.Record{Topic: g.topic, Value: []byte(value)}, nil)
	}
	kafkatest.Equal(t, "the end of the log", g.Ends(g.topic)[0], 0)
	kafkatest.Equal(t, "the requests that were read", g.filtered.Load(), fit)
	g.gate.Open()
	g.awaitLog(fit + more)
}
