//go:build apache

package reader_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/batch"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
)

// dumpLines words a batch as Kafka's dump-log does.
func dumpLines(t *testing.T, b *reader.Batch) []string {
	t.Helper()
	sequence := func(delta int64) int64 {
		if b.BaseSequence < 0 {
			return -1
		}
		return int64(b.BaseSequence) + delta
	}
	size := func(data []byte) int {
		if data == nil {
			return -1
		}
		return len(data)
	}
	clock, horizon := "CreateTime", "OptionalLong.empty"
	if b.AppendTime() {
		clock = "LogAppendTime"
	}
	if slices.ContainsFunc(b.Fields(func(int64) string { return "" }), func(f batch.Field) bool { return strings.Contains(f.Value, "delete horizon") }) {
		horizon = fmt.Sprintf("OptionalLong[%d]", b.BaseTimestamp)
	}
	lines := []string{fmt.Sprintf(
		"baseOffset: %d lastOffset: %d count: %d baseSequence: %d lastSequence: %d producerId: %d producerEpoch: %d partitionLeaderEpoch: %d "+
			"isTransactional: %t isControl: %t deleteHorizonMs: %s %s: %d size: %d magic: %d compresscodec: %s crc: %d isvalid: %t",
		b.BaseOffset, b.LastOffset(), b.Count, b.BaseSequence, sequence(int64(b.LastOffsetDelta)), b.ProducerID, b.ProducerEpoch, b.LeaderEpoch,
		b.Transactional(), b.Control(), horizon, clock, b.MaxTimestamp, len(b.Bytes), b.Magic, b.Codec(), b.CRC, b.Intact(),
	)}
	rows, err := b.Rows()
	kafkatest.Must(t, err)
	for _, row := range rows {
		line := fmt.Sprintf("| offset: %d %s: %d keySize: %d valueSize: %d sequence: %d headerKeys: [%s]",
			row.Offset, clock, row.Timestamp, size(row.Key), size(row.Value), sequence(row.Offset-b.BaseOffset),
			strings.Join(each(row.Headers, func(h batch.Header) string { return h.Key }), ","))
		if b.Control() {
			line += fmt.Sprintf(" endTxnMarker: %s coordinatorEpoch: %d", strings.ToUpper(b.Ends.String()), binary.BigEndian.Uint32(row.Value[2:]))
		} else if row.Key != nil {
			line += " key: " + string(row.Key)
		}
		if !b.Control() && row.Value != nil {
			line += " payload: " + string(row.Value)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestEveryFieldAgreesWithKafkasDumpLog(t *testing.T) {
	t.Parallel()
	b, segments := kafkatest.OnDisk(t)
	java, compacted, kcat, appendTimed := b.Topic(1), b.Topic(1, kafkatest.Compacted...), b.Topic(1), b.Topic(1, "message.timestamp.type=LogAppendTime")
	b.MoveLeader(kcat, 0)
	b.Run("", "java", "testdata/Writer.java", b.Bootstrap(), java, compacted)
	input := strings.Repeat("k:"+strings.Repeat("kcat", 50)+"\n", 3) + "gone:\n"
	for _, codec := range batch.Codecs {
		for _, mode := range []string{"enable.idempotence=false", "enable.idempotence=true", "transactional.id=" + kcat} {
			b.Kcat(input, "-P", "-t", kcat, "-K:", "-Z", "-H", "a=1", "-z", codec.String(), "-X", mode, "-X", "linger.ms=200")
		}
	}
	b.Kcat(input, "-P", "-t", appendTimed, "-K:")
	b.Write(compacted, &kgo.Record{Key: []byte("begins a segment")})
	b.CommittedLog(java)
	b.CommittedLog(kcat)
	var files []string
	kafkatest.Eventually(t, func() error {
		// The cleaner leaves the first batch two of its four records.
		files = segments(compacted, 0)
		if first := readBatches(t, b, fromStart(compacted))[0]; first.Count != 2 || len(files) != 2 {
			return fmt.Errorf("the first batch has %d records, in %v", first.Count, files)
		}
		return nil
	})

	var ours []string
	kinds := map[string]bool{}
	for _, topic := range []string{compacted, java, kcat, appendTimed} {
		if topic != compacted {
			files = append(files, segments(topic, 0)...)
		}
		for _, stored := range readBatches(t, b, fromStart(topic)) {
			ours = append(ours, dumpLines(t, stored)...)
			if !stored.Control() {
				kinds[fmt.Sprint(topic, stored.Codec(), stored.ProducerID >= 0, stored.Outcome())] = true
			}
			if rows, _ := stored.Rows(); topic == java && stored.Transactional() && !stored.Control() {
				kafkatest.Equal(t, "outcome", stored.Outcome().String(), string(rows[0].Key))
			}
		}
	}
	// Each codec: compacted; plain, idempotent, committed and aborted from Java; the first three from kcat. And one with the broker's time.
	kafkatest.Equal(t, "kinds of batch", len(kinds), 5*(1+4+3)+1)

	dump := b.Run("", "tool", "dump-log", "--print-data-log", "--files", strings.Join(files, ","))
	theirs := regexp.MustCompile(`(?m)^(baseOffset|\|).*$`).FindAllString(regexp.MustCompile(` position: \d+`).ReplaceAllString(dump, ""), -1)
	for i := range min(len(ours), len(theirs)) {
		kafkatest.Equal(t, "line", ours[i], theirs[i])
	}
	kafkatest.Equal(t, "lines", len(ours), len(theirs))
}
