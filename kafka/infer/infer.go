// Package infer works out which topic feeds which, from the ids in a bounded sample of their records.
//
// A sampler reads the records (sampler.go, looks.go), and keeps only hashes of their values (values.go). The rest is
// an analysis with no clock and no I/O, whose steps are listed in analysis.go.
package infer

import (
	"context"
	"time"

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
	// Stopped has the readers that are known to have no running instance.
	Stopped map[string]bool
	// AllGroupsKnown means that no group is missing from Readers, even if it is empty.
	AllGroupsKnown bool
	// Groups names the consumer groups of each topic. Their commits show where a consumer that lags is reading.
	Groups map[string][]string
	// Decoder may be called on any goroutine.
	Decoder func(topic string) decode.Decoder
	// Progress, if set, hears how many topics have been read.
	Progress func(sampled, of int)
}

// limits bound a sample.
type limits struct {
	// topics and partitions count those that hold records.
	topics, partitions int
	// newest is how many records the first look takes from each topic.
	newest int
	// topicBytes is for one look at one topic. records and bytes are for the whole sample.
	topicBytes, records, bytes int
	time                       time.Duration
}

var usualLimits = limits{
	topics: 100, partitions: 3000, newest: 600,
	topicBytes: 2 << 20, records: 150_000, bytes: 256 << 20, time: 30 * time.Second,
}

// Links samples the topics and returns the links between them. A topic that cannot be read is listed in Problems.
// The error is that of ctx, or of the whole cluster.
func Links(ctx context.Context, cluster *kafka.Cluster, request Request) (event.TopicLinks, error) {
	return linksWithin(ctx, cluster, request, usualLimits)
}

func linksWithin(ctx context.Context, cluster *kafka.Cluster, request Request, l limits) (event.TopicLinks, error) {
	s, links, err := takeSample(ctx, cluster, request, l)
	if err != nil {
		return event.TopicLinks{}, err
	}
	links.Links, links.Undecided = analyse(ctx, s)
	if err := ctx.Err(); err != nil {
		return event.TopicLinks{}, err
	}
	return links, nil
}
