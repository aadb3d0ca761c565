package produce

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/task"
)

// promise is called by the client, from one goroutine at a time, once for each record.
func (t *tracker) promise(record *kgo.Record, err error) {
	defer task.Guard()
	e := entryOf(record)
	f := e.flight.Load()
	var receipt Receipt
	// All but the first record of a stored batch pass here without the lock.
	if err == nil && f != nil && f.settled != nil && !e.traced {
		receipt = e.receipt(f.settled, f.latest().Ended, nil)
	} else {
		receipt = t.settle(e, err)
	}
	e.session.noteOutcome(&receipt)
	e.session.buffer.add(-1, -int64(e.payload()))
	// Waking a blocked sender for each record would have it block again for each.
	if f == nil || int(e.index) == f.Records-1 {
		e.session.buffer.wakeSender()
	}
	e.done(receipt)
}

func (t *tracker) settle(e *entry, err error) Receipt {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		err = e.explain(err, t.trouble)
		t.meter.Errors++
	}
	ended := time.Now()
	f := e.flight.Load()
	var left *Batch
	if f != nil {
		if f.settled == nil {
			t.settleFlight(f, e, err)
		}
		if left = f.settled; err == nil {
			ended = f.latest().Ended
		}
	}
	receipt := e.receipt(left, ended, err)
	if l := e.lane; l != nil {
		l.givenUp = l.givenUp || err != nil
		if f == nil {
			if l.forget(e); err != nil && l.unmatched.After(e.handed) {
				receipt.Outcome = Unknown
			}
		}
	}
	if e.traced {
		receipt.Trace = &Trace{Path: e.path(), Batch: left, Index: int(e.index), Ended: ended, Setup: t.log.setupSince(e.wireMark)}
	}
	return receipt
}

func (t *tracker) settleFlight(f *flight, e *entry, err error) {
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
		f.Outcome, f.Offset = Stored, e.record.Offset-int64(e.index)
	}
	if err == nil {
		t.meter.delivered(f)
	}
	f.settled, f.entries = &f.Batch, nil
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
