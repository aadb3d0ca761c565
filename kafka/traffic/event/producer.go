package event

import (
	"cmp"
	"time"
)

// Settings is the start of a producer, with the settings that it has until the next start.
type Settings struct {
	Acks            string        `json:"acks"`
	Idempotent      bool          `json:"idempotent"`
	TransactionalID string        `json:"transactional_id,omitempty"`
	Compression     string        `json:"compression"`
	Linger          time.Duration `json:"linger_ns"`
	BatchSize       int           `json:"batch_size"`
}

// Accumulator is what waits to be sent, in the partitions where that has changed.
// At low rates there is one for each record, and otherwise ten a second.
type Accumulator struct {
	Partitions []Waiting `json:"partitions"`
}

// Waiting is the records that wait in one partition.
type Waiting struct {
	TopicPartition
	Records int `json:"records,omitempty"`
	// Bytes is what they would take in a batch, less its header.
	Bytes int  `json:"bytes,omitempty"`
	Since Time `json:"since_us,omitempty"`
	// Keys has a hash for each record, unless there are more than MostKeys.
	Keys []Hash `json:"keys,omitempty"`
}

// Status is a producer's own account of itself.
type Status struct {
	// Buffered counts the records that have no outcome yet.
	Buffered      int64 `json:"buffered,omitempty"`
	BufferedBytes int64 `json:"buffered_bytes,omitempty"`
	// Trouble is what those records last ran into.
	Trouble Problem `json:"trouble,omitzero"`
	// Fault has been armed, and has yet to be injected.
	Fault       Fault            `json:"fault,omitzero"`
	Transaction TransactionState `json:"transaction,omitempty"`
	// TransactionProblem says how it came to MustAbort or Fenced.
	TransactionProblem Problem `json:"transaction_problem,omitzero"`
	Counts
}

// Counts runs from when a producer was made.
type Counts struct {
	// Errors counts records.
	Errors  int64 `json:"errors,omitempty"`
	Commits int64 `json:"commits,omitempty"`
	Aborts  int64 `json:"aborts,omitempty"`
	Fencing int64 `json:"fenced,omitempty"`
}

// TransactionState is where a transactional producer stands.
type TransactionState string

// The states.
const (
	// NoTransaction also holds between transactions, when the next send begins one.
	NoTransaction TransactionState = ""
	InTransaction TransactionState = "open"
	// MustAbort follows a record that was not stored: committing would leave it out.
	MustAbort TransactionState = "failed"
	// Fenced is fatal. Only a new producer leads out of it.
	Fenced TransactionState = "fenced"
)

// Accumulated is what a producer knows of a batch that the wire does not show.
type Accumulated struct {
	// ID is the same each time that the batch is sent. The other fields are set only the first time.
	ID     int64  `json:"id"`
	Reason Reason `json:"reason,omitempty"`
	// Full means that the next record would not have fitted, whatever the batch then waited for.
	Full bool `json:"full,omitempty"`
	// Waited is how long the batch was ready and could not leave, for Throttled and AwaitedBroker.
	Waited time.Duration `json:"waited_ns,omitempty"`
	// Linger and Limit are linger.ms and batch.size, or max.request.size if that is less.
	Linger time.Duration `json:"linger_ns,omitempty"`
	Limit  int           `json:"limit,omitempty"`
	First  Path          `json:"first,omitzero"`
	// Remaining is what still waits in its partition.
	Remaining Waiting `json:"remaining,omitzero"`
}

// Reason is why a batch left when it did. No client says, so it is inferred. It is "" for a client that does not report on itself.
type Reason string

// The reasons.
const (
	// Full means that the next record would not have fitted.
	Full Reason = "full"
	// Lingered means that linger.ms had passed.
	Lingered Reason = "linger"
	// Flushed means that a flush, a commit or a change of settings was waiting for it.
	Flushed Reason = "flush"
	// BufferFull means that a send was blocked on a full buffer.
	BufferFull Reason = "buffer"
	// SentAlong means that it joined a request that another partition's batch set off.
	SentAlong Reason = "along"
	// SenderBusy means that none of these held: the sender was already at work for this broker.
	SenderBusy Reason = "early"
	// Throttled means that it was ready well before, while the broker had told the client to pause.
	Throttled Reason = "throttled"
	// AwaitedBroker means that it was ready well before, while the client waited for an answer or a connection.
	AwaitedBroker Reason = "waited"
)

// Path is a record's way from the serializers into the accumulator.
type Path struct {
	// Began is before serializing, Handed when the client took the record, and Placed when it
	// joined a partition's batch. Placed is zero if it never did.
	Began   Time   `json:"began_us"`
	Handed  Time   `json:"handed_us"`
	Placed  Time   `json:"placed_us"`
	Key     Sample `json:"key"`
	Value   Sample `json:"value"`
	Headers int    `json:"headers,omitempty"`
	Choice  Choice `json:"choice"`
}

// Sample is the start of a key or value.
type Sample struct {
	// Size is -1 for null.
	Size int `json:"size"`
	// Format names the serializer, if the bytes were made from text.
	Format string `json:"format,omitempty"`
	// Head is left out of a recording, unless the user asks for content.
	Head []byte `json:"head,omitempty"`
}

// Rule is how a record's partition is chosen.
type Rule string

// The rules.
const (
	// ByHash hashes the key.
	ByHash Rule = "hash"
	// AsAsked takes the partition that the record names.
	AsAsked Rule = "asked"
	// Fixed takes the partition that the partitioner setting names.
	Fixed Rule = "fixed"
	// RoundRobin goes round the partitions, whatever the key.
	RoundRobin Rule = "round-robin"
	// Sticky keeps to one partition for about batch.size bytes.
	Sticky Rule = "sticky"
	// Random draws a partition for each record.
	Random Rule = "random"
)

// Choice is how a partition was, or would be, chosen. Partition is -1 if only sending can tell.
type Choice struct {
	Rule      Rule  `json:"rule"`
	Partition int32 `json:"partition"`
	// Count is the number of partitions that there were to choose from.
	Count int32 `json:"count"`
	// Hash and Arithmetic are set for ByHash.
	Hash       string `json:"hash,omitempty"`
	Arithmetic string `json:"arithmetic,omitempty"`
}

// Outcome is what is known of a record or a batch.
type Outcome string

// The outcomes.
const (
	Pending Outcome = ""
	// Stored means that the leader acknowledged it.
	Stored Outcome = "stored"
	// Unacknowledged means that it was written to the connection under acks=0.
	Unacknowledged Outcome = "sent"
	// Failed means that it is not in the log: it never left, or every try was refused.
	Failed Outcome = "failed"
	// Unknown means that it left and no answer settled it. It may be in the log.
	Unknown Outcome = "unknown"
)

func (o Outcome) String() string { return cmp.Or(string(o), "pending") }

// Settled is the outcome that a producer gave a batch.
type Settled struct {
	TopicPartition
	// ID is that of the batch's Accumulated.
	ID      int64   `json:"id"`
	Outcome Outcome `json:"outcome"`
	// Offset is -1 unless it was stored.
	Offset  int64   `json:"offset"`
	Problem Problem `json:"problem,omitzero"`
	// Cause is the problem in a few words, for the attempts that were still in flight.
	Cause string `json:"cause,omitempty"`
	// Latencies are the microseconds from send to ack: of each record, or in a large batch of records evenly spread over it.
	Latencies []int64 `json:"latencies_us,omitempty"`
}
