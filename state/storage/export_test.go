//go:build unix

package storage_test

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/task"
	"batchscope/state/storage"
)

const exportPath = "BATCHSCOPE_TEST_EXPORT"

// A limit on file size holds for a whole process, so the export runs in another.
func TestAnExportThatRunsOutOfRoomKeepsAndCountsWholeLines(t *testing.T) {
	path := os.Getenv(exportPath)
	if path == "" {
		path = kafkatest.NewFolder(t).Path("out.jsonl")
		limited := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 200 && exec "$0" -test.run "$1"`, os.Args[0], t.Name())
		limited.Env = append(os.Environ(), exportPath+"="+path)
		if said, err := limited.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		return
	}
	record := kafka.Record{Record: batch.Record{Value: bytes.Repeat([]byte("x"), 100)}}
	records := slices.Repeat([]reader.Row{{Record: record, Batch: &reader.Batch{}}}, 5000)
	feed := storage.Export{Path: path, Records: records}.Start(t.Context(), nil, &task.Group{})
	var result storage.Exported
	for !result.Done {
		result, _ = feed.Next(t.Context())
	}
	stored, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "records", result.Hits, int64(bytes.Count(stored, []byte("\n"))))
	kafkatest.Equal(t, "the file ends with a whole line", bytes.HasSuffix(stored, []byte("}\n")), true)
	kafkatest.Equal(t, "times that the cause is named", strings.Count(result.Err.Error(), "too large"), 1)
}
