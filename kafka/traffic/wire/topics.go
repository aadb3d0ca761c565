package wire

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

// This file reads the topics that a client asks about or subscribes to.

func readLookup(request *kmsg.MetadataRequest) *event.Lookup {
	lookup := &event.Lookup{All: request.Topics == nil, MayCreate: request.AllowAutoTopicCreation}
	if len(request.Topics) > 0 {
		lookup.Topic = optional(request.Topics[0].Topic)
	}
	return lookup
}

// subscribedTopics sorts a subscription. It returns nil for a very long one, because a part of it would mislead.
func subscribedTopics(names []string) (topics []string) {
	const mostTopics = 256
	if len(names) > mostTopics {
		return nil
	}
	for _, name := range names {
		topics = append(topics, event.Text(name))
	}
	slices.Sort(topics)
	return topics
}
