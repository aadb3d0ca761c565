package producer_test

import (
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/producer"
)

// A round spans several garbage collections, so that each producer pays for its own.
const recordsPerRound = 500_000

// BenchmarkTracedBesideBare gives the two producers rounds in turn, so that a busy machine slows both alike.
func BenchmarkTracedBesideBare(b *testing.B) {
	broker, chosen := kafkatest.New(b), kafkatest.Settings(b)
	topic := broker.Topic(3, "retention.bytes=16777216", "segment.bytes=8388608")
	keys, value := make([][]byte, 1000), make([]byte, 190)
	for i := range keys {
		keys[i] = []byte("key-" + strconv.Itoa(100_000+i))
	}
	var failures atomic.Int64
	count := func(err error) {
		if err != nil {
			failures.Add(1)
		}
	}

	client, err := kgo.NewClient(append(producer.ClientOptions(chosen.Producer()), kgo.SeedBrokers(broker.Addresses...), kgo.DisableClientMetrics())...)
	must(b, err)
	defer client.Close()
	promised := func(_ *kgo.Record, err error) { count(err) }
	bare := func() {
		for i := range recordsPerRound {
			client.Produce(b.Context(), &kgo.Record{Topic: topic, Key: keys[i%len(keys)], Value: value}, promised)
		}
		must(b, client.Flush(b.Context()))
	}

	own := producer.New(broker.Cluster(), chosen, nil)
	defer own.Close()
	received := func(receipt producer.Receipt) { count(receipt.Err) }
	traced := func() {
		defer watch(own)()
		for i := range recordsPerRound {
			count(own.Send(b.Context(), &producer.Message{Topic: topic, Key: keys[i%len(keys)], Value: value}, received))
		}
		must(b, own.Flush(b.Context()))
	}

	tidy := func() {
		if broker.Fake != nil {
			broker.Fake.ApplyRetention()
		}
		runtime.GC()
	}
	rounds := [2]func(){bare, traced}
	bare()
	traced()
	var took [2]time.Duration
	for turn := 0; b.Loop(); turn++ {
		for _, which := range [2]int{turn % 2, 1 - turn%2} {
			tidy()
			began := time.Now()
			rounds[which]()
			took[which] += time.Since(began)
		}
	}
	if failures.Load() > 0 {
		b.Fatalf("%d records failed", failures.Load())
	}
	records := float64(b.N * recordsPerRound)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(records/took[0].Seconds(), "bare-records/s")
	b.ReportMetric(records/took[1].Seconds(), "traced-records/s")
	b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "traced/bare")
	// This takes in the embedded brokers' logs. It should not grow with the number of rounds.
	var memory runtime.MemStats
	tidy()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
}

// watch takes a snapshot ten times a second, as the Flow screen does.
func watch(producer *producer.Producer) (stop func()) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for frames := time.Tick(100 * time.Millisecond); ; {
			producer.Snapshot()
			select {
			case <-frames:
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}
