package produce

import (
	"hash/crc32"
	"slices"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/wire"
)

// lane mirrors the client's buffer for one partition. The client gives batches no identity, but it
// fills them in the order in which it placed the records, so each new batch takes the oldest that wait.
type lane struct {
	waiting      []*entry
	waitingBytes int
	// flights have left and are not yet settled, oldest first.
	flights []*flight
	last    *flight
	// unmatched is when a batch last left that could not be matched to records.
	unmatched time.Time
	// givenUp means that the client has failed records since a batch last left.
	givenUp  bool
	firstAck time.Time
}

// flight is a batch from its first sending until the client settles it.
type flight struct {
	Batch
	lane    *lane
	entries []*entry
	print   fingerprint
	// settled is the batch's last state. It is set, and first read, where the client calls promises.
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

// view returns the batch in a form that will not change.
func (f *flight) view() *Batch {
	if f.settled != nil {
		return f.settled
	}
	copied := f.Batch
	copied.Attempts = slices.Clone(f.Attempts)
	return &copied
}

func (l *lane) add(e *entry) {
	l.waiting = append(l.waiting, e)
	e.size = int32(e.sizeAt(len(l.waiting)-1, e.millis()-l.waiting[0].millis()))
	l.waitingBytes += int(e.size)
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
	if doubtful != nil && slices.EqualFunc(doubtful.entries, l.waiting[:min(doubtful.Records, len(l.waiting))], (*entry).looksLike) {
		return nil
	}
	return doubtful
}

// take removes the records of a new batch from those that wait. It passes over
// records that the client has failed and whose promises have yet to be called.
func (l *lane) take(carried *wire.Carried) (entries []*entry, rawBytes int) {
	count := int(carried.Count)
	for from := 0; count > 0 && from+count <= len(l.waiting); from++ {
		if l.waiting[from].millis() != carried.BaseTimestamp {
			continue
		}
		entries, rawBytes = slices.Clone(l.waiting[from:from+count]), batch.HeaderSize
		latest, bytes := carried.BaseTimestamp, 0
		for i, e := range entries {
			millis := e.millis()
			latest, rawBytes, bytes = max(latest, millis), rawBytes+e.sizeAt(i, millis-carried.BaseTimestamp), bytes+int(e.size)
		}
		if latest == carried.MaxTimestamp && (carried.Codec() != batch.None || rawBytes == len(carried.Bytes)) {
			l.remove(from, count, bytes)
			return entries, rawBytes
		}
	}
	return nil, 0
}

func (l *lane) remove(from, count, bytes int) {
	l.waitingBytes -= bytes
	if from > 0 {
		l.waiting = slices.Delete(l.waiting, from, from+count)
		return
	}
	clear(l.waiting[:count])
	l.waiting = l.waiting[count:]
}

// forget removes a record that was settled without having been seen to leave.
func (l *lane) forget(e *entry) {
	if at := slices.Index(l.waiting, e); at >= 0 {
		l.remove(at, 1, int(e.size))
	}
}

// oldest is when the longest-waiting unsettled record was handed over.
func (l *lane) oldest() (time.Time, bool) {
	switch {
	case len(l.flights) > 0:
		return l.flights[0].First.Handed, true
	case len(l.waiting) > 0:
		return l.waiting[0].handed, true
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
	if f.RawBytes+lengthPrefix+next.sizeAt(f.Records, next.millis()-f.print.first) > f.Limit {
		return true
	}
	// Until a broker has answered, the client allows for the oldest message format, which is larger.
	const oldOverhead = 38
	cautious := oldOverhead + next.payload()
	for _, e := range f.entries {
		cautious += oldOverhead + e.payload()
	}
	return cautious > f.Limit && !l.answeredBy(next.handed)
}

func (l *lane) answeredBy(t time.Time) bool { return !l.firstAck.IsZero() && l.firstAck.Before(t) }
