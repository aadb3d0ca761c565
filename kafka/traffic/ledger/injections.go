package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

const mostInjections = 64

// Injected is what the faults hold, rebalance, redeliver and corrupt have done to a client. Snapshots share its list.
type Injected struct {
	// Held counts the requests that were held back, and Discarded those of them that never reached the broker.
	Held, Discarded int64
	// Corrupted counts records, each once however often it was fetched.
	Rebalances, Redeliveries, Corrupted int64
	// Latest has the last injections of those three kinds, oldest first.
	Latest []Injection
}

// Injection is one injection of the fault rebalance, redeliver or corrupt.
type Injection struct {
	Kind event.FaultKind
	At   event.Time
	// Group is "" if the client is in none.
	Group string
	// Record is the one that was corrupted.
	Record event.Offset

	// member and generation are those that redeliver removed.
	member     string
	generation int32
}

// Corrupts reports whether an injected fault has given the client a corrupt value for a record.
func (in *Injected) Corrupts(record event.Offset) bool {
	return slices.ContainsFunc(in.Latest, func(i Injection) bool { return i.Kind == event.Corrupt && i.Record == record })
}

// removed reports whether a request comes from a member that the fault redeliver has taken out of its group.
func (in *Injected) removed(member *event.Member) bool {
	return member != nil && slices.ContainsFunc(in.Latest, func(i Injection) bool {
		// Under KIP-848 it comes back with the same id and a new epoch. A request to join or leave has no generation.
		sameTerm := i.generation == member.Generation || member.Generation <= 0
		return i.Kind == event.Redeliver && i.member == member.ID && sameTerm
	})
}

func (in *Injected) add(injections ...Injection) {
	in.Latest = slices.Concat(in.Latest, injections)
	in.Latest = in.Latest[max(0, len(in.Latest)-mostInjections):]
}

func (in *Injected) takeRequest(request *Request, group string) {
	injection := Injection{Kind: request.Fault.Kind, At: request.Sent, Group: group}
	switch {
	case injection.Kind == event.Hold:
		in.Held++
	case injection.Kind == event.Rebalance:
		in.Rebalances++
		in.add(injection)
	case injection.Kind == event.Redeliver && request.Member != nil:
		in.Redeliveries++
		injection.member, injection.generation = request.Member.ID, request.Member.Generation
		in.add(injection)
	}
}

func (in *Injected) takeReply(request *Request, group string) {
	countIf(&in.Discarded, request.Reply.Discarded)
	for _, record := range request.Reply.Corrupted {
		if request.Reply.Lost == "" && !in.Corrupts(record) {
			in.Corrupted++
			in.add(Injection{Kind: event.Corrupt, At: request.Ended, Group: group, Record: record})
		}
	}
}

func (in *Injected) absorb(later Injected) {
	in.Held += later.Held
	in.Discarded += later.Discarded
	in.Rebalances += later.Rebalances
	in.Redeliveries += later.Redeliveries
	for _, injection := range later.Latest {
		// Each instance of a consumer that is stuck meets the same record.
		if injection.Kind == event.Corrupt && in.Corrupts(injection.Record) {
			later.Corrupted--
		} else {
			in.add(injection)
		}
	}
	in.Corrupted += later.Corrupted
}
