package picture

import (
	"cmp"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
	"batchscope/views/kit/tokens"
)

// entry is a batch in a partition's log.
type entry struct {
	base, last int64
	records    int
	keys       []event.Hash
	// known is the step that first showed it. It is zero if the batch was there when reading began.
	known place

	// batch is set if the watched client sent it. matched means that no reply gave its offset, so a poll was matched to it.
	batch   *ledger.Batch
	attempt int
	matched bool
	// duplicateOf is the offset of the batch's first copy, or -1.
	duplicateOf int64
	// repeated counts its records that are duplicates, if the client made it anew from a failed batch and other records.
	repeated int
	// overtakenBy was sent later, and stored first.
	overtakenBy *ledger.Batch
	// replacedBy was sent after this one's ack, and got a lower offset. So the log was truncated, and this one is gone.
	replacedBy *entry

	control  bool
	producer int64
	// outcome is its transaction's, which a poll first showed at endedAt.
	outcome event.TransactionOutcome
	endedAt event.Time
}

type attemptID struct {
	batch   int64
	attempt int
}

type offsetID struct {
	partition int32
	offset    int64
}

// readLogs joins the offsets in the client's replies with the polls of the log. It returns where each attempt's batch is.
func (t *Timeline) readLogs() map[attemptID]*entry {
	stored, byOffset := map[attemptID]*entry{}, map[offsetID]*entry{}
	var unanswered []attemptID
	for index, b := range t.batches {
		for i := range b.Attempts {
			attempt := &b.Attempts[i]
			at := offsetID{b.Partition, attempt.Offset}
			switch known := byOffset[at]; {
			case attempt.Offset < 0 && !attempt.Withheld && !attempt.Refused():
				unanswered = append(unanswered, attemptID{int64(index), i})
			case attempt.Offset < 0:
			case known != nil && known.batch == b:
				stored[attemptID{b.Number, i}] = known
			default:
				byOffset[at] = sentEntry(b, i, attempt.Offset, attempt.Ended)
				stored[attemptID{b.Number, i}] = byOffset[at]
			}
		}
	}
	for _, polled := range t.topic.Log.Batches {
		at := offsetID{polled.Partition, polled.BaseOffset}
		e := byOffset[at]
		// A poll may show a batch before any reply does, or one that was stored by an attempt whose reply never came.
		if found := slices.IndexFunc(unanswered, func(id attemptID) bool { return t.fits(id, polled, e) }); found >= 0 {
			b, attempt := t.batches[unanswered[found].batch], unanswered[found].attempt
			unanswered = slices.Delete(unanswered, found, found+1)
			if e == nil {
				e = sentEntry(b, attempt, polled.BaseOffset, cmp.Or(polled.Seen, b.Attempts[attempt].Sent))
			}
			e.attempt, e.matched, e.known = attempt, true, attemptPlace(e.known.at, store, b, attempt)
			stored[attemptID{b.Number, attempt}] = e
		}
		if e == nil {
			e = &entry{base: polled.BaseOffset, last: polled.LastOffset, records: polled.Records, keys: polled.Keys, duplicateOf: -1, control: polled.Control}
			e.known = place{polled.Seen, appear, polled.Partition, polled.BaseOffset}
		} else if polled.Seen > e.batch.Attempts[e.attempt].Sent {
			e.known.at = min(e.known.at, polled.Seen)
		}
		e.producer, e.outcome, byOffset[at] = polled.ProducerID, polled.Transaction, e
	}
	for at, e := range byOffset {
		t.logs[at.partition] = append(t.logs[at.partition], e)
	}
	for partition, log := range t.logs {
		slices.SortFunc(log, func(a, b *entry) int { return cmp.Compare(a.base, b.base) })
		t.storeBeforeFetch(partition, log)
		markOrder(log)
		markTransactions(log)
		t.addAppearances(log)
	}
	return stored
}

func sentEntry(b *ledger.Batch, attempt int, offset int64, known event.Time) *entry {
	e := &entry{
		base: offset, last: offset + int64(b.Records) - 1, records: b.Records, keys: b.Keys, known: attemptPlace(known, store, b, attempt),
		batch: b, attempt: attempt, duplicateOf: -1, producer: b.ProducerID,
	}
	if b.Transactional {
		e.outcome = event.Open
	}
	return e
}

