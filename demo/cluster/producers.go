package cluster

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// producers is what one partition's log says about those that wrote it, by producer id.
// A Kafka broker rebuilds this from the log after a crash, and kfake does so only in part.
type producers struct {
	// unended has the first batch of each transaction that has no marker.
	unended map[int64]transactionStart
	windows map[int64]*sequenceWindow
	// end is the offset after the last batch that was added.
	end int64
}

type transactionStart struct {
	producer int64
	epoch    int16
	offset   int64
}

// sequenceWindow is a producer's last five batches, by which a broker knows a retry. Its JSON is kfake's.
type sequenceWindow struct {
	Producer  int64             `json:"pid"`
	Topic     string            `json:"topic"`
	Partition int32             `json:"partition"`
	Epoch     int16             `json:"epoch"`
	Batches   [5]sequencedBatch `json:"entries"`
	Count     int               `json:"count"`
	// At is the index in Batches for the next one.
	At           int   `json:"at"`
	NextSequence int32 `json:"next_seq"`
	Seen         bool  `json:"seen"`
}

type sequencedBatch struct {
	FirstSequence int32 `json:"first_seq"`
	NextSequence  int32 `json:"next_seq"`
	Offset        int64 `json:"offset"`
}

// loadProducers is called before kfake opens the folder. It gives kfake the sequence numbers that are in the logs, so
// that a batch which is retried across a crash is stored once. It returns the transactions that have no marker.
func loadProducers(dir string) (map[kafka.TopicPartition][]transactionStart, error) {
	unended := map[kafka.TopicPartition][]transactionStart{}
	// If the folder is there but cannot be used, kfake reports that.
	entries, _ := os.ReadDir(partitionsDir(dir))
	if len(entries) == 0 {
		return unended, nil
	}
	var windows []*sequenceWindow
	for _, entry := range entries {
		at, ok := partitionOf(entry.Name())
		if !ok {
			continue
		}
		found, err := readProducers(partitionDir(dir, at))
		if err != nil {
			return nil, err
		}
		for _, start := range found.unended {
			unended[at] = append(unended[at], start)
		}
		for _, window := range found.windows {
			window.Topic, window.Partition = at.Topic, at.Partition
			windows = append(windows, window)
		}
	}
	data, err := json.Marshal(struct {
		Version int               `json:"version"`
		Windows []*sequenceWindow `json:"windows"`
	}{1, windows})
	if err != nil {
		return nil, err
	}
	return unended, replaceFile(filepath.Join(dir, kfakeFolder, "seq_windows.json"), data)
}

// partitionOf reads the name of a partition's folder.
func partitionOf(folder string) (kafka.TopicPartition, bool) {
	hyphen := strings.LastIndexByte(folder, '-')
	topic, topicErr := url.PathUnescape(folder[:max(hyphen, 0)])
	partition, err := strconv.ParseInt(folder[hyphen+1:], 10, 32)
	return kafka.TopicPartition{Topic: topic, Partition: int32(partition)}, hyphen > 0 && topicErr == nil && err == nil
}

func readProducers(dir string) (*producers, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A segment is named by its first offset, so a longer name comes later.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return len(a.Name()) - len(b.Name()) })
	found := &producers{unended: map[int64]transactionStart{}, windows: map[int64]*sequenceWindow{}}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".dat" {
			continue
		}
		segment, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		// Like kfake, this ends a segment at a batch that a crash has cut off.
		for stored, rest, err := batch.Next(segment); err == nil && stored.Intact(); stored, rest, err = batch.Next(rest) {
			found.add(&stored)
		}
	}
	return found, nil
}

func (p *producers) add(stored *batch.Batch) {
	id := stored.ProducerID
	if _, begun := p.unended[id]; stored.Control() {
		delete(p.unended, id)
	} else if stored.Transactional() && !begun {
		p.unended[id] = transactionStart{id, stored.ProducerEpoch, stored.BaseOffset}
	}

	// Compaction may have removed a producer's last records. kfake would then expect a sequence number that has been
	// used, and refuse the right one. It accepts any from a producer that it has no window for.
	whole := stored.Count == stored.LastOffsetDelta+1
	if stored.BaseOffset != p.end || !whole {
		clear(p.windows)
	}
	p.end = stored.LastOffset() + 1
	if id < 0 || stored.Control() || !whole {
		return
	}
	window := p.windows[id]
	if window == nil || window.Epoch != stored.ProducerEpoch {
		window = &sequenceWindow{Producer: id, Epoch: stored.ProducerEpoch, Seen: true}
		p.windows[id] = window
	}
	window.NextSequence = int32((int64(stored.BaseSequence) + int64(stored.Count)) % math.MaxInt32)
	window.Batches[window.At] = sequencedBatch{stored.BaseSequence, window.NextSequence, stored.BaseOffset}
	window.At, window.Count = (window.At+1)%len(window.Batches), min(window.Count+1, len(window.Batches))
}
