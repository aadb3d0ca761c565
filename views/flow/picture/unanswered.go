package picture

import (
	"cmp"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// A batch that waits for its followers is in the leader's log, but no reply has said where. It is drawn there if the
// batches that are on their way to that leader add up to the records that it has past the high watermark.

// candidate is an attempt that may have stored its batch at an offset that nobody was told.
type candidate struct {
	attemptID
	writer *writer
}

func (c candidate) try() *ledger.Attempt { return &c.batch.Attempts[c.attempt] }

func (c candidate) inFlightTo(broker int32, at event.Time) bool {
	try := c.try()
	if try.Fault.Kind == event.Hold && try.Ended == 0 {
		return false
	}
	return try.Broker == broker && try.Sent < at && (try.Ended == 0 || try.Ended >= at || c.batch.Acks == "0")
}

func (t *Timeline) candidates(partition int32) (found []candidate) {
	for _, w := range t.writers {
		for _, b := range w.stepped {
			for i := range b.Attempts {
				if try := &b.Attempts[i]; b.Partition == partition && try.Place() < 0 && !try.Withheld && !try.Refused() {
					found = append(found, candidate{attemptID{b, i}, w})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(a.try().Sent, b.try().Sent) })
	return found
}

// placeUnanswered adds such batches to a partition's log, which must be in order of offset.
func (t *Timeline) placeUnanswered(partition int32, signs []sign, stored map[attemptID]*entry) {
	if !slices.ContainsFunc(signs, func(s sign) bool { return s.ends != nil }) {
		return
	}
	waiting := t.candidates(partition)
	watermark := int64(-1)
	for _, s := range signs {
		watermark = max(watermark, s.watermark)
		if s.ends == nil || watermark < 0 || len(waiting) == 0 {
			continue
		}
		for _, leader := range s.ends.Ends {
			if !slices.ContainsFunc(waiting, func(c candidate) bool { return c.inFlightTo(leader.Broker, s.at) }) {
				continue
			}
			free := freeOffsets(t.logs[partition], leader, watermark, s.at)
			for _, c := range filling(waiting, leader.Broker, len(free), s.at) {
				t.addUnanswered(c, free[0], s.at, signs, stored)
				free = free[c.batch.Records:]
				waiting = slices.DeleteFunc(waiting, func(other candidate) bool { return other == c })
			}
		}
	}
}

// freeOffsets lists the offsets past the watermark at which a broker has records that belong to no known batch.
func freeOffsets(log []*entry, end event.ReplicaEnd, watermark int64, at event.Time) (free []int64) {
	const most = 1000
	if end.End <= watermark || end.End-watermark > most {
		return nil
	}
	taken := make([]bool, end.End-watermark)
	for _, e := range slices.Backward(log) {
		inLog := e.truncatedAt == 0 && !e.unanswered
		if e.last < watermark && inLog {
			break
		}
		if e.batch != nil && e.try().Sent < at && (e.broker == end.Broker || inLog) {
			for offset := max(e.base, watermark); offset <= e.last && offset < end.End; offset++ {
				taken[offset-watermark] = true
			}
		}
	}
	for i, isTaken := range taken {
		if !isTaken {
			free = append(free, watermark+int64(i))
		}
	}
	return free
}

// filling returns the oldest attempts in flight to a broker if they have exactly the given number of records.
func filling(waiting []candidate, broker int32, records int, at event.Time) (found []candidate) {
	for _, c := range waiting {
		if records > 0 && c.inFlightTo(broker, at) {
			found = append(found, c)
			records -= c.batch.Records
		}
	}
	if records != 0 {
		return nil
	}
	return found
}

func (t *Timeline) addUnanswered(c candidate, offset int64, at event.Time, signs []sign, stored map[attemptID]*entry) {
	for retry := c.attempt + 1; retry < len(c.batch.Attempts); retry++ {
		e := stored[attemptID{c.batch, retry}]
		if e != nil && e.base == offset && hadAlready(signs, e) {
			// The batch has survived, and the reply to the retry gave its offset.
			e.attempt, e.broker = c.attempt, c.try().Broker
			e.known = c.writer.place(at, store, c.batch, c.attempt)
			stored[c.attemptID] = e
			return
		}
	}
	e := sentEntry(c.writer, c.batch, c.attempt, offset)
	e.known.at, e.matched, e.unanswered = at, false, true
	stored[c.attemptID] = e
	t.logs[c.batch.Partition] = append(t.logs[c.batch.Partition], e)
	sortByOffset(t.logs[c.batch.Partition])
}

// hadAlready reports whether a broker's log reached past a batch's offsets before the batch was sent to it.
func hadAlready(signs []sign, e *entry) bool {
	for _, s := range slices.Backward(signs[:firstAfter(signs, e.try().Sent)]) {
		if end := s.endOf(e.broker); end >= 0 {
			return end > e.last
		}
	}
	return false
}
