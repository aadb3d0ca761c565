package event

import (
	"time"
)

// Connect is the opening of a connection, or a failure to open one.
type Connect struct {
	Peer
	Began Time   `json:"began_us"`
	Error string `json:"error,omitempty"`
	// Proxied means that the connection goes through the proxy, and Tapped that an embedded broker has accepted it.
	// In both cases a Disconnect will end it.
	Proxied bool `json:"proxied,omitempty"`
	Tapped  bool `json:"tapped,omitempty"`
}

// Peer is the broker's end of a connection.
type Peer struct {
	// Broker is -1 for a bootstrap address, until metadata has said whose it is.
	Broker  int32  `json:"broker"`
	Address string `json:"address"`
}

// RequestID ties a reply to its request.
type RequestID struct {
	Connection  int64 `json:"connection"`
	Correlation int32 `json:"correlation"`
}

// The names of the requests whose bodies are read, as Kafka's protocol has them.
const (
	APIProduce    = "Produce"
	APIFetch      = "Fetch"
	APICommit     = "OffsetCommit"
	APITxnCommit  = "TxnOffsetCommit"
	APIEndTxn     = "EndTxn"
	APIShareFetch = "ShareFetch"
)

// Request is a request on its way to a broker. The body of a login is never read.
type Request struct {
	RequestID
	Peer
	API     string `json:"api"`
	Version int16  `json:"version"`
	Bytes   int    `json:"bytes"`
	Fault   Fault  `json:"fault,omitzero"`
	// FaultPartitions is set if the fault was injected into only these of the request's partitions. The others
	// reached the broker and got its answer. Use FaultFor and WithheldFor to ask about one partition.
	FaultPartitions []TopicPartition `json:"fault_partitions,omitempty"`
	// Withheld means that a fault or --read-only kept the whole request from the broker.
	Withheld bool `json:"withheld,omitempty"`
	// Undecoded means that its body could not be read.
	Undecoded bool `json:"undecoded,omitempty"`

	// Begins means that a client makes this request when it has just been created: it asks for its first producer id,
	// member id or client instance id.
	Begins bool `json:"begins,omitempty"`
	// Software is the client library and its version, from ApiVersions.
	Software string   `json:"software,omitempty"`
	Produce  *Produce `json:"produce,omitempty"`
	Fetch    *Fetch   `json:"fetch,omitempty"`
	Lookup   *Lookup  `json:"lookup,omitempty"`
	// Member is set in the requests of a group's member.
	Member *Member `json:"member,omitempty"`
	// Offsets are where a Fetch reads from, or what is committed. Within a session, a Fetch names only the partitions that have moved.
	Offsets []Offset `json:"offsets,omitempty"`
	Seek    *Seek    `json:"seek,omitempty"`
	// Commit is set in an EndTxn that commits.
	Commit      bool         `json:"commit,omitempty"`
	Transaction *Transaction `json:"transaction,omitempty"`
}

// Batches are those of a Produce request, and nil for any other.
func (r *Request) Batches() []Batch {
	if r.Produce == nil {
		return nil
	}
	return r.Produce.Batches
}

// NoReply reports whether the request is a Produce with acks=0.
func (r *Request) NoReply() bool { return r.Produce != nil && r.Produce.Acks == "0" }

// Produce is the body of a Produce request.
type Produce struct {
	// Acks is "0", "1" or "all".
	Acks            string  `json:"acks"`
	TransactionalID string  `json:"transactional_id,omitempty"`
	Batches         []Batch `json:"batches,omitempty"`
	// Matched means that its records were compared with earlier ones, so its batches' Resent are complete.
	Matched bool `json:"matched,omitempty"`
}

// A batch's keys are hashed individually only within these limits on records and decompressed bytes.
// Of a larger batch only the header is read, which costs next to nothing.
const (
	MostKeys      = 32
	MostKeysBytes = 1 << 20
)

