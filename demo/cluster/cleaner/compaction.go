package cleaner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
)

// smallLog is the size below which a log is compacted after any write, so that compaction can be watched.
const smallLog = 1 << 20

// compactionDue judges by what kfake tells of the logs. kfake compacts all of a topic's partitions, up to their last
// batch, so the whole topic waits for a record that is in an open transaction or within min.compaction.lag.ms.
func (t *topic) compactionDue(now time.Time) bool {
	if !t.policy.compact {
		return false
	}
	due := false
	for _, p := range t.partitions {
		if len(p.segments) == 0 {
			continue
		}
		lag := t.policy.compactionLagMs
		if p.LastStableOffset < p.HighWatermark || lag > 0 && now.UnixMilli()-p.active().newest < lag {
			return false
		}
		due = due || p.isDirty(t.policy) || p.hasExpiredTombstone(now)
	}
	return due
}

func (p *partition) isDirty(rules policy) bool {
	dirty := float64(p.NumBytes-p.inspected.NumBytes) / float64(p.NumBytes)
	// Retention may have taken as many bytes as were written, but then the start has passed what was inspected.
	replaced := p.LogStartOffset >= p.inspected.HighWatermark
	return p.HighWatermark > p.inspected.HighWatermark && (p.NumBytes < smallLog || dirty >= rules.dirtyRatio || replaced)
}

func (p *partition) hasExpiredTombstone(now time.Time) bool {
	for _, horizon := range p.horizons {
		if horizon.After(p.compactedAt) && !horizon.After(now) {
			return true
		}
	}
	return false
}

// inspect reads the topic, and reports whether kfake may compact it. It notes the tombstones that must stay.
func (c *Cleaner) inspect(ctx context.Context, t *topic, now time.Time) bool {
	t.oldestTombstone = nil
	safe := true
	for _, p := range t.partitions {
		batches, err := c.read(ctx, t, p)
		if err != nil {
			return false
		}
		found := preview(batches)
		// Kafka drops records without a key as well, but not while they are in the active segment.
		safe = safe && !found.harmful && found.lastWithoutKey < p.activeStart()
		// As in Kafka, delete.retention.ms counts from the first compaction that finds a tombstone.
		horizons := map[int64]time.Time{}
		for offset, timestamp := range found.tombstones {
			horizon, known := p.horizons[offset]
			if !known {
				horizon = time.UnixMilli(now.UnixMilli() + t.policy.deleteRetentionMs)
			}
			horizons[offset] = horizon
			if (!known || horizon.After(now)) && (t.oldestTombstone == nil || timestamp < *t.oldestTombstone) {
				t.oldestTombstone = &timestamp
			}
		}
		p.horizons, p.inspected, p.compactedAt = horizons, p.PartitionInfo, now
	}
	return safe
}

// outcome is what kfake's compaction would meet in one log.
type outcome struct {
	// harmful means that compaction would take records from a read_committed consumer, or meet a batch that is corrupt.
	harmful bool
	// lastWithoutKey is an offset, or -1.
	lastWithoutKey int64
	// tombstones has the timestamp, as kfake computes it, of each tombstone that is its key's latest record, by offset.
	tombstones map[int64]int64
}

