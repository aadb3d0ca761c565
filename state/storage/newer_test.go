package storage_test

import (
	"os"
	"path/filepath"
	"testing"

	"batchscope/kafka/format/serde"
	"batchscope/kafka/kafkatest"
	"batchscope/state/storage"
)

func TestWhatANewerReleaseStoredIsNotReplaced(t *testing.T) {
	const newer = `{"version":2}`
	dir := t.TempDir()
	store, chosen := storage.StoreIn(dir), storage.Reading{Topic: "t", ValueFormat: serde.String}
	kafkatest.Must(t, store.SaveProgress("keys", 1, false))
	kafkatest.Must(t, store.SaveReading(chosen))
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "files", len(paths), 2)
	for _, path := range paths {
		kafkatest.Must(t, os.WriteFile(path, []byte(newer), 0o600))
	}

	kafkatest.Says(t, store.SaveProgress("keys", 2, false), "a newer batchscope wrote")
	kafkatest.Says(t, store.SaveReading(chosen), "a newer batchscope wrote")
	kafkatest.Says(t, store.SaveReading(storage.Reading{Topic: "t"}), "a newer batchscope wrote")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, path, string(data), newer)
	}
}
