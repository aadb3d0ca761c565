package event

import (
	"slices"
	"time"
)

// Reply is the end of a request. Every request has one, even if no answer came or none was asked for.
type Reply struct {
	RequestID
	// Bytes is 0 if the broker gave no answer.
	Bytes int `json:"bytes,omitempty"`
	// Lost says why the client got no answer. The other fields may still say what the broker had answered.
	Lost string `json:"lost,omitempty"`
	// Discarded means that the request was held back, and never reached the broker.
	Discarded bool `json:"discarded,omitempty"`
	// Corrupted has the records of a Fetch reply whose values an injected fault has changed.
	Corrupted []Offset `json:"corrupted,omitempty"`
	// Error is Kafka's name for the reply's error code, or for that of the first of its parts that has one.
	Error string `json:"error,omitempty"`
	// Throttle is how long the broker tells the client to pause, for being over a quota.
	Throttle time.Duration `json:"throttle_ns,omitempty"`

	// Partitions has all those of a Produce, and those of a Fetch that gave records or an error.
	Partitions []PartitionReply `json:"partitions,omitempty"`
	// LogStarts has the first offset of each partition of a Fetch whose log is not empty.
	LogStarts []Offset `json:"log_starts,omitempty"`
	// Offsets are those that a ListOffsets or an OffsetFetch has found. A group with no commit has -1.
	Offsets []Offset `json:"offsets,omitempty"`
	// Failures has the errors in the other parts of the reply, such as its topics, partitions, groups or resources.
	Failures []Failure `json:"failures,omitempty"`
	// Created and Deleted name the topics that the request has created or deleted.
	Created []string `json:"created,omitempty"`
	Deleted []string `json:"deleted,omitempty"`

	Metadata    *Metadata    `json:"metadata,omitempty"`
	Producer    *ProducerID  `json:"producer,omitempty"`
	Coordinator *Coordinator `json:"coordinator,omitempty"`
	Member      *Member      `json:"member,omitempty"`

	// Undecoded means that its body could not be read.
	Undecoded bool `json:"undecoded,omitempty"`
	// Untracked counts the client's records that may be sent again without being recognized.
	Untracked int `json:"untracked,omitempty"`
	// Ambiguous counts the resent records that are as Resent.Ambiguous describes. Recordings that lack that field have this one.
	Ambiguous int `json:"ambiguous,omitempty"`
}

// Failure is an error code in one part of a reply.
type Failure struct {
	// Topic is "" if the part is not about a topic, and Partition is -1 if it is not about one partition.
	TopicPartition
	Error string `json:"error"`
}

// AllFailures lists every error in the reply, wherever it stands.
func (r *Reply) AllFailures() []Failure {
	failures := slices.Clone(r.Failures)
	for _, p := range r.Partitions {
		if p.Error != "" {
			failures = append(failures, Failure{p.TopicPartition, p.Error})
		}
	}
	if r.Error != "" && !slices.ContainsFunc(failures, func(f Failure) bool { return f.Error == r.Error }) {
		failures = append(failures, Failure{TopicPartition{Partition: -1}, r.Error})
	}
	return failures
}

// For finds one partition's part of the reply.
func (r *Reply) For(tp TopicPartition) (PartitionReply, bool) {
	for _, p := range r.Partitions {
		if p.TopicPartition == tp {
			return p, true
		}
	}
	return PartitionReply{}, false
}

// PartitionReply is what a broker said of one partition.
type PartitionReply struct {
	TopicPartition
	Error string `json:"error,omitempty"`
	// Offset is where the batch was stored, or where the first fetched batch begins. It is -1 with an error,
	// unless a fault put that error in the place of the broker's ack.
	Offset int64 `json:"offset"`
	// NotAppended means that a broker which was not the leader refused a batch without giving it an offset.
	NotAppended bool `json:"not_appended,omitempty"`
	// Mismatched means that the broker acknowledged a batch without storing it, since a batch with other records had
	// used its sequence numbers.
	Mismatched bool `json:"mismatched,omitempty"`
	// These are a Fetch's. Next is the offset after its last whole batch, and Records leaves out transaction markers.
	Next          int64 `json:"next,omitempty"`
	Records       int   `json:"records,omitempty"`
	HighWatermark int64 `json:"high_watermark,omitempty"`
	// Aborted counts the Records that the reply lists as aborted, as it does only under read_committed.
	Aborted int `json:"aborted,omitempty"`
	// Leading and Trailing count the offsets before the first and after the last record that a client passes on.
	// They have markers or Aborted records. If there is no other record, all are Trailing.
	Leading      int64             `json:"leading,omitempty"`
	Trailing     int64             `json:"trailing,omitempty"`
	Transactions []TransactionPart `json:"transactions,omitempty"`
	// IDs has an entry for each record that was read for its ids.
	IDs []FetchedIDs `json:"ids,omitempty"`
}

