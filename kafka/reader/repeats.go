package reader

import (
	"bytes"
	"hash/maphash"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

const (
	// DuplicateReach is the least number of earlier records among which a duplicate's first copy is sought.
	DuplicateReach = 500_000
	// A key that is hot shows among the first, so later new ones need not be counted.
	mostKeys = 100_000
	keyShown = 256
)

// KeyCount is how often one key was seen.
type KeyCount struct {
	// Key is its first 256 bytes.
	Key     []byte
	Records int64
	// Partition holds them all, unless Spread is set.
	Partition int32
	Spread    bool
}

// Duplicates is the evidence for a summary's likely duplicates.
type Duplicates struct {
	// SameBatch counts those in the same batch as their latest earlier copy. A producer's retry cannot make these.
	SameBatch int64
	// The record at Offset repeats the one at Original. It is the first that was found in another batch, if any was.
	kafka.TopicPartition
	Offset, Original int64
}

// repeats finds repeated keys and records. It keeps 64-bit hashes, so its memory does not depend on their sizes.
type repeats struct {
	seed maphash.Seed
	keys map[uint64]*KeyCount
	// recent and older give the offset of each record's latest copy. When recent is full it becomes older.
	recent, older    map[uint64]int64
	duplicates       Duplicates
	found, elsewhere bool
}

func newRepeats() *repeats {
	return &repeats{seed: maphash.MakeSeed(), keys: map[uint64]*KeyCount{}, recent: map[uint64]int64{}}
}

// add takes a sound batch, and returns how many of its records are likely duplicates.
func (r *repeats) add(b *Batch, raw []byte) (duplicates int64) {
	_ = b.Each(raw, func(record *batch.Record) {
		key := r.hash(record.Key)
		if record.Key != nil {
			r.countKey(key, record.Key, b.Partition)
		}
		// What was aborted is sent again by design. Without a time, equal records are just equal.
		if b.Outcome() != Aborted && record.Timestamp >= 0 && r.repeated(b, record, key) {
			duplicates++
		}
	})
	return duplicates
}

// hash tells null from empty.
func (r *repeats) hash(data []byte) uint64 {
	if data == nil {
		return 0
	}
	return maphash.Bytes(r.seed, data)
}

func (r *repeats) countKey(hash uint64, key []byte, partition int32) {
	if count := r.keys[hash]; count != nil {
		count.Records, count.Spread = count.Records+1, count.Spread || count.Partition != partition
	} else if len(r.keys) < mostKeys {
		r.keys[hash] = &KeyCount{Key: bytes.Clone(key[:min(len(key), keyShown)]), Records: 1, Partition: partition}
	}
}

func (r *repeats) repeated(b *Batch, record *batch.Record, key uint64) bool {
	hash := maphash.Comparable(r.seed, [4]uint64{uint64(b.Partition), uint64(record.Timestamp), key, r.hash(record.Value)})
	original, seen := r.recent[hash]
	if !seen {
		original, seen = r.older[hash]
	}
	if len(r.recent) == DuplicateReach {
		r.recent, r.older = map[uint64]int64{}, r.recent
	}
	r.recent[hash] = record.Offset
	if !seen {
		return false
	}
	sameBatch := original >= b.BaseOffset && original <= b.LastOffset()
	if sameBatch {
		r.duplicates.SameBatch++
	}
	if !r.found || !r.elsewhere && !sameBatch {
		r.found, r.elsewhere = true, !sameBatch
		// The last batches come in order of time, which need not be that of their offsets.
		r.duplicates.TopicPartition, r.duplicates.Offset, r.duplicates.Original = b.TopicPartition, max(original, record.Offset), min(original, record.Offset)
	}
	return true
}

func (r *repeats) hottest() (hot KeyCount) {
	for _, count := range r.keys {
		if count.Records > hot.Records || count.Records == hot.Records && bytes.Compare(count.Key, hot.Key) < 0 {
			hot = *count
		}
	}
	return hot
}
