package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
)

// Writer is a producer id that a topic's leaders remember.
type Writer struct {
	ID int64
	// Rate is in records a second, from its sequence numbers.
	Rate      Rate
	LastWrite time.Time
}

// Writers turns polls of one topic's active producers into rates.
type Writers struct{ polls []producersPoll }

type producersPoll struct {
	at     time.Time
	active map[int32][]kafka.ActiveProducer
}

// Observe takes a poll of every partition.
func (w *Writers) Observe(at time.Time, active map[int32][]kafka.ActiveProducer) {
	w.polls = append(w.polls[max(0, len(w.polls)+1-rateSamples):], producersPoll{at, active})
}

// List has the fastest first, and then the latest to write.
func (w *Writers) List() []Writer {
	if len(w.polls) == 0 {
		return nil
	}
	type inPartition struct {
		partition int32
		id        int64
	}
	first, last := w.polls[0], w.polls[len(w.polls)-1]
	before := map[inPartition]kafka.ActiveProducer{}
	for partition, producers := range first.active {
		for _, p := range producers {
			before[inPartition{partition, p.ID}] = p
		}
	}
	writers, unknown := map[int64]Writer{}, map[int64]bool{}
	for partition, producers := range last.active {
		for _, p := range producers {
			writer := writers[p.ID]
			if wrote := time.UnixMilli(p.LastWrite); wrote.After(writer.LastWrite) {
				writer.LastWrite = wrote
			}
			was, seen := before[inPartition{partition, p.ID}]
			if !seen {
				was = kafka.ActiveProducer{Epoch: p.Epoch, Sequence: -1}
			}
			// Sequence numbers start again with each epoch.
			unknown[p.ID] = unknown[p.ID] || len(w.polls) < 2 || was.Epoch != p.Epoch || p.Sequence < was.Sequence
			writer.ID, writer.Rate = p.ID, Rate{Known: true, PerSecond: writer.Rate.PerSecond + (float64(p.Sequence)-float64(was.Sequence))/last.at.Sub(first.at).Seconds()}
			if unknown[p.ID] {
				writer.Rate = Rate{}
			}
			writers[p.ID] = writer
		}
	}
	return slices.SortedFunc(maps.Values(writers), func(a, b Writer) int {
		return cmp.Or(cmp.Compare(b.Rate.PerSecond, a.Rate.PerSecond), b.LastWrite.Compare(a.LastWrite), cmp.Compare(a.ID, b.ID))
	})
}
