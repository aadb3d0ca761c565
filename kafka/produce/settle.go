package produce

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/task"
)

// promise is called by the client, from one goroutine at a time, once for each record and batch by batch.
func (t *tracker) promise(record *kgo.Record, err error) {
	defer task.Guard()
	e := entryOf(record)
	var receipt Receipt
	// All but the first record of a stored batch pass here without the lock.
	if s := e.session; err == nil && !e.traced && s.promisesNext(e) {
		s.advance()
		receipt = e.receipt(s.settling, s.settling.ended(), nil)
	} else {
		receipt = t.settle(e, err)
	}
	e.session.noteOutcome(&receipt)
	e.done(receipt)
}

func (s *session) promisesNext(e *entry) bool {
	return len(s.unpromised) > 0 && s.unpromised[0].entry == e
}

// advance lets go of the next record, whose slot may lie in an array that its lane still uses.
func (s *session) advance() {
	if s.unpromised[0].entry = nil; len(s.unpromised) > 1 {
		s.unpromised = s.unpromised[1:]
	} else {
		s.unpromised = nil
	}
}

func (t *tracker) settle(e *entry, err error) Receipt {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		err = e.explain(err, t.trouble)
		t.meter.Errors++
	}
	left, index, mayHaveLeft := t.withdraw(e, err)
	ended := time.Now()
	if left != nil && err == nil {
		ended = left.ended()
	}
	receipt := e.receipt(left, ended, err)
	if err != nil && left == nil && mayHaveLeft {
		receipt.Outcome = Unknown
	}
	if e.traced {
		receipt.Trace = &Trace{Path: e.path(), Batch: left, Index: index, Ended: ended, Setup: t.log.setupSince(e.wireMark)}
	}
	return receipt
}

// withdraw takes a record out of its lane and the buffer, along with the rest of its batch if it left in one.
func (t *tracker) withdraw(e *entry, err error) (left *Batch, index int, mayHaveLeft bool) {
	s, l := e.session, e.lane
	if l == nil {
		s.buffer.release(1, int64(e.payload()))
		return nil, 0, false
	}
	if err != nil {
		l.noteFailure()
	}
	if !s.promisesNext(e) {
		f, at := l.flightOf(e)
		if f == nil {
			waited := l.forget(e)
			if waited {
				s.buffer.release(1, int64(e.payload()))
			}
			return nil, 0, !waited || l.unmatched.After(e.handed)
		}
		s.settling, s.unpromised = &f.Batch, f.slots[at:]
		t.settleFlight(f, e, at, err)
	}
	index = s.settling.Records - len(s.unpromised)
	s.advance()
	return s.settling, index, true
}

func (t *tracker) settleFlight(f *flight, e *entry, index int, err error) {
	for i := range f.Attempts {
		if attempt := &f.Attempts[i]; attempt.Ended.IsZero() {
			attempt.Ended, attempt.Err = time.Now(), err
		}
	}
	switch {
	case err != nil:
		f.Outcome, f.Err = f.outcomeOfFailure(), err
	case f.Acks == "0":
		f.Outcome = Unacknowledged
	default:
		f.Outcome, f.Offset = Stored, e.record.Offset-int64(index)
	}
	if err == nil {
		t.meter.delivered(f)
	}
	var payload int64
	for _, s := range f.slots {
		payload += int64(s.payload)
	}
	e.session.buffer.release(int64(f.Records), payload)
	f.settled, f.slots = &f.Batch, nil
	l := f.lane
	l.flights = slices.DeleteFunc(l.flights, func(other *flight) bool { return other == f })
}

// receipt takes the outcome and offset from the client, and only what the client does not tell from the batch.
func (e *entry) receipt(left *Batch, ended time.Time, err error) Receipt {
	config := &e.session.config
	receipt := Receipt{
		TopicPartition: e.at(), Number: e.number, Offset: -1, Latency: ended.Sub(e.handed),
		Transactional: config.TransactionalID != "", Err: err,
	}
	if left != nil {
		receipt.Attempts = len(left.Attempts)
	}
	switch {
	case err != nil && left != nil:
		receipt.Outcome = left.outcomeOfFailure()
	case err != nil:
		receipt.Outcome = Failed
	case config.Acks == "0":
		receipt.Outcome = Unacknowledged
	default:
		receipt.Outcome, receipt.Offset = Stored, e.record.Offset
	}
	return receipt
}
