package producer

import (
	"bytes"
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// queue mirrors the client's buffer for one partition. The client gives batches no identity, but it
// fills them in the order in which it placed the records, so each new batch takes the oldest that wait.
type queue struct {
	kafka.TopicPartition
	origin       time.Time
	waiting      []slot
	waitingBytes int
	// changed means that it is among the tracker's changed queues.
	changed bool
	// pending have left and are not yet settled, oldest first.
	pending []*pendingBatch
	// unmatched is when a batch last left that could not be matched to records.
	unmatched time.Time
	// givenUp means that the client has failed records since a batch last left.
	givenUp bool
	// suspects counts the oldest waiting records, which the client may have failed without yet saying so.
	suspects int
	firstAck time.Time
}

// slot is a record in a queue. It repeats what is read of every record of a batch, so that this lies together in memory.
type slot struct {
	entry  *entry
	millis int64
	// handed is the time from the queue's origin until the record was handed over.
	handed time.Duration
	body   body
	// size is what the record adds to waitingBytes, and payload what it takes of the buffer.
	size, payload int32
}

// pendingBatch is a batch from its first sending until the client settles it. It does not change after that.
type pendingBatch struct {
	id                int64
	queue             *queue
	slots             []slot
	records, rawBytes int
	hash              event.Hash
	// handed is when its first record was handed over.
	handed time.Time

	// These are of its latest attempt. ended is zero while that is in flight.
	producerID int64
	epoch      int16
	sequence   int32
	ended      event.Time

	// refusals counts the attempts that are known to have stored nothing.
	attempts, refusals int
	// troubled means that an attempt has failed, or that there has been more than one.
	troubled bool
	// acked means that the client has been given its acknowledgement, so it will not send the batch again.
	acked   bool
	settled bool
}

const fewestSlots = 256

func (q *queue) add(e *entry) {
	s := slot{entry: e, millis: e.millis(), handed: e.handed.Sub(q.origin), body: e.body, payload: int32(e.payload())}
	var sinceFirst int64
	if len(q.waiting) > 0 {
		sinceFirst = s.millis - q.waiting[0].millis
	}
	s.size = int32(s.body.sizeAt(len(q.waiting), sinceFirst))
	if len(q.waiting) == cap(q.waiting) {
		// append's smaller steps would copy a long queue several times as often.
		q.waiting = append(make([]slot, 0, max(fewestSlots, 3*len(q.waiting))), q.waiting...)
	}
	q.waiting, q.waitingBytes = append(q.waiting, s), q.waitingBytes+int(s.size)
}

// resent finds the earlier batch that a leaving one repeats.
func (q *queue) resent(leaving *event.Batch) *pendingBatch {
	var doubtful *pendingBatch
	for _, b := range q.pending {
		renumbered := leaving.Epoch != b.epoch || leaving.ProducerID != b.producerID
		switch {
		case b.hash != leaving.Hash || !renumbered && leaving.Sequence != b.sequence:
		case !b.acked && b.ended != 0, !renumbered && leaving.ProducerID >= 0:
			return b
		case doubtful == nil:
			doubtful = b
		}
	}
	// When a connection breaks, the client also resends batches whose answers the tap still awaits or has seen.
	// Without a sequence number, that is so unless the very same records wait to leave for the first time.
	if doubtful != nil && slices.EqualFunc(doubtful.slots, q.waiting[:min(doubtful.records, len(q.waiting))], func(a, b slot) bool { return a.entry.looksLike(b.entry) }) {
		return nil
	}
	return doubtful
}

// noteFailure suspects all that waits, since the client fails a partition's records together but promises them one by one.
func (q *queue) noteFailure() { q.givenUp, q.suspects = true, len(q.waiting) }

// mayMismatch reports whether the next batch may hold other records than the oldest that wait:
// it may have been encoded before the client failed it, or follow records that were failed.
func (q *queue) mayMismatch() bool {
	return q.givenUp || q.suspects > 0 || slices.ContainsFunc(q.pending, func(b *pendingBatch) bool { return b.troubled })
}

// take removes the records of a new batch from those that wait. It passes over
// records that the client has failed and whose promises have yet to be called.
func (q *queue) take(leaving *batch.Batch) (slots []slot, rawBytes int) {
	count := int(leaving.Count)
	// Times and sizes can agree by chance, but decoding every batch would cost too much.
	var records []batch.Record
	if q.mayMismatch() {
		// What cannot be decoded is matched like any other batch.
		records, _ = leaving.Records()
	}
	for from := 0; count > 0 && from+count <= len(q.waiting); from++ {
		if q.waiting[from].millis != leaving.BaseTimestamp || !startsWith(q.waiting[from:], records) {
			continue
		}
		latest, rawBytes := leaving.BaseTimestamp, batch.HeaderSize
		for i, s := range q.waiting[from : from+count] {
			latest, rawBytes = max(latest, s.millis), rawBytes+s.body.sizeAt(i, s.millis-leaving.BaseTimestamp)
		}
		if latest == leaving.MaxTimestamp && (leaving.Codec() != batch.None || rawBytes == len(leaving.Bytes)) {
			q.suspects = max(q.suspects, from)
			return q.remove(from, count), rawBytes
		}
	}
	return nil, 0
}

func startsWith(slots []slot, records []batch.Record) bool {
	return len(records) <= len(slots) && slices.EqualFunc(slots[:len(records)], records, func(s slot, r batch.Record) bool {
		return bytes.Equal(s.entry.record.Key, r.Key) && bytes.Equal(s.entry.record.Value, r.Value)
	})
}

func (q *queue) remove(from, count int) []slot {
	removed := q.waiting[from : from+count]
	q.suspects -= min(count, max(0, q.suspects-from))
	for _, s := range removed {
		q.waitingBytes -= int(s.size)
	}
	if from == 0 {
		q.waiting = q.waiting[count:]
	} else {
		removed = slices.Clone(removed)
		q.waiting = slices.Delete(q.waiting, from, from+count)
	}
	if len(q.waiting) == 0 && cap(q.waiting) > fewestSlots {
		q.waiting = nil
	}
	return removed
}

func indexOf(slots []slot, e *entry) int {
	return slices.IndexFunc(slots, func(s slot) bool { return s.entry == e })
}

// batchOf finds the unsettled batch that holds a record, and the record's place in it.
func (q *queue) batchOf(e *entry) (*pendingBatch, int) {
	for _, b := range q.pending {
		if at := indexOf(b.slots, e); at >= 0 {
			return b, at
		}
	}
	return nil, 0
}

// forget removes a record that was settled without having been seen to leave. It reports false if it did not wait.
func (q *queue) forget(e *entry) bool {
	at := indexOf(q.waiting, e)
	if at >= 0 {
		clear(q.remove(at, 1))
	}
	return at >= 0
}

// oldest is when the longest-waiting unsettled record was handed over.
func (q *queue) oldest() (time.Time, bool) {
	switch {
	case len(q.pending) > 0:
		return q.pending[0].handed, true
	case len(q.waiting) > 0:
		return q.waiting[0].entry.handed, true
	}
	return time.Time{}, false
}

// acknowledge notes an acknowledgement. The client takes one only for its oldest
// batch: after an error it sends all the later ones again, whatever their answers.
func (q *queue) acknowledge(b *pendingBatch) {
	if q.firstAck.IsZero() {
		q.firstAck = time.Now()
	}
	for _, earlier := range q.pending {
		if earlier == b || !earlier.acked {
			b.acked = earlier == b
			return
		}
	}
}

// lengthPrefix is counted by the client against batch.size, though it is not stored.
const lengthPrefix = 4

// overflowed reports whether the record that waits next did not fit in b.
func (q *queue) overflowed(b *pendingBatch, limit int) bool {
	if len(q.waiting) == 0 {
		return b.rawBytes+lengthPrefix > limit
	}
	next := q.waiting[0]
	if b.rawBytes+lengthPrefix+next.body.sizeAt(b.records, next.millis-b.slots[0].millis) > limit {
		return true
	}
	if q.answeredBy(next.entry.handed) {
		return false
	}
	// Until a broker has answered, the client allows for the oldest message format, which is larger.
	const oldOverhead = 38
	cautious := oldOverhead + int(next.payload)
	for _, s := range b.slots {
		cautious += oldOverhead + int(s.payload)
	}
	return cautious > limit
}

func (q *queue) answeredBy(t time.Time) bool { return !q.firstAck.IsZero() && q.firstAck.Before(t) }
