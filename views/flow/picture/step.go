// Package picture draws the path of a topic's records, from the producers through the replicas to the consumers, and
// plays its events slowly enough to be seen.
//
// A Timeline lists the events as steps, a Player chooses the step on screen, and a Frame draws and narrates it.
// None of them has a clock or does I/O.
package picture

import (
	"cmp"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// kind is what a step shows. Steps of one moment come in this order.
type kind uint8

const (
	// intervene is the user stopping, crashing, slowing or starting a broker or a client.
	intervene kind = iota + 1
	// reassign is a change of leader or of the ISR.
	reassign
	// strand is finding that a batch is only on a former leader, and truncate that broker removing it.
	strand
	truncate
	// gather is a change in what waits in the accumulator.
	gather
	send
	// store is the leader appending a batch, and recognize its declining to append a retry again.
	store
	recognize
	// replicate is followers copying from the leader, and advance the high watermark moving on.
	replicate
	advance
	ack
	// refuse is a reply with an error code, and lose the end of a request that had no reply.
	refuse
	lose
	// fail is the producer's final failure of a batch.
	fail
	// appear is a poll first showing a transaction marker, or a batch from a client that is not tapped.
	appear
	fetch
	commit
	rebalance
	// inject is a fault that has met a consumer.
	inject
	afterAllKinds
)

// noPartition is the partition of a step that is about a broker, a client or a group.
const noPartition = -1

// place orders steps. It stays the same from one snapshot to the next.
type place struct {
	at        event.Time
	kind      kind
	partition int32
	number    int64
	// who tells apart the steps of different clients or groups.
	who uint32
}

func (p place) compare(other place) int {
	if p.at != other.at {
		return cmp.Compare(p.at, other.at)
	}
	return cmp.Or(
		cmp.Compare(p.kind, other.kind), cmp.Compare(p.partition, other.partition),
		cmp.Compare(p.number, other.number), cmp.Compare(p.who, other.who),
	)
}

// reached reports whether a place is set, and is not after the cursor.
func (p place) reached(cursor place) bool { return p.at != 0 && p.compare(cursor) <= 0 }

// Step is one event. Each kind sets only some fields.
type Step struct {
	place
	// Batch is set, with its writer, for the steps of a batch that a tapped client sent.
	Batch   *ledger.Batch
	writer  *writer
	attempt int

	wait      *ledger.Wait
	entry     *entry
	read      *read
	group     *groupChange
	leaders   *leaderChange
	copying   *copying
	condition *ledger.ConditionChange
	injection *injection
}

// batchID identifies a batch from one snapshot to the next. The zero value is no batch.
type batchID struct {
	who    uint32
	number int64
}

func (s *Step) batchID() batchID {
	if s.Batch == nil {
		return batchID{}
	}
	return batchID{s.writer.who, s.Batch.Number}
}

func (s *Step) try() *ledger.Attempt { return &s.Batch.Attempts[s.attempt] }

// crosses reports whether the step is part of an exchange between a producer and a leader.
func (s *Step) crosses() bool {
	return s.kind == send || s.kind == store || s.kind == recognize || s.endsAttempt()
}

func (s *Step) endsAttempt() bool { return s.kind == ack || s.failsAttempt() }

func (s *Step) failsAttempt() bool { return s.kind == refuse || s.kind == lose || s.kind == fail }

// writes reports whether the step is on the way from a producer to a partition's replicas.
func (s *Step) writes() bool { return s.crosses() || s.kind == replicate || s.kind == advance }

// repeats reports whether the step only repeats a failure that has been shown, as most do during an outage.
func (s *Step) repeats() bool {
	const shownAttempts = 2
	return s.crosses() && s.attempt >= shownAttempts && s.kind != fail && s.try().Place() < 0
}

// weight is how much a step matters to the narrator.
type weight uint8

const (
	routine weight = iota
	notable
	// A turn is something that the user has done, or a change of leader.
	turn
	// harm means that records were lost, duplicated, reordered or given up.
	harm
)

func (s *Step) weight() weight {
	switch {
	case s.kind == strand && s.entry.lost > 0, s.kind == fail, s.kind == store && s.wrong():
		return harm
	case s.kind == intervene, s.kind == inject, s.kind == reassign && s.leaders.LeaderMoved():
		return turn
	case s.repeats():
		return routine
	case s.wrong(), s.kind == reassign, s.kind == truncate, s.kind == rebalance && !s.group.forming:
		return notable
	}
	return routine
}

// wrong reports whether the step is something that went wrong, or what came of that.
func (s *Step) wrong() bool {
	switch s.kind {
	case send:
		return s.attempt > 0 || len(s.Batch.Resent) > 0
	case store:
		return s.entry.duplicateOf >= 0 || s.entry.overtakenBy != nil
	case recognize, refuse, lose, fail, strand, inject:
		return true
	case ack:
		return s.try().Throttle > 0
	case appear:
		return s.entry.control && s.entry.outcome == event.Aborted
	case rebalance:
		return !s.group.forming && (s.group.takesAway() || len(s.group.Moves) == 0)
	case reassign:
		return s.leaders.worse()
	}
	return false
}

// troubled reports whether anything went wrong with a batch.
func troubled(b *ledger.Batch) bool {
	last := b.Last()
	retried := len(b.Attempts) > 1 || len(b.Resent) > 0
	failed := last.Error != "" || last.Withheld || b.Problem.What != ""
	return retried || failed || !last.Fault.Idle()
}

// severalBatches reports whether more waits than fits in one batch.
func severalBatches(w *ledger.Wait, settings event.Settings) bool {
	return w.Records > 1 && w.Bytes > settings.BatchSize
}