// Batch is a batch in a Produce request.
type Batch struct {
	TopicPartition
	Records int `json:"records"`
	// Bytes is its size as sent, and RawBytes before compression, or 0 if that is not known. Both count its header.
	Bytes    int   `json:"bytes"`
	RawBytes int   `json:"raw_bytes,omitempty"`
	Codec    Codec `json:"codec,omitempty"`
	// ProducerID is -1 without idempotence.
	ProducerID    int64 `json:"producer_id"`
	Epoch         int16 `json:"epoch"`
	Sequence      int32 `json:"sequence"`
	Transactional bool  `json:"transactional,omitempty"`
	// MaxTimestamp is in milliseconds.
	MaxTimestamp int64 `json:"max_timestamp,omitempty"`
	// Hash covers its records and their timestamps, which stay the same when it is sent again. It is 0 if its request is Matched.
	Hash Hash `json:"hash"`
	// Keys has a hash for each record, unless there are more than MostKeys.
	Keys []Hash `json:"keys,omitempty"`
	// SampledKeys is set in a batch that was Measured.
	SampledKeys KeySample `json:"sampled_keys,omitempty"`
	// IDs has an entry for each record that was read for its ids. The proxy reads some of what a consumer's instance writes.
	IDs []IDs `json:"ids,omitempty"`
	// Content is there only if the user has asked for it.
	Content     []Record     `json:"content,omitempty"`
	Accumulated *Accumulated `json:"accumulated,omitempty"`
	// Partitions is how many its topic has, or 0 if that is not known.
	Partitions int32    `json:"partitions,omitempty"`
	Resent     []Resent `json:"resent,omitempty"`
	// Replaces has the runs that are new to the client, but have the content of records that were not stored.
	// An application that handles a failed send makes these.
	Replaces []Resent `json:"replaces,omitempty"`
	// Ambiguous means that its records look like ones that were taken for a retry, which may therefore have been new.
	Ambiguous bool      `json:"ambiguous,omitempty"`
	Measured  *Measured `json:"measured,omitempty"`
}

// ResentRecords counts its records that had been sent before.
func (b *Batch) ResentRecords() (records int) {
	for _, run := range b.Resent {
		records += run.Records
	}
	return records
}

// Fetch is the body of a Fetch request, less its offsets.
type Fetch struct {
	MaxWait       time.Duration `json:"max_wait_ns"`
	MinBytes      int32         `json:"min_bytes"`
	MaxBytes      int32         `json:"max_bytes"`
	ReadCommitted bool          `json:"read_committed,omitempty"`
}

// Offset is a place in a partition.
type Offset struct {
	TopicPartition
	Offset int64 `json:"offset"`
}

// Member is what a request or a reply says of a group's member. Each kind sets only some fields.
type Member struct {
	Group string `json:"group,omitempty"`
	ID    string `json:"id,omitempty"`
	// Generation is the member's epoch under KIP-848.
	Generation int32 `json:"generation,omitempty"`
	// Assignors are those offered, or in a reply the one chosen.
	Assignors        []string      `json:"assignors,omitempty"`
	SessionTimeout   time.Duration `json:"session_timeout_ns,omitempty"`
	RebalanceTimeout time.Duration `json:"rebalance_timeout_ns,omitempty"`
	// Reason is the client's own, for joining or leaving.
	Reason string `json:"reason,omitempty"`
	// Joins and Leaves say what a request asks for, under any group protocol.
	Joins  bool `json:"joins,omitempty"`
	Leaves bool `json:"leaves,omitempty"`
	// Subscribed has the topics that a consumer names in a request, in order. It is nil if there are hundreds.
	Subscribed []string `json:"subscribed,omitempty"`
	// Members is the size of the group. Only the reply to its leader's JoinGroup has it.
	Members int `json:"members,omitempty"`
	// Owns means that a request lists the partitions that the member still has. The list may be empty.
	Owns  bool             `json:"owns,omitempty"`
	Owned []TopicPartition `json:"owned,omitempty"`
	// Assigns means that the reply gives an assignment. It may be empty.
	Assigns  bool             `json:"assigns,omitempty"`
	Assigned []TopicPartition `json:"assigned,omitempty"`
}
