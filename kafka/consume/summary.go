package consume

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// Usage is how some data batches were built.
type Usage struct {
	// ProducerID is -1 for all the producers without idempotence, which cannot be told apart.
	ProducerID            int64
	Batches, Records      int64
	RawBytes, StoredBytes int64
	// Codecs counts the batches in each codec.
	Codecs map[batch.Codec]int64
	// WouldStore is the size of these very batches, compressed again with each codec.
	WouldStore map[batch.Codec]int64
}

// Summary is how a topic's latest batches were built.
type Summary struct {
	Topic string
	Usage
	// Producers has the busiest first.
	Producers []Usage
	// Markers and Damaged count the batches that the figures leave out.
	Markers, Damaged int64
	Partitions       int
	// HotKey is the commonest key, with HotRecords of the records.
	HotKey     []byte
	HotRecords int64
	Coverage
}

// SummaryBatches is how many of the latest batches a summary reads unless told otherwise.
const SummaryBatches = 500

// Summarize reads the last batches of a query, or all if last is 0, and compresses each again in every codec.
func Summarize(ctx context.Context, cluster *kafka.Cluster, query Query, last int) (Summary, error) {
	s := summing{Summary: Summary{Topic: query.Topics[0], Usage: newUsage(-1)}, producers: map[int64]*Usage{}, keys: map[string]int64{}}
	progress, err := Batches(ctx, cluster, Read[*Batch]{Query: query, Last: last, Emit: func(batches []*Batch, _ Progress) error {
		for _, b := range batches {
			if s.add(b); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	}})
	s.Partitions, s.Coverage = progress.Partitions, progress.Coverage
	for _, usage := range s.producers {
		s.Producers = append(s.Producers, *usage)
	}
	slices.SortFunc(s.Producers, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.ProducerID, b.ProducerID))
	})
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		if s.keys[key] > s.HotRecords {
			s.HotKey, s.HotRecords = []byte(key), s.keys[key]
		}
	}
	return s.Summary, err
}

type summing struct {
	Summary
	producers map[int64]*Usage
	keys      map[string]int64
}

func newUsage(producer int64) Usage {
	return Usage{ProducerID: producer, Codecs: map[batch.Codec]int64{}, WouldStore: map[batch.Codec]int64{}}
}

func (s *summing) add(b *Batch) {
	// A key that is hot shows among the first, so later new ones need not be counted.
	const mostKeys = 100_000
	if b.Control() {
		s.Markers++
		return
	}
	raw, err := b.Raw()
	if err == nil {
		err = b.Each(raw, func(record *batch.Record) {
			if record.Key != nil && (len(s.keys) < mostKeys || s.keys[string(record.Key)] > 0) {
				s.keys[string(record.Key)]++
			}
		})
	}
	if err != nil {
		s.Damaged++
		return
	}
	if s.producers[b.ProducerID] == nil {
		s.producers[b.ProducerID] = new(newUsage(b.ProducerID))
	}
	usages := []*Usage{&s.Usage, s.producers[b.ProducerID]}
	for _, u := range usages {
		u.Batches, u.Records = u.Batches+1, u.Records+int64(b.Count)
		u.RawBytes, u.StoredBytes = u.RawBytes+int64(batch.HeaderSize+len(raw)), u.StoredBytes+int64(len(b.Bytes))
		u.Codecs[b.Codec()]++
	}
	for _, codec := range batch.Codecs {
		size := int64(codec.StoredSize(raw))
		for _, u := range usages {
			u.WouldStore[codec] += size
		}
	}
}
