package wire_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/wire"
	"batchscope/views/words/report"
)

// write is some bytes in one direction of one connection.
type write struct {
	connection int
	fromClient bool
	data       []byte
}

type copyingConn struct {
	net.Conn
	keep func(fromClient bool, data []byte)
}

func (c copyingConn) Write(data []byte) (int, error) {
	c.keep(true, data)
	return c.Conn.Write(data)
}

func (c copyingConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	c.keep(false, into[:n])
	return n, err
}

// capture has a client write a record, read it in a group and commit it, and returns all the bytes that passed.
func capture(t testing.TB, broker *kafkatest.Broker, topic string, options ...kgo.Opt) []write {
	var mu sync.Mutex
	var writes []write
	connections := 0
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		mu.Lock()
		defer mu.Unlock()
		connections++
		id := connections
		return copyingConn{conn, func(fromClient bool, data []byte) {
			mu.Lock()
			defer mu.Unlock()
			writes = append(writes, write{id, fromClient, bytes.Clone(data)})
		}}, err
	}
	client := broker.Client(append(options, kgo.Dialer(dial), kgo.ClientID("app"), kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())...)
	kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Key: []byte("secret-key"), Value: []byte("secret-value")}).FirstErr())
	kafkatest.Must(t, client.CommitRecords(t.Context(), client.PollFetches(t.Context()).Records()...))
	client.Close()
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(writes)
}

// decode plays writes in parts whose sizes come from next. Times and connection ids are left out of the events.
func decode(writes []write, next func() int) (events []event.Event) {
	var decoder wire.Decoder
	streams := map[int]*wire.Stream{}
	for _, w := range writes {
		if streams[w.connection] == nil {
			streams[w.connection] = decoder.NewStream("127.0.0.1", "broker:1", func(e event.Event) {
				e.At = 1
				switch {
				case e.Request != nil:
					e.Request.Connection = int64(w.connection)
				case e.Reply != nil:
					e.Reply.Connection = int64(w.connection)
				case e.Connect != nil:
					e.Connect.Began = 1
				}
				events = append(events, e)
			})
		}
		for part := range slices.Chunk(w.data, next()) {
			if w.fromClient {
				streams[w.connection].FromClient(part)
			} else {
				streams[w.connection].FromBroker(part)
			}
		}
	}
	return events
}

func whole() int { return math.MaxInt }

func TestAClientsBytesGiveTheSameEventsHoweverTheyAreSplit(t *testing.T) {
	t.Parallel()
	broker := kafkatest.New(t)
	topic := broker.Topic(1)
	writes, random := capture(t, broker, topic), rand.New(rand.NewPCG(1, 1))
	events := decode(writes, whole)
	for _, most := range []int{1, 3, 50} {
		kafkatest.Equal(t, "the events", reflect.DeepEqual(decode(writes, func() int { return 1 + random.IntN(most) }), events), true)
	}
	client := ledger.Fold(events...).Snapshot(1).Client(event.Client{ID: "app", Host: "127.0.0.1"})
	kafkatest.Equal(t, "the batch", fmt.Sprint(client.Batches[0].Topic, client.Batches[0].Outcome, client.Batches[0].Offset), fmt.Sprint(topic, event.Stored, int64(0)))
	var said []string
	for _, request := range client.Requests {
		said = append(said, request.API+" "+report.Exchange(text.English, request))
	}
	kafkatest.Says(t, errors.New(strings.Join(said, "\n")), "JoinGroup group "+topic, "assigned "+topic+" p0", "p0 from 0 → "+topic+" p0 0", "OffsetCommit "+topic+" p0 at 1", "LeaveGroup")
}

func TestNoEventHoldsALoginOrARecordsBytes(t *testing.T) {
	t.Parallel()
	broker := kafkatest.Embedded(t)
	events := decode(capture(t, broker, broker.Topic(1)), whole)
	login := kmsg.NewPtrSASLAuthenticateRequest()
	login.SASLAuthBytes = []byte("\x00user\x00secret-password")
	events = append(events, decode([]write{{1, true, kmsg.NewRequestFormatter().AppendRequest(nil, login, 1)}}, whole)...)
	kafkatest.Equal(t, "the last request", events[len(events)-1].Request.API, "SASLAuthenticate")
	written, err := json.Marshal(events)
	kafkatest.Must(t, err)
	for _, secret := range []string{"secret", base64.StdEncoding.EncodeToString([]byte("secret"))} {
		kafkatest.Equal(t, "it holds "+secret, bytes.Contains(written, []byte(secret)), false)
	}
}

// FuzzAStream damages one write of a real run.
func FuzzAStream(f *testing.F) {
	broker := kafkatest.Embedded(f)
	writes := capture(f, broker, broker.Topic(1))
	for i, w := range writes {
		for _, data := range kafkatest.Mutations(w.data)[:20] {
			f.Add(uint(i), data)
		}
	}
	f.Fuzz(func(t *testing.T, at uint, data []byte) {
		damaged := slices.Clone(writes)
		damaged[at%uint(len(writes))].data = data
		events := decode(damaged, whole)
		if folded := ledger.Fold(events...).Snapshot(1).Events; folded != int64(len(events)) {
			t.Errorf("%d of %d events were folded", folded, len(events))
		}
	})
}
