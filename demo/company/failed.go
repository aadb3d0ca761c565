package company

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// deadLetterPrefix begins the headers that Spring for Apache Kafka writes on a dead letter.
	deadLetterPrefix = "kafka_dlt-"
	// retryPrefix begins the headers that tell where a retried order first was. They differ from a dead letter's, since
	// the order has not been given up.
	retryPrefix = "retry-"
	// largestCopy leaves room for billing's headers within the client's limit on a batch, which is 1,000,012 bytes.
	largestCopy = 990_000
)

// origin returns the headers that say where billing first read an order. The numbers are text.
func origin(record *kgo.Record, prefix string) (headers []kgo.RecordHeader) {
	for _, part := range [][2]string{
		{"original-topic", record.Topic},
		{"original-partition", fmt.Sprint(record.Partition)},
		{"original-offset", fmt.Sprint(record.Offset)},
	} {
		name, value := part[0], part[1]
		if earlier := asID(header(record, retryPrefix+name)); record.Topic == retries && earlier != "" {
			value = earlier
		}
		headers = append(headers, kgo.RecordHeader{Key: prefix + name, Value: []byte(value)})
	}
	return headers
}

func deadLetter(order input, reason string) *kgo.Record {
	headers := origin(order.Record, deadLetterPrefix)
	if size := sizeOf(order.Record); size > largestCopy {
		reason += fmt.Sprintf(". Its %d bytes are too many to copy, so read the original record", size)
		id := kgo.RecordHeader{Key: correlationHeader, Value: []byte(order.correlationID())}
		order = input{Record: &kgo.Record{Key: id.Value, Headers: []kgo.RecordHeader{id}}}
	}
	return copyOf(order, deadLetters, append(headers,
		kgo.RecordHeader{Key: deadLetterPrefix + "original-consumer-group", Value: []byte(billingGroup)},
		kgo.RecordHeader{Key: deadLetterPrefix + "exception-message", Value: []byte(reason)},
	)...)
}

func sizeOf(record *kgo.Record) int {
	// Each header is stored with two lengths.
	const lengths = 2 * binary.MaxVarintLen32
	size := len(record.Key) + len(record.Value)
	for _, h := range record.Headers {
		size += len(h.Key) + len(h.Value) + lengths
	}
	return size
}

// copyOf keeps an order's key, value and headers, so that it can be resent. The added headers replace those of the
// same names, and what an earlier failure wrote on the order is dropped.
func copyOf(order input, topic string, added ...kgo.RecordHeader) *kgo.Record {
	if id := order.correlationID(); id != header(order.Record, correlationHeader) {
		added = slices.Insert(added, 0, kgo.RecordHeader{Key: correlationHeader, Value: []byte(id)})
	}
	kept := slices.DeleteFunc(slices.Clone(order.Headers), func(h kgo.RecordHeader) bool {
		replaces := func(other kgo.RecordHeader) bool { return strings.EqualFold(other.Key, h.Key) }
		outdated := strings.HasPrefix(h.Key, deadLetterPrefix) || strings.HasPrefix(h.Key, retryPrefix+"original-")
		return outdated || slices.ContainsFunc(added, replaces)
	})
	return &kgo.Record{Topic: topic, Key: order.Key, Value: order.Value, Headers: append(kept, added...)}
}
