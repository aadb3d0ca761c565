package kafkatest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// Megabytes reads a line of a process's status on Linux, such as VmRSS or VmHWM.
func Megabytes(t testing.TB, pid int, name string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	Must(t, err)
	_, rest, _ := strings.Cut(string(status), name+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	Must(t, err)
	return kibibytes * 1024 / 1e6
}

// ReportQuarters gives the highest sample of memory in each quarter of a run. The first is the others' baseline.
func ReportQuarters(b *testing.B, samples []float64) {
	for quarter := range 4 {
		b.ReportMetric(slices.Max(samples[quarter*len(samples)/4:(quarter+1)*len(samples)/4]), fmt.Sprintf("quarter%d-MB", quarter+1))
	}
}

// ProcessTime is the CPU time that a process has used. It needs Linux.
func ProcessTime(t testing.TB, pid int) time.Duration {
	const tick, userField = 10 * time.Millisecond, 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	Must(t, err)
	var user, system time.Duration
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system)
	Must(t, err)
	return (user + system) * tick
}
