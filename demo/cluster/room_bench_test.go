//go:build linux

package cluster_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/task"
)

// BenchmarkSoakARoomOfFiftyClients has each of fifty clients write 200 records a second to one topic, and read it in one group.
func BenchmarkSoakARoomOfFiftyClients(t *testing.B) {
	const clients, length, sampleEvery = 50, 10 * time.Minute, 10 * time.Second
	b := kafkatest.InOwnProcess(t, kafkatest.Program(t))
	// A quarter of the default, so that the log turns over many times.
	topic := b.Topic(3, "retention.bytes=16777216", "segment.bytes=1048576")
	var written, read atomic.Int64
	var room sync.WaitGroup
	class, dismiss := context.WithCancel(t.Context())
	defer dismiss()
	for student := range clients {
		client := b.Client(kgo.ConsumeTopics(topic), kgo.ConsumerGroup("room"), kgo.ProducerBatchCompression(kgo.NoCompression()))
		room.Go(func() {
			for task.Pause(class, 100*time.Millisecond) {
				records := kafkatest.Values(rand.Int32N(3), slices.Repeat([]string{string(kafkatest.Order(student))}, 20)...)
				for _, record := range records {
					record.Topic = topic
				}
				if err := client.ProduceSync(t.Context(), records...).FirstErr(); err != nil {
					t.Error(err)
					return
				}
				written.Add(int64(len(records)))
			}
		})
		room.Go(func() {
			for class.Err() == nil {
				read.Add(int64(client.PollFetches(class).NumRecords()))
			}
		})
	}
	var resident []float64
	for range length / sampleEvery {
		task.Pause(class, sampleEvery)
		resident = append(resident, kafkatest.Megabytes(t, b.Pid, "VmRSS"))
	}
	dismiss()
	room.Wait()
	t.ReportMetric(float64(written.Load()), "written")
	t.ReportMetric(float64(read.Load()), "read")
	kafkatest.ReportQuarters(t, resident)
}
