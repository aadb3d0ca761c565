package produce

import (
	"bytes"
	"hash/crc32"
	"slices"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/wire"
)

// lane mirrors the client's buffer for one partition. The client gives batches no identity, but it
// fills them in the order in which it placed the records, so each new batch takes the oldest that wait.
type lane struct {
	origin       time.Time
	waiting      []slot
	waitingBytes int
	// flights have left and are not yet settled, oldest first.
	flights []*flight
	last    *flight
	// unmatched is when a batch last left that could not be matched to records.
	unmatched time.Time
	// givenUp means that the client has failed records since a batch last left.
	givenUp bool
	// suspects counts the oldest waiting records, which the client may have failed without yet saying so.
	suspects int
	firstAck time.Time
}

// slot is a record in a lane. It repeats what is read of every record of a batch, so that this lies together in memory.
type slot struct {
	entry  *entry
	millis int64
	// handed is the time from the lane's origin until the record was handed over.
	handed time.Duration
	body   body
	// size is what the record adds to waitingBytes, and payload what it takes of the buffer.
	size, payload int32
}

// flight is a batch from its first sending until the client settles it.
type flight struct {
	Batch
	lane  *lane
	slots []slot
	print fingerprint
	// settled is the batch's last state. It does not change.
	settled *Batch
	// acked means that the client has been given its acknowledgement, so it will not send the batch again.
	acked bool
}

