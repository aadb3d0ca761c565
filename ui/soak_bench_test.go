//go:build apache && linux

package ui_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
)

// BenchmarkSoakWithRollingRestarts leaves the program on Flow for twenty minutes, sending, while each node in turn stops and starts.
func BenchmarkSoakWithRollingRestarts(t *testing.B) {
	const length, rest = 20 * time.Minute, 30 * time.Second
	b := kafkatest.New(t)
	topic := b.Topic(6, "min.insync.replicas=2")
	term, pid, began := launch(t, kafkatest.Program(t), "-b", b.Bootstrap(), "--view", "flow", "--topic", topic)
	term.WaitFor("Our producer is idle")
	for !strings.Contains(term.Screen(), "run at 500 ") {
		before := term.Screen()
		term.Press("+").Until("another rate", func(screen string) bool { return rateOffered.FindString(screen) != rateOffered.FindString(before) })
	}
	term.Press("space").WaitFor("Send sample records").Press("y").WaitFor("batches sent")
	var resident []float64
	for turn := int32(0); time.Since(began) < length; turn++ {
		b.Disable("stop", 1+turn%3)()
		// The time under load is what is measured.
		task.Pause(t.Context(), rest)
		resident = append(resident, kafkatest.Megabytes(t, pid, "VmRSS"))
	}
	tally := term.Press("space").WaitForMatch(`([\d,]+) records: ([\d,]+) stored`)
	log, distinct := b.Log(topic), map[string]bool{}
	for _, record := range log {
		distinct[string(record.Value)] = true
	}
	kafkatest.Equal(t, "sent, acknowledged and distinct", []string{tally[1], tally[2], text.Count(len(distinct))}, slices.Repeat([]string{text.Count(len(log))}, 3))
	t.ReportMetric(float64(len(log)), "records")
	t.ReportMetric(float64(len(resident)), "restarts")
	kafkatest.ReportQuarters(t, resident)
}

var rateOffered = regexp.MustCompile(`run at [\d,]+ `)
