// Package infer works out which topic feeds which, from the ids in a bounded sample of their records.
package infer

import (
	"context"
	"errors"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/traffic/event"
)

// Request says what to sample.
type Request struct {
	// Topics are in order of interest. Those beyond the limit of a sample are left out, and counted.
	Topics []string
	// Readers names, for each topic, the groups or services that are known to read it.
	Readers map[string][]string
	// Decoder may be called on any goroutine.
	Decoder func(topic string) decode.Decoder
	// Progress, if set, hears how many topics have been read.
	Progress func(sampled, of int)
}

// Links samples the topics and returns the links between them.
func Links(context.Context, *kafka.Cluster, Request) (event.TopicLinks, error) {
	return event.TopicLinks{}, errors.ErrUnsupported
}
