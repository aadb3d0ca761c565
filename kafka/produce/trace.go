package produce

import (
	"slices"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/wire"
)

// Trace is one record's path, with the times that were measured along it.
type Trace struct {
	Path
	// Batch is nil if the record never left.
	Batch *Batch
	// Index is the record's place in Batch.
	Index int
	Ended time.Time
	// Setup is the requests, other than Produce, that the record waited for.
	Setup []Request
}

// Path is a record's way from the serializers into the accumulator.
type Path struct {
	// Began is before serializing, Handed when the client took the record, and Placed when it
	// joined a partition's batch. Placed is zero if it never did.
	Began, Handed, Placed time.Time
	Serialized            Serialized
	Key, Value            Sample
	HeaderCount           int
	Choice                Choice
}

// Sample is the start of a key or value. Size is -1 for null.
type Sample struct {
	Head []byte
	Size int
}

func sample(data []byte) Sample {
	const kept = 32
	if data == nil {
		return Sample{Size: -1}
	}
	return Sample{slices.Clone(data[:min(kept, len(data))]), len(data)}
}

// Reason is why a batch left when it did. The client does not say, so it is inferred.
type Reason int

// The reasons.
const (
	// Full means that the next record would not have fitted.
	Full Reason = iota
	// Lingered means that linger.ms had passed.
	Lingered
	// Flushed means that a flush, a commit or a change of settings was waiting for it.
	Flushed
	// Squeezed means that a send was blocked on a full buffer.
	Squeezed
	// RodeAlong means that it joined a request that another partition's batch set off.
	RodeAlong
	// SenderAwake means that none of these held: the sender was already at work for this broker.
	SenderAwake
)

// Batch is a batch as the tap saw it leave.
type Batch struct {
	kafka.TopicPartition
	Number                int64
	Records               int
	RawBytes, StoredBytes int
	Codec                 batch.Codec
	// ProducerID is -1 without idempotence.
	ProducerID    int64
	Transactional bool
	Reason        Reason
	// Linger, Limit and Acks are linger.ms, batch.size (or max.request.size, if less) and acks as they were.
	Linger   time.Duration
	Limit    int
	Acks     string
	First    Path
	Attempts []Attempt

	Outcome Outcome
	Offset  int64
	Err     error
}

// Attempt is one sending of a batch.
type Attempt struct {
	Request      int64
	RequestBytes int
	Broker       int32
	// Manifest is every batch of the request, this one included.
	Manifest []Parcel
	Epoch    int16
	Sequence int32
	Fault    wire.Fault
	// Withheld means that a fault kept the request from the broker.
	Withheld bool
	// Ended is zero while the attempt is in flight.
	Sent, Ended time.Time
	// Offset is where the broker said it stored the batch, even if a fault then lost that reply; else -1.
	Offset int64
	// Err is the broker's error code if Answered, and otherwise why no answer came.
	Err      error
	Answered bool
}

// Parcel is a batch as an entry in a request.
type Parcel struct {
	kafka.TopicPartition
	Records int
}

// Copies lists the distinct offsets at which the broker was seen to store the batch.
func (b *Batch) Copies() []int64 {
	var offsets []int64
	for _, attempt := range b.Attempts {
		if attempt.Offset >= 0 && !slices.Contains(offsets, attempt.Offset) {
			offsets = append(offsets, attempt.Offset)
		}
	}
	return offsets
}

// Unsettled counts the attempts that may have stored the batch without the tap seeing where.
func (b *Batch) Unsettled() int {
	count := 0
	for _, attempt := range b.Attempts {
		if attempt.Offset < 0 && !attempt.Withheld && !attempt.refused() {
			count++
		}
	}
	return count
}

// Struck reports whether a fault met any attempt.
func (b *Batch) Struck() bool {
	return slices.ContainsFunc(b.Attempts, func(attempt Attempt) bool { return !attempt.Fault.Idle() })
}

// Trace is the path of the batch's first record.
func (b *Batch) Trace() *Trace {
	return &Trace{Path: b.First, Batch: b, Ended: b.ended()}
}

func (b *Batch) ended() time.Time { return b.Attempts[len(b.Attempts)-1].Ended }

// Receipt is that of the batch's first record, as far as it has come.
func (b *Batch) Receipt() *Receipt {
	trace := b.Trace()
	return &Receipt{
		TopicPartition: b.TopicPartition, Outcome: b.Outcome, Offset: b.Offset, Attempts: len(b.Attempts),
		Latency: trace.Ended.Sub(trace.Handed), Transactional: b.Transactional, Err: b.Err, Trace: trace,
	}
}
