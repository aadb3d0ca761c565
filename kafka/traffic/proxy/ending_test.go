package proxy_test

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch/batchtest"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/wire"
)

func produceFrame(acks int16, correlation int32) []byte {
	records := batchtest.Encode(time.Unix(1, 0), kmsg.Record{Value: fmt.Append(nil, "record ", correlation)})
	request := &kmsg.ProduceRequest{Acks: acks, Topics: []kmsg.ProduceRequestTopic{
		{Topic: "orders", Partitions: []kmsg.ProduceRequestTopicPartition{{Records: records}}},
	}}
	return requestFrame(request, 7, correlation)
}

func awaitStored(t *testing.T, b *kafkatest.Broker, topic string, want int) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		if got := len(b.Log(topic)); got != want {
			return fmt.Errorf("the log has %d records, want %d", got, want)
		}
		return nil
	})
}

func TestDelayedRequestsReachTheBrokerWhenTheProxyStops(t *testing.T) {
	t.Parallel()
	for name, clientLeaves := range map[string]bool{"the client has left": true, "the client is still connected": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const records = 150
			b := kafkatest.New(t)
			topic, p := b.Topic(1), kafkatest.Proxy(t, b.Cluster(), "delay=1h,every=1")
			client := p.Client("app", kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.NoAck()))
			for n := range records {
				send(t, client, topic, fmt.Sprint(n))
			}
			if clientLeaves {
				client.Close()
			}
			p.Close(0)
			awaitStored(t, b, topic, records)
			seen := p.Seen("app")
			counts := []int64{seen.Usage.Sent.Records, seen.Verdict.Lost.Least, seen.Usage.Connections.Unconfirmed}
			kafkatest.Equal(t, "the records sent and lost, and the connections in doubt", counts, []int64{records, 0, 0})
		})
	}
}

func TestAnAckIsHandedBackWhileTheProxyStops(t *testing.T) {
	t.Parallel()
	p, client, broker := byHand(t, produceFrame(1, 1))
	request := headerOf(t, broker.next())
	var closing sync.WaitGroup
	closing.Go(func() { p.Close(0) })
	kafkatest.Eventually(t, func() error {
		conn, err := net.Dial("tcp", p.Address())
		if err != nil {
			return nil
		}
		conn.Close()
		return errors.New("the proxy still takes connections")
	})
	ack := wire.ReplyFrame(request, &kmsg.ProduceResponse{Version: request.Version})
	broker.write(ack)
	kafkatest.Equal(t, "the ack", client.next(), ack)
	client.isClosed()
	closing.Wait()
}

func TestABrokerThatClosesAnAcks0ConnectionIsReported(t *testing.T) {
	t.Parallel()
	p, client, broker := byHand(t, produceFrame(0, 1))
	broker.next()
	client.Close()
	kafkatest.Equal(t, "the proxy's last question", headerOf(t, broker.next()).API, kmsg.ApiVersions)
	broker.Close()
	kafkatest.Equal(t, "the connections in doubt", p.Finish().Clients[0].Usage.Connections.Unconfirmed, 1)
}

func TestRecordsForABrokerThatCannotBeReachedAreLost(t *testing.T) {
	t.Parallel()
	gone, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, gone.Close())
	p := kafkatest.Proxy(t, kafkatest.At(t, []string{gone.Addr().String()}).Cluster())
	client := dial(t, p.Address())
	client.write(produceFrame(0, 1), produceFrame(0, 2))
	client.isClosed()
	kafkatest.Equal(t, "the lost records", p.Finish().Clients[0].Verdict.Lost.Least, 2)
}