// Refused reports whether a Produce reply proves that the batch was not appended.
func (p PartitionReply) Refused() bool { return p.NotAppended || IsRefusal(p.Error) }

// A broker gives these before it appends. Any other code, such as
// NOT_LEADER_OR_FOLLOWER or REQUEST_TIMED_OUT, can follow an append.
var refusals = []string{
	"CORRUPT_MESSAGE", "MESSAGE_TOO_LARGE", "RECORD_LIST_TOO_LARGE", "INVALID_RECORD", "INVALID_TIMESTAMP",
	"NOT_ENOUGH_REPLICAS", "INVALID_REQUIRED_ACKS", "INVALID_TOPIC_EXCEPTION", "UNKNOWN_TOPIC_OR_PARTITION",
	"UNKNOWN_TOPIC_ID", "UNSUPPORTED_COMPRESSION_TYPE", "UNSUPPORTED_FOR_MESSAGE_FORMAT", "POLICY_VIOLATION",
	"TOPIC_AUTHORIZATION_FAILED", "CLUSTER_AUTHORIZATION_FAILED", "TRANSACTIONAL_ID_AUTHORIZATION_FAILED",
	"OUT_OF_ORDER_SEQUENCE_NUMBER", "UNKNOWN_PRODUCER_ID", "INVALID_PRODUCER_EPOCH", "PRODUCER_FENCED",
	"INVALID_TXN_STATE", "INVALID_PRODUCER_ID_MAPPING", "CONCURRENT_TRANSACTIONS", "TRANSACTION_ABORTABLE",
}

// IsRefusal reports whether a Produce reply's error, by its name, proves that the batch was not appended.
func IsRefusal(name string) bool { return slices.Contains(refusals, name) }

// No client sends a batch again after one of these, although Java splits one that is too large.
var finalErrors = []string{
	"MESSAGE_TOO_LARGE", "RECORD_LIST_TOO_LARGE", "INVALID_RECORD", "INVALID_TIMESTAMP", "INVALID_REQUIRED_ACKS",
	"INVALID_TOPIC_EXCEPTION", "UNSUPPORTED_COMPRESSION_TYPE", "UNSUPPORTED_FOR_MESSAGE_FORMAT", "POLICY_VIOLATION",
	"TOPIC_AUTHORIZATION_FAILED", "CLUSTER_AUTHORIZATION_FAILED", "TRANSACTIONAL_ID_AUTHORIZATION_FAILED",
	"PRODUCER_FENCED", "INVALID_TXN_STATE", "TRANSACTION_ABORTABLE", "UNKNOWN_SERVER_ERROR",
}

// IsFinal reports whether a Produce reply's error, by its name, is one that clients do not retry.
func IsFinal(name string) bool { return slices.Contains(finalErrors, name) }

// Metadata is a Metadata reply in short.
type Metadata struct {
	Brokers int       `json:"brokers"`
	Topics  []Leaders `json:"topics,omitempty"`
	// MoreTopics counts those that are left out, since a client may ask for thousands.
	MoreTopics int `json:"more_topics,omitempty"`
}

// Leaders is the leader of each of a topic's partitions, in order. It is -1 where there is none.
type Leaders struct {
	Topic   string  `json:"topic"`
	Leaders []int32 `json:"leaders,omitempty"`
	// Epochs has the leader epoch of each partition. It is empty if the reply's version has none.
	Epochs []int32 `json:"epochs,omitempty"`
	// TopicID changes when a topic is deleted and created again. It is "" if the reply's version has none.
	TopicID string `json:"topic_id,omitempty"`
	// Unknown means that the broker has no such topic.
	Unknown bool `json:"unknown,omitempty"`
}

// ProducerID is what InitProducerID granted.
type ProducerID struct {
	ID    int64 `json:"id"`
	Epoch int16 `json:"epoch"`
}

// Coordinator is the answer to FindCoordinator.
type Coordinator struct {
	Broker int32 `json:"broker"`
	// OfGroup is false for a transaction's.
	OfGroup bool `json:"of_group,omitempty"`
}