// fits reports whether a polled batch is the one that an attempt carried. claimed is the entry that a reply has put there, or nil.
// The attempt is given by its batch's place in the list.
func (t *Timeline) fits(id attemptID, polled *ledger.StoredBatch, claimed *entry) bool {
	b := t.batches[id.batch]
	attempt := &b.Attempts[id.attempt]
	switch {
	case b.Partition != polled.Partition || b.Records != polled.Records || b.ProducerID != polled.ProducerID || polled.Control:
		return false
	case polled.Seen != 0 && polled.Seen < attempt.Sent:
		return false
	case claimed != nil:
		// Only the poll's time can show that an earlier attempt, and not the one that was answered, stored it.
		return claimed.batch == b && polled.Seen != 0 && polled.Seen < b.Attempts[claimed.attempt].Sent
	case b.ProducerID >= 0:
		return attempt.Epoch == polled.Epoch && attempt.Sequence == polled.Sequence
	}
	return b.MaxTimestamp == polled.MaxTimestamp && b.StoredBytes == polled.Bytes && slices.Equal(b.Keys, polled.Keys)
}

// storeBeforeFetch keeps cause before effect: a consumer's reply can pass the tap before the producer's does.
func (t *Timeline) storeBeforeFetch(partition int32, log []*entry) {
	for i := range t.steps {
		s := &t.steps[i]
		if s.kind != fetch || s.partition != partition {
			continue
		}
		from, _ := slices.BinarySearchFunc(log, s.read.from, func(e *entry, offset int64) int { return cmp.Compare(e.base, offset) })
		for _, e := range log[from:] {
			if e.base >= s.read.next {
				break
			}
			if e.batch == nil || s.at > e.batch.Attempts[e.attempt].Sent {
				e.known.at = min(e.known.at, s.at)
			}
		}
	}
}

// markOrder finds the duplicates, and the batches that a later one overtook or replaced.
func markOrder(log []*entry) {
	first := map[int64]int64{}
	var latest *entry
	for _, e := range log {
		if e.batch == nil {
			continue
		}
		if offset, again := first[e.batch.Number]; again {
			e.duplicateOf = offset
			continue
		}
		first[e.batch.Number] = e.base
		if repeats := e.batch.Duplicates; len(repeats) > 0 {
			e.duplicateOf = repeats[0].First.Offset
			for _, repeat := range repeats {
				if repeat.Retry.Offset >= e.base && repeat.Retry.Offset <= e.last {
					e.repeated += repeat.Records
				}
			}
		}
		switch acked := e.batch.Attempts[e.attempt].Ended; {
		case latest == nil || latest.batch.Number < e.batch.Number:
			latest = e
		case !e.matched && acked < latest.batch.Attempts[latest.attempt].Sent:
			e.replacedBy = latest
		default:
			e.overtakenBy = latest.batch
		}
	}
}

func markTransactions(log []*entry) {
	markers := map[int64]*entry{}
	for _, e := range slices.Backward(log) {
		if e.control {
			markers[e.producer] = e
		} else if marker := markers[e.producer]; marker != nil && e.outcome != "" {
			e.outcome, e.endedAt = cmp.Or(marker.outcome, event.Committed), marker.known.at
		}
	}
}

func (t *Timeline) addAppearances(log []*entry) {
	for _, e := range log[max(0, len(log)-latestBatches):] {
		if e.batch == nil && e.known.at != 0 && e.known.at >= t.since {
			t.steps = append(t.steps, Step{place: e.known, entry: e})
		}
	}
}

func (e *entry) tokens(partition int32) tokens.Records {
	if e.batch != nil {
		return tokens.Of(e.batch)
	}
	return polledTokens(partition, e.records, e.keys)
}

func polledTokens(partition int32, count int, keys []event.Hash) tokens.Records {
	return tokens.Records{Partition: partition, Serial: -1, Count: count, Keys: keys}
}
