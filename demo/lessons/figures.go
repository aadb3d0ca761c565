package lessons

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"batchscope/kafka/members"
	"batchscope/kafka/reader"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// none is a figure that there is nothing to take from yet.
const none = "-"

func number[N int | int16 | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func millis(d time.Duration) string { return number(d.Milliseconds()) }

func quotient(a, b int) string { return strconv.FormatFloat(float64(a)/float64(max(b, 1)), 'f', 1, 64) }

func sum(batches []*ledger.Batch, of func(*ledger.Batch) int) (total int) {
	for _, b := range batches {
		total += of(b)
	}
	return total
}

func summed(of func(*ledger.Batch) int) func(*look) string {
	return func(l *look) string { return number(sum(l.batches, of)) }
}

func records(b *ledger.Batch) int     { return b.Records }
func rawBytes(b *ledger.Batch) int    { return b.RawBytes }
func storedBytes(b *ledger.Batch) int { return b.StoredBytes }

func full(b *ledger.Batch) int {
	if b.Full {
		return 1
	}
	return 0
}

func ended(outcome event.Outcome) func(*ledger.Batch) int {
	return func(b *ledger.Batch) int {
		if b.Outcome != outcome {
			return 0
		}
		return b.Records
	}
}

// ofBatch takes a figure from the batch that the step is about: the first that met trouble, or else the last.
func ofBatch(of func(*ledger.Batch) string) func(*look) string {
	return func(l *look) string {
		if b := l.notable(); b != nil {
			return of(b)
		}
		return none
	}
}

func distinct(batches []*ledger.Batch, of func(*ledger.Batch) int64) string {
	seen := map[int64]bool{}
	for _, b := range batches {
		seen[of(b)] = true
	}
	return number(len(seen))
}

func ofMembers(of func(members.Snapshot, members.Member) int) func(*look) string {
	return func(l *look) string {
		total := 0
		for _, m := range l.ourGroup.Members {
			total += of(l.ourGroup, m)
		}
		return number(total)
	}
}

func ofPlaces(counts func(owner string, still time.Duration) bool) func(*look) string {
	return func(l *look) string {
		total := 0
		for partition, place := range l.ourGroup.Places {
			if counts(place.Owner, l.ourGroup.StoodStill(partition)) {
				total++
			}
		}
		return number(total)
	}
}

// lost counts the acknowledged records that the log lacks. Values cannot tell that, since two records may share one.
// A batch is known by its partition and its timestamp, unless the broker has replaced that with its own.
func (l *look) lost() string {
	type batchID struct {
		partition int32
		timestamp int64
	}
	log := l.log()
	restamped := len(log) > 0 && log[0].Batch.AppendTime()
	idOf := func(partition int32, timestamp int64) batchID {
		if restamped {
			return batchID{partition: partition}
		}
		return batchID{partition, timestamp}
	}
	missing := map[batchID]int{}
	for _, b := range l.stage.batches {
		missing[idOf(b.Partition, b.MaxTimestamp)] += ended(event.Stored)(b)
	}
	for _, row := range log {
		missing[idOf(row.Partition, row.Batch.MaxTimestamp)]--
	}
	total := 0
	for _, count := range missing {
		total += max(count, 0)
	}
	return number(total)
}

var figures = map[string]func(*look) string{
	"stored": summed(ended(event.Stored)), "sent": summed(ended(event.Unacknowledged)),
	"failed": summed(ended(event.Failed)), "unknown": summed(ended(event.Unknown)),
	"raw_bytes": summed(rawBytes), "stored_bytes": summed(storedBytes),
	"retries":      summed((*ledger.Batch).Retries),
	"full_batches": summed(full),
	"batches":      func(l *look) string { return number(len(l.batches)) },
	"per_batch":    func(l *look) string { return quotient(sum(l.batches, records), len(l.batches)) },
	"ratio":        func(l *look) string { return quotient(sum(l.batches, rawBytes), sum(l.batches, storedBytes)) },
	"requests": func(l *look) string {
		return distinct(l.batches, func(b *ledger.Batch) int64 { return b.Attempts[0].RequestNumber })
	},
	"partitions_used": func(l *look) string {
		return distinct(l.batches, func(b *ledger.Batch) int64 { return int64(b.Partition) })
	},
	"errors":     func(l *look) string { return number(l.producer.Metrics.Errors - l.stage.mark.errors) },
	"unsettled":  func(l *look) string { return number(l.unsettled) },
	"slowest_ms": (*look).slowest, "metadata_requests": (*look).metadataRequests,
	"transaction": func(l *look) string {
		return cmp.Or(string(l.producer.Status.Transaction), "none")
	},

	"partition":     ofBatch(func(b *ledger.Batch) string { return number(b.Partition) }),
	"offset":        ofBatch(func(b *ledger.Batch) string { return number(b.Offset) }),
	"broker":        ofBatch(func(b *ledger.Batch) string { return number(b.Last().Broker) }),
	"sequence":      ofBatch(func(b *ledger.Batch) string { return number(b.Attempts[0].Sequence) }),
	"last_sequence": ofBatch(func(b *ledger.Batch) string { return number(b.Last().Sequence) }),
	"copies":        ofBatch(func(b *ledger.Batch) string { return number(len(b.Copies())) }),
	"codec":         ofBatch(func(b *ledger.Batch) string { return b.Codec.String() }),
	"key_bytes":     ofBatch(func(b *ledger.Batch) string { return number(b.First.Key.Size) }),
	"value_bytes":   ofBatch(func(b *ledger.Batch) string { return number(b.First.Value.Size) }),
	"hashed":        ofBatch(func(b *ledger.Batch) string { return strconv.FormatBool(b.First.Choice.Rule == event.ByHash) }),
	"cause": ofBatch(func(b *ledger.Batch) string {
		return cmp.Or(b.Attempts[0].Error, none)
	}),
	"backoff_ms": ofBatch(func(b *ledger.Batch) string {
		if len(b.Attempts) < 2 {
			return none
		}
		return millis(b.Attempts[1].Sent.Sub(b.Attempts[0].Ended))
	}),

	"logged": func(l *look) string { return number(len(l.log())) }, "visible": func(l *look) string { return number(len(l.read(l.stage.topic, false))) },
	"output":     func(l *look) string { return number(len(l.read(l.stage.output(), false))) },
	"duplicates": func(l *look) string { return number(len(l.log()) - len(firstCopies(l.log()))) },
	"lost":       (*look).lost,
	"logged_codec": func(l *look) string {
		if log := l.log(); len(log) > 0 {
			return log[len(log)-1].Batch.Header().Codec.String()
		}
		return none
	},
	"tombstones": func(l *look) string {
		return number(len(slices.DeleteFunc(l.log(), func(row reader.Row) bool { return row.Value != nil })))
	},
	"out_of_order": func(l *look) string { return number(len(overtaken(l.log()))) }, "order": (*look).order,
	"offsets": func(l *look) string { return number(l.bounds().End) }, "stable": func(l *look) string { return number(l.bounds().Stable) },

	"topic":     func(l *look) string { return l.stage.topic },
	"leader":    func(l *look) string { return number(l.first().Leader) },
	"isr":       func(l *look) string { return number(len(l.first().ISR)) },
	"least_isr": func(l *look) string { return number(min(len(l.first().ISR), l.stage.leastISR)) },

	"processed": func(l *look) string { return number(l.ourGroup.Processed) }, "twice": func(l *look) string { return number(l.ourGroup.Twice) },
	"never": func(l *look) string { return number(l.ourGroup.Never) }, "undone": func(l *look) string { return number(l.ourGroup.Aborted) },
	"members": ofMembers(func(ourGroup members.Snapshot, m members.Member) int { return min(1, len(ourGroup.Owned(m.Name))) }),
	"crashed": ofMembers(func(_ members.Snapshot, m members.Member) int {
		return map[members.State]int{members.Crashed: 1}[m.State]
	}),
	"owned":            ofPlaces(func(owner string, _ time.Duration) bool { return owner != "" }),
	"kept":             ofPlaces(func(owner string, still time.Duration) bool { return owner != "" && still == 0 }),
	"stood_still":      ofPlaces(func(_ string, still time.Duration) bool { return still > 0 }),
	"lag":              (*look).lag,
	"holding":          ofMembers(func(_ members.Snapshot, m members.Member) int { return m.Holding }),
	"overruns":         ofMembers(func(_ members.Snapshot, m members.Member) int { return m.Overruns }),
	"longest_still_ms": (*look).longestStandstill, "commit_ms": (*look).commitDelay,
	"heartbeats": func(l *look) string { return number(len(l.groupRequests("Heartbeat"))) },

	"app_stored": ofApplication(ended(event.Stored)), "app_retries": ofApplication(retried), "app_duplicates": ofApplication(extraCopies),
}
