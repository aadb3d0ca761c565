package producer

import (
	"sync"
	"sync/atomic"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// ClientOf is the name that our producer on a cluster has in events.
func ClientOf(cluster *kafka.Cluster) event.Client {
	return event.Client{ID: event.Text(cluster.Config().Settings.Value(settings.ClientID))}
}

// Status is the little that every screen shows of the producer.
type Status struct {
	// Buffered counts the records that have no outcome yet.
	Buffered, BufferedBytes int64
	Transaction             Transaction
	Fault                   event.Fault
	// Trouble is what the buffered records last ran into, if anything.
	Trouble error
}

// Status is cheap, and never waits for the cluster.
func (p *Producer) Status() Status {
	s := p.session.Load()
	status := Status{Buffered: s.buffer.records.Load(), BufferedBytes: s.buffer.bytes.Load(), Transaction: s.transaction(), Fault: p.tracker.faults.Next()}
	if status.Buffered > 0 {
		p.tracker.mu.Lock()
		defer p.tracker.mu.Unlock()
		status.Trouble = p.tracker.trouble
	}
	return status
}

// Snapshot brings the journal up to date, and gives what it holds of this producer.
func (p *Producer) Snapshot() *ledger.Client {
	p.sample()
	return p.tracker.journal.Snapshot().Client(p.tracker.client)
}

const (
	sampleEvery = 100 * time.Millisecond
	// So many records between two samples have an event of their own. The next sample stands for the rest.
	recordsPerSample = 16
)

// sampler calls sample ten times a second, from when it is woken until that finds the producer at rest.
type sampler struct {
	sample func() (busy bool)
	due    atomic.Bool

	// mu keeps the samples in order, and told is the last that the journal was given.
	mu   sync.Mutex
	told event.Status
}

func (s *sampler) wake() {
	if s.due.Load() || s.due.Swap(true) {
		return
	}
	time.AfterFunc(sampleEvery, func() {
		defer task.Guard()
		s.due.Store(false)
		if s.sample() {
			s.wake()
		}
	})
}

// sample tells the journal what has changed with no event of its own.
func (p *Producer) sample() (busy bool) {
	t := p.tracker
	t.sampler.mu.Lock()
	defer t.sampler.mu.Unlock()
	now := p.Status()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tellChanged()
	t.allowance = recordsPerSample
	status := event.Status{
		Buffered: now.Buffered, BufferedBytes: now.BufferedBytes, Trouble: kafka.ProblemOf(now.Trouble), Fault: now.Fault,
		Transaction: now.Transaction.State, TransactionProblem: kafka.ProblemOf(now.Transaction.Err), Counts: t.counts,
	}
	changed := status != t.sampler.told
	if changed {
		t.sampler.told = status
		t.emit(event.Now(), event.Event{Status: &status})
	}
	return changed || status.Buffered > 0
}

// noteChange is called for each record that joins or leaves a queue outside a batch. The caller holds the lock.
func (t *tracker) noteChange(q *queue) {
	if !q.changed {
		q.changed, t.changed = true, append(t.changed, q)
		t.sampler.wake()
	}
	if t.allowance > 0 {
		t.allowance--
		t.tellChanged()
	}
}

func (t *tracker) tellChanged() {
	if len(t.changed) == 0 {
		return
	}
	accumulator := &event.Accumulator{Partitions: make([]event.Waiting, len(t.changed))}
	for i, q := range t.changed {
		accumulator.Partitions[i], q.changed = q.describe(), false
	}
	t.changed = t.changed[:0]
	t.emit(event.Now(), event.Event{Accumulator: accumulator})
}

func (q *queue) describe() event.Waiting {
	waiting := event.Waiting{TopicPartition: q.TopicPartition, Records: len(q.waiting), Bytes: q.waitingBytes}
	if len(q.waiting) > 0 {
		first := q.waiting[0].entry
		waiting.Since = event.TimeOf(first.handed.Add(first.placed))
	}
	if len(q.waiting) <= event.MostKeys {
		for _, s := range q.waiting {
			waiting.Keys = append(waiting.Keys, event.HashOf(s.entry.record.Key))
		}
	}
	return waiting
}
