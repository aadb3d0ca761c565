package recording_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/findings"
	"batchscope/kafka/traffic/ledger"
	"batchscope/kafka/traffic/recording"
)

func foldReleased(t *testing.T, name string) ledger.Snapshot {
	packed, err := os.Open(filepath.Join("testdata", name+".jsonl.gz"))
	kafkatest.Must(t, err)
	defer io.Closer(packed).Close()
	unpacked, err := gzip.NewReader(packed)
	kafkatest.Must(t, err)
	lines, err := io.ReadAll(unpacked)
	kafkatest.Must(t, err)
	path := filepath.Join(t.TempDir(), name+".jsonl")
	kafkatest.Must(t, os.WriteFile(path, lines, 0o600))
	file, err := recording.Open(t.Context(), path)
	kafkatest.Must(t, err)
	defer io.Closer(file).Close()
	snapshot, damage := file.Fold(t.Context())
	kafkatest.Must(t, damage)
	return snapshot
}

// The first release that had a proxy recorded these on Apache Kafka, and its report gave these findings and counts.
func TestAReleasedRecordingOfTheProxyKeepsItsFindings(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		findings []findings.ID
		// counts has the duplicated, reordered and lost records.
		counts []int64
	}{
		"lost-acks-kafkajs": {[]findings.ID{findings.Duplicates, findings.NoIdempotence}, []int64{19, 0, 0}},
		"refusals-java":     {[]findings.ID{findings.Reordered, findings.NoIdempotence}, []int64{0, 25, 0}},
		"dropped-librdkafka": {
			[]findings.ID{findings.Lost, findings.WeakAcks, findings.NoIdempotence, findings.TinyBatches}, []int64{0, 0, 18},
		},
		"producer-per-record-java": {[]findings.ID{findings.ProducerPerRequest}, []int64{0, 0, 0}},
	} {
		snapshot := foldReleased(t, name)
		kafkatest.Equal(t, "the clients of "+name, len(snapshot.Clients), 1)
		var found []findings.ID
		for _, f := range findings.Of(text.English, snapshot, snapshot.Clients[0]) {
			found = append(found, f.ID)
		}
		v := snapshot.Clients[0].Verdict
		kafkatest.Equal(t, "the findings of "+name, found, want.findings)
		kafkatest.Equal(t, "the counts of "+name, []int64{v.Duplicated.Least, v.Reordered.Least, v.Lost.Least}, want.counts)
	}
}
