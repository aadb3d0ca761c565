package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/demo/cleaner"
	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// openFolder prepares the folder for kfake to load.
func (b *Brokers) openFolder(dir string) (err error) {
	if err := undoRewrite(dir); err != nil {
		return err
	}
	if b.deletions, err = loadDeletions(dir); err != nil {
		return err
	}
	b.shareGroups, err = loadShareGroups(dir)
	return err
}

// resume completes what kfake has loaded from the folder. It needs the brokers to answer, but holds writes back.
func (b *Brokers) resume(ctx context.Context, serveClients func()) error {
	stored, err := b.deletions.storedTopics()
	if err = cmp.Or(err, b.deletions.deleteRecordsAgain(b.Fake)); err != nil {
		return err
	}
	b.saveDeletions()
	if err := b.Err(); err != nil {
		return err
	}
	topics := slices.Collect(maps.Keys(stored))
	b.cleaner = cleaner.New(b.cleanerOptions(), topics)
	defer b.cleaner.HoldWrites()()
	serveClients()
	for _, topic := range topics {
		for _, p := range b.Fake.PartitionInfos(topic) {
			if err := b.resumePartition(ctx, topic, p); err != nil {
				return fmt.Errorf("partition %d of topic %s: %w", p.Partition, topic, err)
			}
		}
	}
	if err := b.deletions.deleteGroupsAgain(ctx, b.Fake, kadm.NewClient(b.client)); err != nil {
		return fmt.Errorf("the embedded cluster did not answer: %w", err)
	}
	return nil
}

func (b *Brokers) resumePartition(ctx context.Context, topic string, p *kfake.PartitionInfo) error {
	dir := partitionDir(b.deletions.dir, kafka.TopicPartition{Topic: topic, Partition: p.Partition})
	// kfake writes a snapshot when it is closed, and trusts it whenever the files' names and sizes match. They can match
	// again after a compaction, and then a crash would take the end of the log back to where it is now.
	if err := os.Remove(filepath.Join(dir, "snapshot.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	open, err := unendedTransactions(dir)
	if err != nil {
		return err
	}
	// After a crash kfake aborts the open transactions, but writes no marker. A read_committed consumer would then take
	// the producer's next transaction for aborted too. After a normal end they are still open, and hold this offset back.
	for _, first := range open {
		if p.LastStableOffset > first.offset {
			if err := b.writeAbortMarker(ctx, topic, p, first); err != nil {
				return err
			}
		}
	}
	return nil
}

type transactionStart struct {
	producer int64
	epoch    int16
	offset   int64
}

// unendedTransactions reads a partition's files, and gives the transactions that have no marker, by producer id.
func unendedTransactions(dir string) (map[int64]transactionStart, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A segment is named by its first offset, so a longer name comes later.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return len(a.Name()) - len(b.Name()) })
	open := map[int64]transactionStart{}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".dat") {
			continue
		}
		rest, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		for err == nil && len(rest) > 0 {
			var stored batch.Batch
			stored, rest, err = batch.Next(rest)
			if _, begun := open[stored.ProducerID]; stored.Control() {
				delete(open, stored.ProducerID)
			} else if stored.Transactional() && !begun {
				open[stored.ProducerID] = transactionStart{stored.ProducerID, stored.ProducerEpoch, stored.BaseOffset}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return open, nil
}

func (b *Brokers) writeAbortMarker(ctx context.Context, topic string, p *kfake.PartitionInfo, of transactionStart) error {
	request := kmsg.NewPtrWriteTxnMarkersRequest()
	request.Markers = []kmsg.WriteTxnMarkersRequestMarker{{
		ProducerID:    of.producer,
		ProducerEpoch: of.epoch,
		Topics:        []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: topic, Partitions: []int32{p.Partition}}},
	}}
	reply, err := request.RequestWith(ctx, b.client.SeedBrokers()[p.Leader])
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(reply.Markers[0].Topics[0].Partitions[0].ErrorCode)
}
