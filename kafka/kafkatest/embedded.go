//go:build !apache

package kafkatest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// New starts brokers for one test.
func New(t testing.TB) *Broker {
	t.Helper()
	return Embedded(t)
}

// OnDisk is New for a test that touches the log's files. segments lists those of a partition's leader.
func OnDisk(t testing.TB) (b *Broker, segments func(topic string, partition int32) []string) {
	t.Helper()
	dir := t.TempDir()
	return Embedded(t, kfake.DataDir(dir)), func(topic string, partition int32) []string {
		files, err := filepath.Glob(filepath.Join(dir, "partitions", fmt.Sprintf("%s-%d", topic, partition), "*.dat"))
		Must(t, err)
		return files
	}
}

// ForLoad is New for a benchmark.
func ForLoad(t testing.TB, program string) *Broker {
	t.Helper()
	return InOwnProcess(t, program)
}
