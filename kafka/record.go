package kafka

import (
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// TopicPartition names a partition.
type TopicPartition = event.TopicPartition

// Record is a stored record and where it lies.
type Record struct {
	TopicPartition
	batch.Record
}
