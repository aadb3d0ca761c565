package producer

import (
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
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

// Receipt is a message's outcome. Partition and Offset are -1 where they are not known.
type Receipt struct {
	kafka.TopicPartition
	Number   int64
	Outcome  event.Outcome
	Offset   int64
	Attempts int
	Latency  time.Duration
	// Transactional means that committed readers see the record only after a commit.
	Transactional bool
	Err           error
	Trace         *ledger.Record
}

// Refusal is the receipt of a message that was not handed to the client.
func Refusal(m *Message, err error) Receipt {
	return Receipt{TopicPartition: kafka.TopicPartition{Topic: m.Topic, Partition: -1}, Number: m.Number, Outcome: event.Failed, Offset: -1, Err: err}
}

// ReceiptOf is the receipt of a batch's first record, as far as it has come.
func ReceiptOf(b *ledger.Batch) *Receipt {
	record := b.FirstRecord()
	return &Receipt{
		TopicPartition: b.TopicPartition, Outcome: b.Outcome, Offset: b.Offset, Attempts: b.Retries() + 1,
		Latency: record.Ended.Sub(max(record.Began, record.Handed)), Transactional: b.Transactional, Err: kafka.ErrorOf(b.Problem), Trace: record,
	}
}