// fingerprint is what stays the same when a batch is sent again. Its producer epoch and sequence may not.
type fingerprint struct {
	body          uint32
	first, latest int64
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func fingerprintOf(b *batch.Batch) fingerprint {
	return fingerprint{crc32.Checksum(b.Body(), castagnoli), b.BaseTimestamp, b.MaxTimestamp}
}

func (f *flight) latest() *Attempt { return &f.Attempts[len(f.Attempts)-1] }

func (f *flight) inFlight() bool { return f.latest().Ended.IsZero() }

func (f *flight) troubled() bool { return len(f.Attempts) > 1 || f.Attempts[0].Err != nil }

// view returns the batch in a form that will not change.
func (f *flight) view() *Batch {
	if f.settled != nil {
		return f.settled
	}
	copied := f.Batch
	copied.Attempts = slices.Clone(f.Attempts)
	return &copied
}

const fewestSlots = 256

func (l *lane) add(e *entry) {
	s := slot{entry: e, millis: e.millis(), handed: e.handed.Sub(l.origin), body: e.body, payload: int32(e.payload())}
	var sinceFirst int64
	if len(l.waiting) > 0 {
		sinceFirst = s.millis - l.waiting[0].millis
	}
	s.size = int32(s.body.sizeAt(len(l.waiting), sinceFirst))
	if len(l.waiting) == cap(l.waiting) {
		// append's smaller steps would copy a long queue several times as often.
		l.waiting = append(make([]slot, 0, max(fewestSlots, 3*len(l.waiting))), l.waiting...)
	}
	l.waiting, l.waitingBytes = append(l.waiting, s), l.waitingBytes+int(s.size)
}

// resent finds the earlier batch that carried repeats.
func (l *lane) resent(carried *wire.Carried, print fingerprint) *flight {
	var doubtful *flight
	for _, f := range l.flights {
		earlier := f.latest()
		renumbered := carried.ProducerEpoch != earlier.Epoch || carried.ProducerID != f.ProducerID
		switch {
		case f.print != print || !renumbered && carried.BaseSequence != earlier.Sequence:
		case !f.acked && !f.inFlight(), !renumbered && carried.ProducerID >= 0:
			return f
		case doubtful == nil:
			doubtful = f
		}
	}
	// When a connection breaks, the client also resends batches whose answers the tap still awaits or has seen.
	// Without a sequence number, that is so unless the very same records wait to leave for the first time.
	if doubtful != nil && slices.EqualFunc(doubtful.slots, l.waiting[:min(doubtful.Records, len(l.waiting))], func(a, b slot) bool { return a.entry.looksLike(b.entry) }) {
		return nil
	}
	return doubtful
}

// noteFailure suspects all that waits, since the client fails a partition's records together but promises them one by one.
func (l *lane) noteFailure() { l.givenUp, l.suspects = true, len(l.waiting) }

// wary reports whether the next batch may hold other records than the oldest that wait:
// it may have been encoded before the client failed it, or follow records that were failed.
func (l *lane) wary() bool {
	return l.givenUp || l.suspects > 0 || slices.ContainsFunc(l.flights, (*flight).troubled)
}

// take removes the records of a new batch from those that wait. It passes over
// records that the client has failed and whose promises have yet to be called.
func (l *lane) take(carried *wire.Carried) (slots []slot, rawBytes int) {
	count := int(carried.Count)
	// Times and sizes can agree by chance, but decoding every batch would cost too much.
	var records []batch.Record
	if l.wary() {
		// What cannot be decoded is matched like any other batch.
		records, _ = carried.Records()
	}
	for from := 0; count > 0 && from+count <= len(l.waiting); from++ {
		if l.waiting[from].millis != carried.BaseTimestamp || !startsWith(l.waiting[from:], records) {
			continue
		}
		latest, rawBytes := carried.BaseTimestamp, batch.HeaderSize
		for i, s := range l.waiting[from : from+count] {
			latest, rawBytes = max(latest, s.millis), rawBytes+s.body.sizeAt(i, s.millis-carried.BaseTimestamp)
		}
		if latest == carried.MaxTimestamp && (carried.Codec() != batch.None || rawBytes == len(carried.Bytes)) {
			l.suspects = max(l.suspects, from)
			return l.remove(from, count), rawBytes
		}
	}
	return nil, 0
}

func startsWith(slots []slot, records []batch.Record) bool {
	return len(records) <= len(slots) && slices.EqualFunc(slots[:len(records)], records, func(s slot, r batch.Record) bool {
		return bytes.Equal(s.entry.record.Key, r.Key) && bytes.Equal(s.entry.record.Value, r.Value)
	})
}

func (l *lane) remove(from, count int) []slot {
	removed := l.waiting[from : from+count]
	l.suspects -= min(count, max(0, l.suspects-from))
	for _, s := range removed {
		l.waitingBytes -= int(s.size)
	}
	if from == 0 {
		l.waiting = l.waiting[count:]
	} else {
		removed = slices.Clone(removed)
		l.waiting = slices.Delete(l.waiting, from, from+count)
	}
	if len(l.waiting) == 0 && cap(l.waiting) > fewestSlots {
		l.waiting = nil
	}
	return removed
}

func indexOf(slots []slot, e *entry) int {
	return slices.IndexFunc(slots, func(s slot) bool { return s.entry == e })
}

// flightOf finds the unsettled batch that holds a record, and the record's place in it.
func (l *lane) flightOf(e *entry) (*flight, int) {
	for _, f := range l.flights {
		if at := indexOf(f.slots, e); at >= 0 {
			return f, at
		}
	}
	return nil, 0
}

// forget removes a record that was settled without having been seen to leave. It reports false if it did not wait.
func (l *lane) forget(e *entry) bool {
	at := indexOf(l.waiting, e)
	if at >= 0 {
		clear(l.remove(at, 1))
	}
	return at >= 0
}

// oldest is when the longest-waiting unsettled record was handed over.
func (l *lane) oldest() (time.Time, bool) {
	switch {
	case len(l.flights) > 0:
		return l.flights[0].First.Handed, true
	case len(l.waiting) > 0:
		return l.waiting[0].entry.handed, true
	}
	return time.Time{}, false
}

// acknowledge notes an acknowledgement. The client takes one only for its oldest
// batch: after an error it sends all the later ones again, whatever their answers.
func (l *lane) acknowledge(f *flight, at time.Time) {
	if l.firstAck.IsZero() {
		l.firstAck = at
	}
	for _, earlier := range l.flights {
		if earlier == f || !earlier.acked {
			f.acked = earlier == f
			return
		}
	}
}

// lengthPrefix is counted by the client against batch.size, though it is not stored.
const lengthPrefix = 4

// overflowed reports whether the record that waits next did not fit in f.
func (l *lane) overflowed(f *flight) bool {
	if len(l.waiting) == 0 {
		return f.RawBytes+lengthPrefix > f.Limit
	}
	next := l.waiting[0]
	if f.RawBytes+lengthPrefix+next.body.sizeAt(f.Records, next.millis-f.print.first) > f.Limit {
		return true
	}
	if l.answeredBy(next.entry.handed) {
		return false
	}
	// Until a broker has answered, the client allows for the oldest message format, which is larger.
	const oldOverhead = 38
	cautious := oldOverhead + int(next.payload)
	for _, s := range f.slots {
		cautious += oldOverhead + int(s.payload)
	}
	return cautious > f.Limit
}

func (l *lane) answeredBy(t time.Time) bool { return !l.firstAck.IsZero() && l.firstAck.Before(t) }
