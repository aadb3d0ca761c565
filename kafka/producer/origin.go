package producer

import (
	"fmt"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/batch"
)

// OriginPrefix begins the names of the headers that WithOrigin adds.
const OriginPrefix = "batchscope.origin."

// WithOrigin adds headers that say where a resent record was read. Those of an earlier resend stay, before them.
func WithOrigin(headers []batch.Header, from kafka.TopicPartition, offset string) []batch.Header {
	return slices.Concat(headers, []batch.Header{
		{Key: OriginPrefix + "topic", Value: []byte(from.Topic)},
		{Key: OriginPrefix + "partition", Value: fmt.Append(nil, from.Partition)},
		{Key: OriginPrefix + "offset", Value: []byte(offset)},
	})
}
