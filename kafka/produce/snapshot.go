package produce

import (
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/settings"
	"batchscope/kafka/wire"
)

// Status is the little that every screen shows of the producer.
type Status struct {
	// Buffered counts the records that have no outcome yet.
	Buffered, BufferedBytes int64
	Transaction             Transaction
	Fault                   wire.Fault
	// Trouble is what the buffered records last ran into, if anything.
	Trouble error
}

// Lane is what the producer holds for one partition.
type Lane struct {
	// Waiting records are in the accumulator, the oldest since Since.
	Waiting, WaitingBytes int
	Since                 time.Time
	// Requests and Flying count the batches and records that await an answer.
	Requests, Flying int
	// Retrying counts the records that wait to be sent again.
	Retrying int
	Last     *Batch
}

// Snapshot is the producer at one moment. Nothing in it changes later.
type Snapshot struct {
	Status
	At       time.Time
	Config   settings.Producer
	Identity Identity
	Metrics  Metrics
	Lanes    map[kafka.TopicPartition]Lane
	// Batches and Requests are the latest, oldest first. Their numbers show how many came before.
	Batches  []*Batch
	Requests []*Request
}

// Status is cheap, and never waits for the cluster.
func (p *Producer) Status() Status {
	s := p.session.Load()
	status := Status{Buffered: s.buffer.records.Load(), BufferedBytes: s.buffer.bytes.Load(), Transaction: s.transaction(), Fault: p.tracker.tap.Armed()}
	if status.Buffered > 0 {
		p.tracker.mu.Lock()
		defer p.tracker.mu.Unlock()
		status.Trouble = p.tracker.trouble
	}
	return status
}

// Snapshot copies what the hooks and the tap have seen.
func (p *Producer) Snapshot() Snapshot {
	snapshot := Snapshot{Status: p.Status(), At: time.Now(), Config: p.session.Load().config, Lanes: map[kafka.TopicPartition]Lane{}}
	t := p.tracker
	t.mu.Lock()
	defer t.mu.Unlock()
	snapshot.Identity, snapshot.Metrics, snapshot.Requests = t.log.identity, t.meter.metrics(snapshot.At), slices.Clone(t.log.requests)
	snapshot.Batches = make([]*Batch, len(t.history))
	for i, f := range t.history {
		snapshot.Batches[i] = f.view()
	}
	for tp, l := range t.lanes {
		snapshot.Lanes[tp] = l.view()
	}
	return snapshot
}

func (l *lane) view() Lane {
	view := Lane{Waiting: len(l.waiting), WaitingBytes: l.waitingBytes}
	if len(l.waiting) > 0 {
		first := l.waiting[0].entry
		view.Since = first.handed.Add(first.placed)
	}
	for _, f := range l.flights {
		if f.inFlight() {
			view.Requests, view.Flying = view.Requests+1, view.Flying+f.Records
		} else if !f.acked {
			view.Retrying += f.Records
		}
	}
	if l.last != nil {
		view.Last = l.last.view()
	}
	return view
}
