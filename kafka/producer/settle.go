package producer

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// promise is called by the client, from one goroutine at a time, once for each record and batch by batch.
func (t *tracker) promise(record *kgo.Record, err error) {
	defer task.Guard()
	e := entryOf(record)
	var receipt Receipt
	// All but the first record of a stored batch pass here without the lock.
	if s := e.session; err == nil && !e.traced && s.promisesNext(e) {
		s.advance()
		receipt = e.receipt(s.settling, s.settling.ended, nil)
	} else {
		receipt = t.settle(e, err)
	}
	e.session.noteOutcome(&receipt)
	e.done(receipt)
}

func (s *session) promisesNext(e *entry) bool {
	return len(s.unpromised) > 0 && s.unpromised[0].entry == e
}

// advance lets go of the next record, whose slot may lie in an array that its queue still uses.
func (s *session) advance() {
	s.unpromised[0].entry = nil
	if len(s.unpromised) > 1 {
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
		t.counts.Errors++
	}
	t.sampler.wake()
	left, index, mayHaveLeft := t.withdraw(e, err)
	ended := event.Now()
	if left != nil && err == nil {
		ended = left.ended
	}
	receipt := e.receipt(left, ended, err)
	if err != nil && left == nil && mayHaveLeft {
		receipt.Outcome = event.Unknown
	}
	if e.traced {
		record := &ledger.Record{Path: e.path(), Index: index, Ended: ended}
		t.journal.Read(func(state *ledger.State) {
			record.Setup = state.Setup(t.client, e.setupFrom)
			if left != nil {
				record.Batch = state.Batch(t.client, left.id)
			}
		})
		receipt.Trace = record
	}
	return receipt
}

// withdraw takes a record out of its queue and the buffer, along with the rest of its batch if it left in one.
func (t *tracker) withdraw(e *entry, err error) (left *pendingBatch, index int, mayHaveLeft bool) {
	s, q := e.session, e.queue
	if q == nil {
		s.buffer.release(1, int64(e.payload()))
		return nil, 0, false
	}
	if err != nil {
		q.noteFailure()
	}
	if !s.promisesNext(e) {
		b, at := q.batchOf(e)
		if b == nil {
			waited := q.forget(e)
			if waited {
				s.buffer.release(1, int64(e.payload()))
				t.noteChange(q)
			}
			return nil, 0, !waited || q.unmatched.After(e.handed)
		}
		s.settling, s.unpromised = b, b.slots[at:]
		t.settleBatch(b, e, at, err)
	}
	index = s.settling.records - len(s.unpromised)
	s.advance()
	return s.settling, index, true
}

func (t *tracker) settleBatch(b *pendingBatch, e *entry, index int, err error) {
	now := event.Now()
	b.ended = cmp.Or(b.ended, now)
	settled := &event.Settled{TopicPartition: b.queue.TopicPartition, ID: b.id, Offset: -1}
	switch {
	case err != nil:
		settled.Outcome, settled.Problem, settled.Cause = b.outcomeOfFailure(), kafka.ProblemOf(err), event.Text(kafka.Cause(err))
	case e.session.config.Acks == "0":
		settled.Outcome, settled.Latencies = event.Unacknowledged, b.latencies()
	default:
		settled.Outcome, settled.Offset, settled.Latencies = event.Stored, e.record.Offset-int64(index), b.latencies()
	}
	t.emit(now, event.Event{Settled: settled})
	var payload int64
	for _, s := range b.slots {
		payload += int64(s.payload)
	}
	e.session.buffer.release(int64(b.records), payload)
	b.settled, b.slots = true, nil
	b.queue.pending = slices.DeleteFunc(b.queue.pending, func(other *pendingBatch) bool { return other == b })
}

// latencies measures each record of a small batch, and of a large one the middle record of each sixteenth.
func (b *pendingBatch) latencies() []int64 {
	const most = 16
	micros := make([]int64, min(most, b.records))
	sinceOrigin := b.ended.Sub(event.TimeOf(b.queue.origin))
	for i := range micros {
		middle := (2*i + 1) * b.records / (2 * len(micros))
		micros[i] = max(0, sinceOrigin-b.slots[middle].handed).Microseconds()
	}
	return micros
}

// outcomeOfFailure is that of a batch that the client gave up, by what a producer can know:
// a request that a fault dropped looks, from here, like one whose reply was lost.
func (b *pendingBatch) outcomeOfFailure() event.Outcome {
	if b.refusals < b.attempts {
		return event.Unknown
	}
	return event.Failed
}

// receipt takes the outcome and offset from the client, and only what the client does not tell from the batch.
func (e *entry) receipt(left *pendingBatch, ended event.Time, err error) Receipt {
	config := &e.session.config
	receipt := Receipt{
		TopicPartition: e.at(), Number: e.number, Offset: -1, Latency: max(0, ended.Sub(event.Time(e.handed.UnixMicro()))),
		Transactional: config.TransactionalID != "", Err: err,
	}
	if left != nil {
		receipt.Attempts = left.attempts
	}
	switch {
	case err != nil && left != nil:
		receipt.Outcome = left.outcomeOfFailure()
	case err != nil:
		receipt.Outcome = event.Failed
	case config.Acks == "0":
		receipt.Outcome = event.Unacknowledged
	default:
		receipt.Outcome, receipt.Offset = event.Stored, e.record.Offset
	}
	return receipt
}
