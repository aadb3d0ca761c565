//go:build linux

package ui_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/demo/testbroker"
	"batchscope/kafka/produce"
	"batchscope/ui/screentest"
	"batchscope/ui/text"
)

// BenchmarkTailUnderFlood times keys in the program's tail while 500,000 records a second arrive. With no records it is the baseline.
func BenchmarkTailUnderFlood(b *testing.B) {
	program := testbroker.Program(b)
	for _, records := range []int{0, 2_000_000, 20_000_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			for b.Loop() {
				floodOnce(b, program, records)
			}
		})
	}
}

func floodOnce(b *testing.B, program string, records int) {
	broker := testbroker.InOwnProcess(b, program)
	topic := broker.Topic(12)
	terminal := screentest.New(b, 120, 40)
	tail := exec.CommandContext(b.Context(), program, "-b", broker.Bootstrap(), "--view", "tail", "--topic", topic, "--no-history")
	tail.Stdin, tail.Stdout, tail.Env = terminal.TTY, terminal.TTY, []string{"TERM=xterm-256color"}
	tail.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testbroker.Must(b, tail.Start())
	terminal.WaitFor("No records yet").Press("/").WaitFor("Search")

	flooded := make(chan time.Duration, 1)
	go func() { flooded <- flood(b, broker, topic, records) }()
	// A key typed at the prompt shows in the next frame, while the tail goes on following above it.
	const leastKeys = 100
	var waits []time.Duration
	for len(flooded) == 0 || len(waits) < leastKeys {
		typed := fmt.Sprintf("key%d", len(waits))
		began := time.Now()
		waits = append(waits, terminal.Press("ctrl+u").Type(typed).WhenWritten(typed).Sub(began))
	}
	if records > 0 {
		terminal.WaitFor(text.Count(records) + " seen")
		b.ReportMetric(float64(records)/(<-flooded).Seconds(), "records/s")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", tail.Process.Pid))
	testbroker.Must(b, err)
	peak, err := strconv.ParseFloat(strings.TrimSpace(regexp.MustCompile(`VmHWM:(.*)kB`).FindStringSubmatch(string(status))[1]), 64)
	testbroker.Must(b, err)
	terminal.Press("ctrl+c")
	testbroker.Must(b, tail.Wait())
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak*1024/1e6, "peak-MB")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "key-p50-ms")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "key-p99-ms")
}

func flood(b *testing.B, broker *testbroker.Broker, topic string, records int) time.Duration {
	const perSecond, perStep = 500_000, 1000
	values := make([][]byte, perStep)
	for n := range values {
		values[n] = testbroker.Order(1_000_000 + n)
	}
	writer := broker.Client(kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MaxBufferedRecords(100_000))
	var pacer produce.Pacer
	pacer.SetRate(perSecond / perStep)
	began := time.Now()
	for step := 0; step < records/perStep && pacer.Wait(b.Context()); step++ {
		lot := make([]kgo.Record, perStep)
		for n := range lot {
			lot[n] = kgo.Record{Topic: topic, Partition: int32(step % 12), Value: values[n]}
			writer.Produce(b.Context(), &lot[n], nil)
		}
	}
	if err := writer.Flush(b.Context()); err != nil {
		b.Error(err)
	}
	return time.Since(began)
}
