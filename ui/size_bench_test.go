//go:build linux

package ui_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/testbroker"
	"batchscope/kafka/task"
	"batchscope/ui/screentest"
)

// largeCluster has 5,000 topics of ten partitions, and a group with commits on each.
func largeCluster(t *testing.B) *testbroker.Broker {
	const count = 5000
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("topic-%04d", i)
	}
	b := testbroker.Embedded(t, kfake.SeedTopics(10, names...))
	for i, name := range names {
		b.Commit(fmt.Sprintf("group-%04d", i), name, map[int32]int64{0: 0, 1: 0})
	}
	return b
}

func processTime(t testing.TB, pid int) time.Duration {
	const tick, userField = 10 * time.Millisecond, 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	testbroker.Must(t, err)
	var user, system time.Duration
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system)
	testbroker.Must(t, err)
	return (user + system) * tick
}

func launch(t *testing.B, program string, args ...string) (term *screentest.Terminal, pid int, began time.Time) {
	term, command := screentest.New(t, 120, 40), exec.Command(program, args...)
	command.Env = []string{"HOME=" + t.TempDir(), "TERM=xterm-256color"}
	command.Stdin, command.Stdout, command.Stderr = term.TTY, term.TTY, term.TTY
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	began = time.Now()
	testbroker.Must(t, command.Start())
	t.Cleanup(func() { testbroker.Must(t, errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait())) })
	return term, command.Process.Pid, began
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// The baseline is a bare client's one request for all metadata.
func BenchmarkScreensOnALargeAndASmallCluster(t *testing.B) {
	const watched = 30 * time.Second
	program, small := testbroker.Program(t), testbroker.Embedded(t, kfake.SeedTopics(10, "topic-0000"))
	small.Commit("group-0000", "topic-0000", map[int32]int64{0: 0})
	for size, b := range map[string]*testbroker.Broker{"small": small, "large": largeCluster(t)} {
		for view, shows := range map[string]string{"topics": "offsets/s", "groups": "group-0000", "flow": "accumulator"} {
			t.Run(size+" "+view, func(t *testing.B) {
				asked := time.Now()
				_, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), b.Client())
				testbroker.Must(t, err)
				t.ReportMetric(millis(time.Since(asked)), "baseline-ms")

				term, pid, began := launch(t, program, "-b", b.Bootstrap(), "--view", view, "--topic", "topic-0000")
				t.ReportMetric(millis(term.WhenWritten(shows).Sub(began)), "shown-ms")
				var worst time.Duration
				for range 20 {
					pressed := time.Now()
					worst = max(worst, term.Press("down", "?").WhenWritten("Keys on this screen").Sub(pressed))
					term.Press("?").WaitForNo("Keys on this screen")
				}
				t.ReportMetric(millis(worst), "worst-key-ms")
				before := processTime(t, pid)
				// The pause is what is measured.
				task.Pause(t.Context(), watched)
				t.ReportMetric(100*float64(processTime(t, pid)-before)/float64(watched), "idle-%core")
				t.ReportMetric(testbroker.Megabytes(t, pid, "VmHWM"), "peak-MB")
			})
		}
	}
}

func BenchmarkFirstScreenOnTheEmbeddedCluster(t *testing.B) {
	program := testbroker.Program(t)
	var times []time.Duration
	var peak float64
	for t.Loop() {
		term, pid, began := launch(t, program)
		times = append(times, term.WhenWritten("accumulator").Sub(began))
		term.WaitFor("dispatch")
		peak = max(peak, testbroker.Megabytes(t, pid, "VmHWM"))
		testbroker.Must(t, syscall.Kill(pid, syscall.SIGTERM))
	}
	slices.Sort(times)
	t.ReportMetric(millis(times[len(times)/2]), "median-ms")
	t.ReportMetric(peak, "peak-MB")
}
