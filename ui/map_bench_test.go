//go:build linux

package ui_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/task"
)

// BenchmarkMapOfALargeCluster opens the map of 5,000 topics and 5,000 groups. The baseline is a bare client's one
// request for all metadata. It leaves its topics behind, so on Apache Kafka it wants a cluster of its own.
func BenchmarkMapOfALargeCluster(t *testing.B) {
	// The idle time is long enough to include a second survey of the whole cluster.
	const shownGoal, watched = 2 * time.Second, 130 * time.Second
	program := kafkatest.Program(t)
	b := kafkatest.ForLoad(t, program)
	enlarge(t, b)
	asked := time.Now()
	_, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), b.Client())
	kafkatest.Must(t, err)
	t.ReportMetric(millis(time.Since(asked)), "baseline-ms")

	term, pid, began := launch(t, program, "-b", b.Bootstrap(), "--view", "map", "--topic", "topic-2500")
	shown := term.WhenWritten("group-2500").Sub(began)
	startUp := kafkatest.ProcessTime(t, pid)
	term.WaitFor("not shown", "lag 0")
	var worstKey time.Duration
	for range 20 {
		pressed := time.Now()
		worstKey = max(worstKey, term.Press("down", "f1").WhenWritten("Help: ").Sub(pressed))
		term.Press("f1").WaitForNo("Help: ")
	}
	used := kafkatest.ProcessTime(t, pid)
	// The pause is what is measured.
	task.Pause(t.Context(), watched)
	idle := 100 * float64(kafkatest.ProcessTime(t, pid)-used) / float64(watched)
	peak := kafkatest.Megabytes(t, pid, "VmHWM")

	t.Logf("on screen in %.0f ms%s, using %.0f ms of processor time; slowest key %.0f ms%s",
		millis(shown), against(shown <= shownGoal), millis(startUp), millis(worstKey), against(worstKey <= keyGoal))
	t.Logf("idle %.1f%% of a core%s, peak %.1f MB%s",
		idle, against(idle <= idleGoalPercent), peak, against(peak <= largeGoalMB))
	t.ReportMetric(millis(shown), "shown-ms")
	t.ReportMetric(idle, "idle-%")
	t.ReportMetric(peak, "peak-MB")
	t.ReportMetric(0, "ns/op")
}
