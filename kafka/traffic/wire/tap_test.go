package wire_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

// witness keeps what became of the Produce requests.
type witness struct {
	// recall is the number of batches still to be recalled.
	recall int

	mu    sync.Mutex
	open  int
	ended []*wire.Exchange
}

func (*witness) Dialed(*event.Connect, error) {}

func (w *witness) Sent(exchange *wire.Exchange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open++
	if len(exchange.Batches) > 0 && w.recall > 0 {
		w.recall--
		exchange.Recalled = append(exchange.Recalled, exchange.Request.Batches()[0].TopicPartition)
	}
}

func (w *witness) Ended(exchange *wire.Exchange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open--
	if exchange.Request.Produce != nil {
		w.ended = append(w.ended, exchange)
	}
}

func (w *witness) produced() []*wire.Exchange {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.ended)
}

func tapped(broker *kafkatest.Broker, w *witness, options ...kgo.Opt) (*fault.Injector, *kgo.Client) {
	faults := &fault.Injector{}
	tap := wire.NewTap(&wire.Decoder{}, w, func() wire.Filter { return faults.Filter(event.Client{}) })
	return faults, broker.Client(append(options, kgo.Dialer(tap.Dialer(broker.Cluster().Dial, time.Hour)), kgo.DisableIdempotentWrite())...)
}

func TestTheTapReadsAndRefusesProduceInItsOldAndNewForms(t *testing.T) {
	// These have fixed-size fields, flexible fields, and topic ids.
	for _, version := range []int16{7, 9, 13} {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			t.Parallel()
			broker, versions, w := kafkatest.New(t), kversion.Stable(), &witness{}
			topic := broker.Topic(1)
			versions.SetMaxKeyVersion(kmsg.Produce.Int16(), version)
			faults, client := tapped(broker, w, kgo.MaxVersions(versions))
			faults.Arm(fault.Once(event.Fault{Kind: event.AnswerError, Error: "NOT_ENOUGH_REPLICAS"}))
			kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr())
			var seen []string
			for _, e := range w.produced() {
				sent := e.Request.Batches()[0]
				seen = append(seen, fmt.Sprint(e.Request.Version, sent.Topic == topic, sent.Records, e.Request.Withheld, e.Reply.Error))
			}
			if want := []string{fmt.Sprint(version, true, 1, true, "NOT_ENOUGH_REPLICAS"), fmt.Sprint(version, true, 1, false, "")}; !slices.Equal(seen, want) {
				t.Errorf("the tap saw %q, want %q", seen, want)
			}
			if log := broker.Log(topic); len(log) != 1 {
				t.Errorf("the log holds %d records", len(log))
			}
		})
	}
}

func TestARecalledBatchDoesNotReachTheBrokerAndTheRestOfItsRequestDoes(t *testing.T) {
	// Three brokers lead four partitions, so some request has two batches and some has one.
	for _, partitions := range []int32{1, 4} {
		t.Run(fmt.Sprint(partitions, " partitions"), func(t *testing.T) {
			t.Parallel()
			broker, w := kafkatest.New(t), &witness{recall: 3}
			topic := broker.Topic(partitions)
			_, client := tapped(broker, w, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ManualFlushing())
			for p := range partitions {
				client.Produce(t.Context(), &kgo.Record{Topic: topic, Partition: p}, nil)
			}
			// The client takes a batch that has no answer for one to send again.
			kafkatest.Must(t, client.Flush(t.Context()))
			carried := 0
			for _, exchange := range w.produced() {
				carried += len(exchange.Request.Batches())
			}
			if stored := len(broker.Log(topic)); stored != int(partitions) || carried != stored+3 {
				t.Errorf("%d batches were carried and %d stored", carried, stored)
			}
		})
	}
}

func TestClosingEndsEveryExchangeEvenOneThatIsHeldBack(t *testing.T) {
	for name, acks := range map[string]kgo.Acks{"a reply": kgo.AllISRAcks(), "a request": kgo.NoAck()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker, w := kafkatest.New(t), &witness{}
			faults, client := tapped(broker, w, kgo.RequiredAcks(acks))
			faults.Arm(fault.Once(event.Fault{Delay: time.Hour}))
			client.Produce(t.Context(), &kgo.Record{Topic: broker.Topic(1)}, nil)
			kafkatest.Eventually(t, func() error {
				if !faults.Next().Idle() {
					return fmt.Errorf("%s has not been injected", faults.Next())
				}
				return nil
			})
			client.Close()
			kafkatest.Eventually(t, func() error {
				w.mu.Lock()
				defer w.mu.Unlock()
				if w.open != 0 || len(w.ended) != 1 || w.ended[0].Err == nil {
					return fmt.Errorf("%d exchanges are open, and %d Produce requests have ended", w.open, len(w.ended))
				}
				return nil
			})
		})
	}
}
