package topics

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/traffic/ledger"
)

// writer is a producer id that a topic's leaders remember.
type writer struct {
	ID int64
	// Rate is in records a second, from its sequence numbers.
	Rate      ledger.Rate
	LastWrite time.Time
}

// writerRates turns the latest polls of one topic's active producers into rates.
type writerRates struct{ polls []producersPoll }

type producersPoll struct {
	at     time.Time
	active map[int32][]kafka.ActiveProducer
}

// observe takes a poll of every partition.
func (w *writerRates) observe(at time.Time, active map[int32][]kafka.ActiveProducer) {
	const kept = 5
	w.polls = append(w.polls[max(0, len(w.polls)+1-kept):], producersPoll{at, active})
}

// list has the fastest first, and then the latest to write.
func (w *writerRates) list() []writer {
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
	writers := map[int64]writer{}
	for partition, producers := range last.active {
		for _, p := range producers {
			sum, counted := writers[p.ID]
			if !counted {
				sum = writer{ID: p.ID, Rate: ledger.Rate{Known: len(w.polls) > 1}}
			}
			if wrote := time.UnixMilli(p.LastWrite); wrote.After(sum.LastWrite) {
				sum.LastWrite = wrote
			}
			was, seen := before[inPartition{partition, p.ID}]
			if !seen {
				was = kafka.ActiveProducer{Epoch: p.Epoch, Sequence: -1}
			}
			// Sequence numbers start again with each epoch.
			if sum.Rate.Known && was.Epoch == p.Epoch && p.Sequence >= was.Sequence {
				sum.Rate.PerSecond += (float64(p.Sequence) - float64(was.Sequence)) / last.at.Sub(first.at).Seconds()
			} else {
				sum.Rate = ledger.Rate{}
			}
			writers[p.ID] = sum
		}
	}
	return slices.SortedFunc(maps.Values(writers), func(a, b writer) int {
		return cmp.Or(
			cmp.Compare(b.Rate.PerSecond, a.Rate.PerSecond), b.LastWrite.Compare(a.LastWrite), cmp.Compare(a.ID, b.ID),
		)
	})
}
