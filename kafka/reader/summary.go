package reader

import (
	"cmp"
	"context"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// Usage is how some data batches were built.
type Usage struct {
	// ProducerID is -1 for all the producers without idempotence, which cannot be told apart.
	ProducerID       int64
	Batches, Records int64
	// Written counts the records that the batches had before any compaction.
	Written               int64
	RawBytes, StoredBytes int64
	// LikelyDuplicates counts the records with the partition, key, timestamp and value of an earlier one.
	LikelyDuplicates int64
	// Codecs counts the batches in each codec.
	Codecs map[batch.Codec]int64
	// WouldStore is the size of these very batches, compressed again with each codec.
	WouldStore map[batch.Codec]int64
	// Earliest and Latest are the batches' times, in epoch milliseconds.
	Earliest, Latest int64
	// Resumed means that the producer had written before these batches: their epochs or sequences do not start at 0.
	Resumed bool
}

// Summary is how a topic's latest batches were built.
type Summary struct {
	Topic string
	Usage
	// Producers has the busiest first. Past MostProducers ids, Unlisted counts the batches that are only in the whole.
	Producers []Usage
	Unlisted  int64
	// Markers and Damaged count the batches that the figures leave out.
	Markers, Damaged int64
	Partitions       int
	HotKey           KeyCount
	Duplicates       Duplicates
	Coverage
}

// MostProducers is how many producer ids a summary tells apart.
const MostProducers = 100_000

// SummaryBatches is how many of the latest batches a summary reads unless told otherwise.
const SummaryBatches = 500

// Summarize reads the last batches of a query, or all if last is 0, and compresses each again in every codec.
// notify may be nil.
func Summarize(ctx context.Context, cluster *kafka.Cluster, query Query, last int, notify func(Notice)) (Summary, error) {
	s := summing{Summary: Summary{Topic: query.Topics[0], Usage: newUsage(-1)}, producers: map[int64]*Usage{}, repeats: newRepeats()}
	query.Uncommitted = true
	read := Read[*Batch]{Query: query, Last: last, Notify: notify, Emit: func(batches []*Batch, _ Progress) error {
		for _, b := range batches {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.add(b)
		}
		return nil
	}}
	progress, err := read.run(ctx, cluster, func() chunkDecoder[*Batch] { return listBatches })
	s.Partitions, s.Coverage = progress.Partitions, progress.Coverage
	s.HotKey, s.Duplicates = s.repeats.hottest(), s.repeats.duplicates
	for _, usage := range s.producers {
		s.Producers = append(s.Producers, *usage)
	}
	slices.SortFunc(s.Producers, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.ProducerID, b.ProducerID))
	})
	return s.Summary, err
}

type summing struct {
	Summary
	producers map[int64]*Usage
	repeats   *repeats
}

func newUsage(producer int64) Usage {
	return Usage{ProducerID: producer, Codecs: map[batch.Codec]int64{}, WouldStore: map[batch.Codec]int64{}}
}

func (s *summing) add(b *Batch) {
	if b.Control() {
		s.Markers++
		return
	}
	raw, err := b.Raw()
	if err == nil {
		// A first pass, so that a batch with a fault leaves no trace in the figures.
		err = b.Each(raw, func(*batch.Record) {})
	}
	if err != nil {
		s.Damaged++
		return
	}
	usages := []*Usage{&s.Usage}
	if s.producers[b.ProducerID] == nil && (len(s.producers) < MostProducers || b.ProducerID < 0) {
		s.producers[b.ProducerID] = new(newUsage(b.ProducerID))
	}
	if producer := s.producers[b.ProducerID]; producer != nil {
		// A producer's sequences count its records in each partition, so none can be past all that it was seen to write.
		producer.Resumed = producer.Resumed || b.ProducerEpoch > 0 || int64(b.BaseSequence) > producer.Written
		usages = append(usages, producer)
	} else {
		s.Unlisted++
	}
	duplicates := s.repeats.add(b, raw)
	for _, u := range usages {
		u.add(b, len(raw), duplicates)
	}
	for _, codec := range batch.Codecs {
		size := int64(batch.StoredSize(codec, raw))
		for _, u := range usages {
			u.WouldStore[codec] += size
		}
	}
}

func (u *Usage) add(b *Batch, rawBytes int, duplicates int64) {
	if u.Batches == 0 {
		u.Earliest, u.Latest = b.MaxTimestamp, b.MaxTimestamp
	}
	u.Earliest, u.Latest = min(u.Earliest, b.MaxTimestamp), max(u.Latest, b.MaxTimestamp)
	u.Batches, u.Records, u.Written = u.Batches+1, u.Records+int64(b.Count), u.Written+b.LastOffset()-b.BaseOffset+1
	u.RawBytes, u.StoredBytes = u.RawBytes+int64(batch.HeaderSize+rawBytes), u.StoredBytes+int64(len(b.Bytes))
	u.LikelyDuplicates += duplicates
	u.Codecs[b.Codec()]++
}
