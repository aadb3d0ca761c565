package event

import (
	"slices"
	"strings"
	"time"
)

// FaultKind is what a fault does to a request, apart from delaying it.
type FaultKind string

// The kinds, as --fault names them. A fault that only delays has none.
const (
	// LoseAck lets the request through, then breaks the connection in place of its reply.
	LoseAck FaultKind = "lose-ack"
	// DropRequest keeps the request from the broker, and breaks the connection if a reply is awaited.
	DropRequest FaultKind = "drop-request"
	// AnswerError answers the request with an error code. The broker gets the request only if FollowsAppend says so.
	AnswerError FaultKind = "error"
	// Hold keeps the request from the broker for a time. It is discarded if its client goes away meanwhile.
	Hold FaultKind = "hold"
	// Rebalance marks the request at which a member called RivalID began to join the client's group. It passes unchanged.
	Rebalance FaultKind = "rebalance"
	// Redeliver marks a commit whose member was removed from its group just before. The broker refuses the commit.
	Redeliver FaultKind = "redeliver"
	// Corrupt changes the value of a fetched record. No request has this kind, since it shows in Reply.Corrupted.
	Corrupt FaultKind = "corrupt"
)

// Fault is injected into one request. The zero Fault does nothing.
type Fault struct {
	Kind FaultKind `json:"kind,omitempty"`
	// Error is Kafka's name for the code that AnswerError gives.
	Error string `json:"error,omitempty"`
	// Delay holds back the reply, or the request when acks=0 asks for no reply.
	Delay time.Duration `json:"delay_ns,omitempty"`
	// Hold is how long the kind Hold keeps requests back, or 0 if that is not known in advance.
	Hold time.Duration `json:"hold_ns,omitempty"`
	// After is the number of requests to let pass first.
	After int `json:"after,omitempty"`
}

// Idle reports whether the fault does nothing.
func (f Fault) Idle() bool { return f.Kind == "" && f.Delay == 0 }

// FollowsAppend reports whether the fault is an error that a broker gives to a Produce request after it has stored the
// records. Such a request must reach the broker, and only its reply is changed.
func (f Fault) FollowsAppend() bool {
	return f.Kind == AnswerError && (f.Error == "NOT_ENOUGH_REPLICAS_AFTER_APPEND" || f.Error == "REQUEST_TIMED_OUT")
}

// String is the fault as --fault takes it, without After.
func (f Fault) String() string {
	var parts []string
	if f.Kind == AnswerError {
		parts = append(parts, "error="+f.Error)
	} else if f.Hold > 0 {
		parts = append(parts, "hold="+f.Hold.String())
	} else if f.Kind != "" {
		parts = append(parts, string(f.Kind))
	}
	if f.Delay > 0 {
		parts = append(parts, "delay="+f.Delay.String())
	}
	return strings.Join(parts, ",")
}

// FaultFor returns the fault that one of the request's partitions met. A delay always holds the whole request.
func (r *Request) FaultFor(tp TopicPartition) Fault {
	if len(r.FaultPartitions) > 0 && !slices.Contains(r.FaultPartitions, tp) {
		return Fault{Delay: r.Fault.Delay}
	}
	return r.Fault
}

// WithheldFor reports whether a Produce request's batch for one partition was kept from the broker.
func (r *Request) WithheldFor(tp TopicPartition) bool {
	return r.Withheld || slices.Contains(r.FaultPartitions, tp) && !r.Fault.FollowsAppend()
}

// RivalID is the client id of the member that batchscope adds to a group to force a rebalance.
const RivalID = "batchscope-rival"
