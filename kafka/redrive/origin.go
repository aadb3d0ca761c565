package redrive

import (
	"fmt"
	"slices"
	"strconv"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/format/deadletter"
)

// WithOrigin adds headers that say where a resent record was read. Those of an earlier resend stay, before them.
func WithOrigin(headers []batch.Header, from kafka.TopicPartition, offset string) []batch.Header {
	return slices.Concat(headers, []batch.Header{
		{Key: deadletter.OriginPrefix + "topic", Value: []byte(from.Topic)},
		{Key: deadletter.OriginPrefix + "partition", Value: fmt.Append(nil, from.Partition)},
		{Key: deadletter.OriginPrefix + "offset", Value: []byte(offset)},
	})
}

// Place is where a record is stored.
type Place struct {
	kafka.TopicPartition
	Offset int64
}

// PlaceOf returns the place of a record that was read.
func PlaceOf(record *kafka.Record) Place { return Place{record.TopicPartition, record.Offset} }

func parsePlace(topic, partition, offset string) (Place, bool) {
	p, partitionErr := strconv.ParseInt(partition, 10, 32)
	o, offsetErr := strconv.ParseInt(offset, 10, 64)
	place := Place{kafka.TopicPartition{Topic: topic, Partition: int32(p)}, o}
	return place, topic != "" && partitionErr == nil && offsetErr == nil
}

// origins lists the places that WithOrigin has written.
func origins(headers []batch.Header) (places []Place) {
	var topic, partition string
	for _, header := range headers {
		switch header.Key {
		case deadletter.OriginPrefix + "topic":
			topic = string(header.Value)
		case deadletter.OriginPrefix + "partition":
			partition = string(header.Value)
		case deadletter.OriginPrefix + "offset":
			if place, valid := parsePlace(topic, partition, string(header.Value)); valid {
				places = append(places, place)
			}
		}
	}
	return places
}
