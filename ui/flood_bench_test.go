//go:build linux

package ui_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
)

// BenchmarkTailUnderFlood times keys in the program's tail while 500,000 records a second arrive. With no records it is the baseline.
func BenchmarkTailUnderFlood(b *testing.B) {
	program := kafkatest.Program(b)
	for _, records := range []int{0, 2_000_000, 20_000_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			for b.Loop() {
				floodOnce(b, program, records)
			}
		})
	}
}

func floodOnce(b *testing.B, program string, records int) {
	broker := kafkatest.ForLoad(b, program)
	topic := broker.Topic(12, "retention.bytes=16777216", "segment.bytes=8388608")
	terminal, pid, _ := launch(b, program, "-b", broker.Bootstrap(), "--view", "tail", "--topic", topic, "--no-history")
	terminal.WaitFor("No records yet").Press("/").WaitFor("Search")

	flooded := make(chan time.Duration, 1)
	write := broker.Repeater(topic, perBatch, kafkatest.Order(1_000_000))
	go func() { flooded <- flood(b, write, records) }()
	// A key typed at the prompt shows in the next frame, while the tail goes on following above it.
	const leastKeys, keysInALine = 100, 40
	var waits []time.Duration
	for len(flooded) == 0 || len(waits) < leastKeys {
		typed := fmt.Sprintf("line%d", len(waits))
		terminal.Press("ctrl+u").Type(typed).WhenWritten(typed)
		for range keysInALine {
			began := time.Now()
			typed += "x"
			waits = append(waits, terminal.Type("x").WhenWritten(typed).Sub(began))
		}
	}
	if records > 0 {
		terminal.WaitFor(text.Count(records) + " seen")
		b.ReportMetric(float64(records)/(<-flooded).Seconds(), "records/s")
	}
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(kafkatest.Megabytes(b, pid, "VmHWM"), "peak-MB")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "key-p50-ms")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "key-p99-ms")
}

const perSecond, perBatch = 500_000, 1000

// flood writes from three goroutines, so that one slow answer does not hold up the rate.
func flood(b *testing.B, write func(int32) error, records int) time.Duration {
	began := time.Now()
	task.Map([]int{0, 1, 2}, func(first int) error {
		for step := first; step < records/perBatch; step += 3 {
			task.Pause(b.Context(), time.Until(began.Add(time.Duration(step)*perBatch*time.Second/perSecond)))
			if err := write(int32(step % 12)); err != nil {
				b.Error(err)
			}
		}
		return nil
	})
	return time.Since(began)
}
