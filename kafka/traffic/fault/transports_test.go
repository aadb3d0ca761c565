package fault_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

type unobserved struct{}

func (unobserved) Dialed(*event.Connect, error) {}
func (unobserved) Sent(*wire.Exchange)          {}
func (unobserved) Ended(*wire.Exchange)         {}

// transports make a client whose requests pass an injector.
var transports = map[string]func(*testing.T, *kafkatest.Broker, ...kgo.Opt) (*fault.Injector, *kgo.Client){
	"tap": func(_ *testing.T, b *kafkatest.Broker, options ...kgo.Opt) (*fault.Injector, *kgo.Client) {
		faults := &fault.Injector{}
		tap := wire.NewTap(&wire.Decoder{}, unobserved{}, func() wire.Filter { return faults.Filter(event.Client{}) })
		return faults, b.Client(append(options, kgo.Dialer(tap.Dialer(b.Cluster().Dial, time.Hour)))...)
	},
	"proxy": func(t *testing.T, b *kafkatest.Broker, options ...kgo.Opt) (*fault.Injector, *kgo.Client) {
		p := kafkatest.Proxy(t, b.Cluster())
		return &p.Injector, p.Client("app", options...)
	},
}

func TestARuleDoesTheSameInTheTapAndInTheProxy(t *testing.T) {
	t.Parallel()
	// Three brokers lead six partitions, so the request for partition 1 can carry another partition too.
	const partitions = 6
	for typed, want := range map[string]string{
		"error=INVALID_RECORD,partition=1":    "copies [1 0 1 1 1 1], failed [1]",
		"error=REQUEST_TIMED_OUT,partition=1": "copies [1 2 1 1 1 1], failed []",
		"drop-request,partition=1":            "copies [0 1 0 0 0 0], failed []",
		"lose-ack,partition=1":                "copies [0 2 0 0 0 0], failed []",
	} {
		for name, connect := range transports {
			t.Run(name+" "+typed, func(t *testing.T) {
				t.Parallel()
				b := kafkatest.New(t)
				topic := b.Topic(partitions)
				faults, client := connect(t, b, kgo.DisableIdempotentWrite(), kgo.ManualFlushing(),
					kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.AlwaysRetryEOF())
				rule, err := fault.Parse(typed + ",topic=" + topic)
				kafkatest.Must(t, err)
				faults.Arm(rule)

				var mu sync.Mutex
				var failed []int32
				for p := range int32(partitions) {
					// A closed connection can also repeat whatever else is in flight on it.
					if rule.Kind != event.AnswerError && p != 1 {
						continue
					}
					record := &kgo.Record{Topic: topic, Partition: p}
					client.Produce(t.Context(), record, func(_ *kgo.Record, err error) {
						mu.Lock()
						defer mu.Unlock()
						if err != nil {
							failed = append(failed, p)
						}
					})
				}
				kafkatest.Must(t, client.Flush(t.Context()))
				copies := make([]int, partitions)
				for _, record := range b.Log(topic) {
					copies[record.Partition]++
				}
				kafkatest.Equal(t, "the outcome", fmt.Sprintf("copies %v, failed %v", copies, failed), want)
				kafkatest.Equal(t, "injections", faults.Rules()[0].Injected, 1)
			})
		}
	}
}
