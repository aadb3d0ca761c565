package event

import (
	"time"
)

// Disconnect is the end of a connection.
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
	// Ambiguous means that the client often sends records that look like these, so they may be new ones.
	Ambiguous bool `json:"ambiguous,omitempty"`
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

// Transaction is what InitProducerID, TxnOffsetCommit or EndTxn says of a transaction.
type Transaction struct {
	ID      string        `json:"id"`
	Timeout time.Duration `json:"timeout_ns,omitempty"`
}