// preview goes through a log from its end. kfake leaves the last batch alone, and does not count its keys.
//
// kfake drops all the markers of a producer that has no records left, but goes on listing its aborted transactions.
// A consumer that misses such an abort marker takes the producer's later transactions for aborted too.
func preview(batches []batch.Batch) outcome {
	found := outcome{lastWithoutKey: -1, tombstones: map[int64]int64{}}
	keys, nextMarker := map[string]bool{}, map[int64]batch.Marker{}
	// By producer id: whether it keeps a value, and the offset of its last abort marker.
	keepsValue, lastAbort := map[int64]bool{}, map[int64]int64{}
	var firstKept int64
	for i, b := range slices.Backward(batches) {
		isLast := i == len(batches)-1
		if isLast {
			firstKept = b.BaseOffset
		}
		if b.Control() {
			nextMarker[b.ProducerID] = b.Marker()
			if b.Marker() == batch.Abort && !isLast {
				lastAbort[b.ProducerID] = max(lastAbort[b.ProducerID], b.BaseOffset)
			}
			continue
		}
		if isLast || b.Transactional() && nextMarker[b.ProducerID] == batch.Abort {
			continue
		}
		records, err := b.Records()
		found.harmful = found.harmful || err != nil
		for _, record := range slices.Backward(records) {
			if record.Key == nil {
				found.lastWithoutKey = max(found.lastWithoutKey, record.Offset)
				continue
			}
			if keys[string(record.Key)] {
				continue
			}
			keys[string(record.Key)], firstKept = true, b.BaseOffset
			if record.Value == nil {
				found.tombstones[record.Offset] = b.BaseTimestamp + int64(int32(record.TimestampDelta))
			} else {
				keepsValue[b.ProducerID] = true
			}
		}
	}
	// The markers of a producer that keeps a value stay, wherever they are.
	firstMarker := slices.IndexFunc(batches, func(b batch.Batch) bool { return b.Control() && keepsValue[b.ProducerID] })
	if firstMarker >= 0 {
		firstKept = min(firstKept, batches[firstMarker].BaseOffset)
	}
	for producer, offset := range lastAbort {
		// kfake forgets the aborted transactions that lie before the log's new start.
		found.harmful = found.harmful || !keepsValue[producer] && offset >= firstKept
	}
	return found
}

// read fetches a whole partition from its leader.
func (c *Cleaner) read(ctx context.Context, t *topic, p *partition) ([]batch.Batch, error) {
	const replyBytes = 16 << 20
	brokers := c.Client.SeedBrokers()
	if p.Leader < 0 || int(p.Leader) >= len(brokers) {
		return nil, kerr.LeaderNotAvailable
	}
	var batches []batch.Batch
	for next := p.LogStartOffset; next < p.HighWatermark; {
		asked := kmsg.NewFetchRequestTopicPartition()
		asked.Partition, asked.FetchOffset, asked.PartitionMaxBytes = p.Partition, next, replyBytes
		request := kmsg.NewPtrFetchRequest()
		request.Topics = []kmsg.FetchRequestTopic{
			{Topic: t.name, TopicID: t.id, Partitions: []kmsg.FetchRequestTopicPartition{asked}},
		}
		reply, err := request.RequestWith(ctx, brokers[p.Leader])
		if err != nil {
			return nil, err
		}
		if len(reply.Topics) == 0 || len(reply.Topics[0].Partitions[0].RecordBatches) == 0 {
			return nil, errors.New("the leader sent no records")
		}
		for rest := reply.Topics[0].Partitions[0].RecordBatches; len(rest) > 0; {
			var b batch.Batch
			if b, rest, err = batch.Next(rest); err != nil {
				return nil, err
			}
			batches, next = append(batches, b), b.LastOffset()+1
		}
	}
	return batches, nil
}

// compact has kfake compact the topics, which are the only ones that it now knows as compacted.
func (c *Cleaner) compact(topics []*topic) (err error) {
	if len(topics) == 0 {
		return nil
	}
	starts := map[partitionID]int64{}
	for _, t := range topics {
		for _, info := range c.Fake.PartitionInfos(t.name) {
			starts[partitionID{t.id, info.Partition}] = info.LogStartOffset
		}
	}
	c.Fake.Compact()
	for _, t := range topics {
		for _, p := range t.partitions {
			id, info := partitionID{t.id, p.Partition}, c.Fake.PartitionInfo(t.name, p.Partition)
			if info == nil {
				continue
			}
			// kfake moves the start to the first batch that it keeps, even if that brings deleted records back.
			if info.LogStartOffset < starts[id] {
				err = errors.Join(err, c.Fake.DeleteRecords(t.name, p.Partition, starts[id]))
			} else {
				c.widenGap(id, gap{starts[id], info.LogStartOffset})
			}
			p.PartitionInfo, p.inspected = *info, *info
		}
	}
	return err
}
