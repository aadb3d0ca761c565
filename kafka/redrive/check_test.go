package redrive_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/redrive"
)

func findings(
	ctx context.Context,
	t *testing.T,
	b *kafkatest.Broker,
	topic string,
	rows ...reader.Row,
) redrive.Findings {
	feed := redrive.Check(ctx, b.Cluster(), redrive.Plan{Topic: topic}.Prepare(ctx, rows, nil))
	for {
		if found, ok := feed.Next(t.Context()); !ok || found.Done {
			return found
		}
	}
}

func TestOnlyALaterCopyInTheTargetIsEvidence(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, failedAt := b.Topic(1), time.Now().Add(-time.Hour)
	record := func(key, value string, after time.Duration, originOffset ...string) *kgo.Record {
		r := &kgo.Record{Key: []byte(key), Value: []byte(value), Timestamp: failedAt.Add(after)}
		for _, offset := range originOffset {
			for _, header := range redrive.WithOrigin(nil, stored("failed", nil).TopicPartition, offset) {
				r.Headers = append(r.Headers, kgo.RecordHeader(header))
			}
		}
		return r
	}
	b.Write(topic,
		record("fast clock", "v", time.Minute), record("earlier", "v", -time.Second), record("same time", "v", 0),
		record("repeated", "v", time.Second), record("other value", "w", time.Second),
		record("changed", "w", -time.Minute, "5", "99"), record("not its key", "v", time.Second, "6"))
	b.Begin(topic, record("aborted", "v", time.Second, "7")).Abort()
	open := b.Begin(topic, record("open", "v", time.Second))
	defer open.Abort()

	keys := []string{
		"fast clock",
		"earlier",
		"same time",
		"repeated",
		"other value",
		"changed",
		"reused",
		"aborted",
		"open",
	}
	var rows []reader.Row
	for i, key := range keys {
		row := stored("failed", []byte("v"), "x-original-topic="+topic)
		if i == 0 {
			row = stored(
				"failed",
				[]byte("v"),
				"x-original-topic="+topic,
				"x-original-partition=0",
				"x-original-offset=0",
			)
		}
		row.Key, row.Offset, row.Timestamp = []byte(key), int64(i), failedAt.UnixMilli()
		rows = append(rows, row)
	}
	found := findings(t.Context(), t, b, "", rows...)
	got := map[string]string{}
	for place, evidence := range found.Copies {
		got[keys[place.Offset]] = fmt.Sprint(evidence.Offset, evidence.Named, evidence.Uncommitted)
	}
	kafkatest.Equal(t, "the copies", got, map[string]string{
		"repeated": "3 false false", "changed": "5 true false", "open": "9 false true",
	})
	target := found.Target(topic)
	kafkatest.Equal(t, "the coverage", fmt.Sprint(target.Finished, target.Scanned, target.Trimmed), "true 10 false")
	kafkatest.Equal(t, "the copies of one key", len(findings(t.Context(), t, b, "", rows[5]).Copies), 1)

	b.DeleteBefore(topic, 0, 4)
	kafkatest.Equal(t, "whether it was trimmed", findings(t.Context(), t, b, "", rows[3]).Target(topic).Trimmed, true)
}

func TestACheckSaysWhyItDidNotFinish(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, row := b.Topic(1), stored("failed", []byte("v"))
	missing := findings(t.Context(), t, b, topic+".gone", row).Targets[0]
	kafkatest.Equal(t, "whether it is missing", missing.Missing() && !missing.Finished, true)

	ctx, stop := context.WithCancelCause(t.Context())
	stop(errors.New("time is up"))
	stopped := findings(ctx, t, b, topic, row).Targets[0]
	kafkatest.Says(t, stopped.Err, "time is up")
	kafkatest.Equal(t, "whether it finished", stopped.Finished || stopped.Missing(), false)
}

func TestOneCopyAccountsForOneOfTwoEqualRecords(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	rows := []reader.Row{stored("failed", []byte("v")), stored("failed", []byte("v"))}
	for i := range rows {
		rows[i].Offset, rows[i].Timestamp = int64(i), time.Now().Add(-time.Hour).UnixMilli()
	}
	// Each copy names the record with this offset as its origin, or has no origin headers.
	for copies, want := range map[string]map[int64]bool{
		"0": {0: true}, "1": {1: true}, "none": {0: false}, "none 0": {0: true, 1: false}, "99": {},
	} {
		topic := b.Topic(1)
		for offset := range strings.FieldsSeq(copies) {
			record := &kgo.Record{Value: []byte("v")}
			if offset != "none" {
				for _, header := range redrive.WithOrigin(nil, rows[0].TopicPartition, offset) {
					record.Headers = append(record.Headers, kgo.RecordHeader(header))
				}
			}
			b.Write(topic, record)
		}
		named := map[int64]bool{}
		for place, evidence := range findings(t.Context(), t, b, topic, rows...).Copies {
			named[place.Offset] = evidence.Named
		}
		kafkatest.Equal(t, "the evidence of the copies "+copies, named, want)
	}
}

func TestATimestampInTheFutureDoesNotHideACopy(t *testing.T) {
	t.Parallel()
	b := kafkatest.New(t)
	topic, row := b.Topic(1), stored("failed", []byte("v"))
	row.Timestamp = time.Now().Add(24 * time.Hour).UnixMilli()
	b.Write(topic, &kgo.Record{Value: []byte("v"), Timestamp: time.Now().Add(-time.Hour)})
	found := findings(t.Context(), t, b, topic, row)
	kafkatest.Equal(t, "the copies", len(found.Copies), 1)
	kafkatest.Equal(t, "whether it read the whole log", found.Target(topic).FromStart(), true)
}
