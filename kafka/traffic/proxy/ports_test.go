package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/proxy"
	"batchscope/kafka/traffic/wire"
)

// frozen is the address of a broker that takes connections and answers nothing.
func frozen(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func TestANewClientGetsPastAFrozenBootstrapAddress(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic := b.Topic(1)
	p := kafkatest.Proxy(t, kafkatest.At(t, append([]string{frozen(t), frozen(t)}, b.Addresses...)).Cluster())
	must(t, p.Reach(t.Context()))
	send(t, p.Client("app"), topic, "a")
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(b.Log(topic)), []string{"a"})
}

// fixedPort finds some free ports in a row. They lie below those that the system gives out, so no other test takes one.
func fixedPort(t *testing.T) (first int) {
	kafkatest.Eventually(t, func() error {
		first = 10_000 + 10*rand.IntN(800)
		for port := first; port < first+5; port++ {
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				return err
			}
			listener.Close()
		}
		return nil
	})
	return first
}

// startOn gives a proxy that is ready, with the ports that it has told of by then.
func startOn(t *testing.T, b *kafkatest.Broker, port int, earlier []proxy.BrokerPort) (*proxy.Proxy, []proxy.BrokerPort) {
	var mu sync.Mutex
	ports := earlier
	p, err := proxy.Start(b.Cluster(), proxy.Options{
		Port: port, Ports: earlier, Emit: func(event.Event) {},
		PortsChanged: func(changed []proxy.BrokerPort) {
			mu.Lock()
			defer mu.Unlock()
			ports = changed
		},
	})
	must(t, err)
	t.Cleanup(func() { p.Close(0) })
	must(t, p.Reach(t.Context()))
	mu.Lock()
	defer mu.Unlock()
	return p, ports
}

func TestABrokerKeepsItsPortWhenTheProxyRestarts(t *testing.T) {
	b := kafkatest.New(t)
	topic, port := b.Topic(1), fixedPort(t)
	first, ports := startOn(t, b, port, nil)
	kafkatest.Equal(t, "the brokers with a port before any client has come", len(ports), len(b.Addresses))
	for rank, broker := range ports {
		kafkatest.Equal(t, fmt.Sprint("the port of broker ", broker.Broker), broker.Port, port+1+rank)
	}
	client := kafkatest.At(t, []string{first.Address()}).Client(kgo.DisableIdempotentWrite(), kgo.AlwaysRetryEOF())
	send(t, client, topic, "a")
	first.Close(0)

	second, again := startOn(t, b, port, nil)
	kafkatest.Equal(t, "the ports after a restart", again, ports)
	send(t, client, topic, "b")
	kafkatest.Equal(t, "the log", kafkatest.ValuesOf(b.Log(topic)), []string{"a", "b"})
	second.Close(0)

	// The earlier run also knew a broker that is down now, and that had the first port.
	earlier := []proxy.BrokerPort{{Broker: 99, Port: port + 1, Address: frozen(t)}}
	for _, broker := range ports {
		broker.Port++
		earlier = append(earlier, broker)
	}
	third, _ := startOn(t, b, port, earlier)
	metadata, err := kafkatest.At(t, []string{third.Address()}).Admin.BrokerMetadata(t.Context())
	must(t, err)
	for _, broker := range metadata.Brokers {
		at := slices.IndexFunc(earlier, func(known proxy.BrokerPort) bool { return known.Broker == broker.NodeID })
		kafkatest.Equal(t, fmt.Sprint("the remembered port of broker ", broker.NodeID), int(broker.Port), earlier[at].Port)
	}
}

func TestAnAdvertisedAddressThatCannotBeReachedIsNamed(t *testing.T) {
	t.Parallel()
	p, client, broker := byHand(t, requestFrame(kmsg.NewPtrMetadataRequest(), 1, 1))
	nobodyThere := kmsg.MetadataResponseBroker{NodeID: 7, Host: "127.0.0.1", Port: 1}
	advertised := &kmsg.MetadataResponse{Version: 1, Brokers: []kmsg.MetadataResponseBroker{nobodyThere}}
	broker.write(wire.ReplyFrame(headerOf(t, broker.next()), advertised))
	must(t, advertised.ReadFrom(client.next()[8:]))
	client.Close()
	second := dial(t, fmt.Sprint("127.0.0.1:", advertised.Brokers[0].Port))
	second.write(requestFrame(kmsg.NewPtrApiVersionsRequest(), 0, 1))
	second.isClosed()
	kafkatest.Says(t, kafka.ErrorOf(p.Finish().Refusals[0].Problem), "127.0.0.1:1 ", "advertised.listeners")
}
