package produce

import (
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/serde"
)

// Message is a record to send. A nil Key or Value is Kafka's null.
type Message struct {
	Topic      string
	Key, Value []byte
	Headers    []batch.Header
	// Time is the record's timestamp; zero means now.
	Time time.Time
	// Partition, if set, overrides the partitioner.
	Partition *int32
	// Number is the sender's own, and comes back in the receipt.
	Number int64
	// Traced asks for a Trace in the receipt.
	Traced bool
	// Serialized says how Key and Value were made, if they were made from text.
	Serialized *Serialized
}

// Serialized is the work of the serializers on one message.
type Serialized struct {
	Key, Value serde.Format
	Took       time.Duration
}

// Outcome is what is known of a record or a batch.
type Outcome int

// The outcomes.
const (
	Pending Outcome = iota
	// Stored means that the leader acknowledged it.
	Stored
	// Unacknowledged means that it was written to the connection under acks=0.
	Unacknowledged
	// Failed means that it is not in the log: it never left, or every try was refused.
	Failed
	// Unknown means that it left and no answer settled it. It may be in the log.
	Unknown
)

func (o Outcome) String() string {
	return [...]string{"pending", "stored", "sent", "failed", "unknown"}[o]
}

// Receipt is a message's outcome. Partition and Offset are -1 where they are not known.
type Receipt struct {
	kafka.TopicPartition
	Number   int64
	Outcome  Outcome
	Offset   int64
	Attempts int
	Latency  time.Duration
	// Transactional means that committed readers see the record only after a commit.
	Transactional bool
	Err           error
	Trace         *Trace
}

// Refusal is the receipt of a message that was not handed to the client.
func Refusal(m *Message, err error) Receipt {
	return Receipt{TopicPartition: kafka.TopicPartition{Topic: m.Topic, Partition: -1}, Number: m.Number, Outcome: Failed, Offset: -1, Err: err}
}
