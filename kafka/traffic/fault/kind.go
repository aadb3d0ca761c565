// Package fault injects faults into the requests of Kafka clients. Our own producer and the proxy both use it.
//
// A Rule says which requests meet a fault, and Parse reads one. An Injector holds the armed rules, counts their
// requests, and gives each connection a filter for its chain. What a fault does is in the file of its kind.
package fault

import (
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// kind is one thing that a fault can do to a request.
type kind struct {
	// name is the kind's word in a rule.
	name event.FaultKind
	// parse reads what follows "name=" into a fault. It is nil for a kind that takes no value.
	parse func(value string, into *event.Fault) error
	// obstacle says why the fault cannot be injected into a request, or returns "". It may be nil.
	obstacle func(event.Fault, *wire.Call) string
	// inject is the kind's filter. It runs with no lock held, so it may wait.
	inject func(injection)

	// meet takes the place of obstacle and inject in a kind that only the proxy has. It runs with no lock held, for
	// each request that the rule selects.
	meet func(meeting)
	// apis are the requests that the kind is for, with the default first. It is nil for a kind that suits any.
	apis []string
	// selectsInReply means that the kind applies topic= and partition= itself, to the reply.
	selectsInReply bool
	// consequence is the kind's part of Rule.Consequence. It may be nil.
	consequence func(Rule) string
	// writes means that batchscope itself writes to the cluster.
	writes bool
}

// always is a consequence that does not depend on the rule's options.
func always(consequence string) func(Rule) string { return func(Rule) string { return consequence } }

func (k kind) defaultAPI() string {
	if k.apis == nil {
		return event.APIProduce
	}
	return k.apis[0]
}

// kinds lists every kind. A new one needs a file of its own, and a place here and in Forms.
var kinds = []kind{loseAck, dropRequest, answerError, delay, hold, rebalance, redeliver, corrupt}

// kindNamed returns the zero kind for a name that none has.
func kindNamed(name event.FaultKind) kind {
	for _, k := range kinds {
		if k.name == name {
			return k
		}
	}
	return kind{}
}

// injection is a fault that is due for a request.
type injection struct {
	fault event.Fault
	call  *wire.Call
	// selected has the request's partitions that topic= and partition= name. It is nil for a rule with neither.
	selected []wire.Part
	// partial means that the request also has other partitions.
	partial bool
}

// closedByFault is the reason that a connection is given when a fault closes it.
const closedByFault = "an injected fault closed the connection"

// markSelected says in the request's event that the fault meets only the selected partitions.
func (in injection) markSelected() {
	for _, part := range in.selected {
		in.call.FaultPartitions = append(in.call.FaultPartitions, in.call.Locate(part))
	}
}

// withholdSelected keeps the selected partitions from the broker, and lets the rest of the request pass.
func (in injection) withholdSelected() {
	in.markSelected()
	in.call.WithholdParts(in.selected)
}
