package event

import (
	"time"
)

// Disconnect is the end of a connection through the proxy.
type Disconnect struct {
	Connection int64 `json:"connection"`
	// ByClient is false if a fault, the broker or the proxy ended it.
	ByClient bool `json:"by_client,omitempty"`
}

// Refusal is a connection or a request that the proxy did not pass on.
type Refusal struct {
	Problem
	// Unseen means that a client was turned away, so nothing is known of what it would have done.
	Unseen bool `json:"unseen,omitempty"`
}

// Unconfirmed means that a broker's connection ended before the broker was known to have accepted the acks=0 requests
// on it. Closing the connection is the only way in which a broker can refuse such a request.
type Unconfirmed struct {
	Broker int32 `json:"broker"`
	// Cause says how the connection ended.
	Cause string `json:"cause"`
}

// Stop is the moment at which the proxy begins to end the connections that are still open.
type Stop struct{}

// SizeLimit is a topic's max.message.bytes. The proxy asks for it when a broker has refused a batch as too large.
type SizeLimit struct {
	Topic string `json:"topic"`
	Bytes int64  `json:"bytes"`
}

// UnusedFault is a fault that was asked for at the start of a run and was never injected.
type UnusedFault struct {
	// Fault is written as --fault takes it.
	Fault string `json:"fault"`
	Problem
}

// Telemetry is what a client has reported of itself by KIP-714.
type Telemetry struct {
	// Metrics are by name. The labels of a metric follow its name, as in name{node.id=2}.
	Metrics map[string]float64 `json:"metrics"`
	// Omitted counts those that are left out, since there were too many.
	Omitted int `json:"omitted,omitempty"`
}

// Resent is a run of a batch's records that an earlier request had carried.
type Resent struct {
	Index   int `json:"index"`
	Records int `json:"records"`
	// They were the records from From on, of that request's batch for Partition.
	Request   RequestID `json:"request"`
	Partition int32     `json:"partition"`
	From      int       `json:"from"`
}

// Measured is what was learnt from all the records of a batch. Only some batches are measured.
type Measured struct {
	// Keyed counts the records that have a key.
	Keyed int `json:"keyed,omitempty"`
	// NewKeys counts the keys that no earlier batch had, and Agree those of them that each hash would send to this partition.
	NewKeys int            `json:"new_keys,omitempty"`
	Agree   map[string]int `json:"agree,omitempty"`
	// PackedBytes is the size that an uncompressed batch would have had in Codec.
	Codec       Codec `json:"codec,omitempty"`
	PackedBytes int   `json:"packed_bytes,omitempty"`
}

// IncidentKind is what went wrong with some records.
type IncidentKind string

// The kinds.
const (
	Duplicated IncidentKind = "duplicated"
	// Reordered records were first stored by a retry, after records that were sent later.
	Reordered IncidentKind = "reordered"
	// Lost records were dropped under acks=0, and have no retry.
	Lost IncidentKind = "lost"
)

// Incident is a run of records that is in the log twice, out of order, or not at all.
type Incident struct {
	Kind    IncidentKind `json:"kind"`
	Records int          `json:"records"`
	First   Try          `json:"first"`
	Retry   Try          `json:"retry,omitzero"`
	// Later is the record that was sent after First and stored before Retry.
	Later Try `json:"later,omitzero"`
}

// Try is one sending of an incident's records.
type Try struct {
	TopicPartition
	Broker int32 `json:"broker"`
	Sent   Time  `json:"sent_us"`
	// Offset is where the first of them was stored, or -1.
	Offset int64 `json:"offset"`
	// Error is the broker's error code if Answered, and otherwise why the client got no answer.
	Error    string `json:"error,omitempty"`
	Answered bool   `json:"answered,omitempty"`
	Fault    Fault  `json:"fault,omitzero"`
	// Withheld means that it is known not to have reached the broker.
	Withheld bool `json:"withheld,omitempty"`
}

// Transaction is what InitProducerID or EndTxn says of a transaction.
type Transaction struct {
	ID      string        `json:"id"`
	Timeout time.Duration `json:"timeout_ns,omitempty"`
}
