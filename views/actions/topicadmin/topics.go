package topicadmin

import (
	"context"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/text"
	"batchscope/views"
)

// WatchTopic polls a topic's leaders and offsets, less often while they stand still, and feeds the session's rates.
func WatchTopic(ctx context.Context, env *views.Env, topic string, every time.Duration, into *kafka.Reading[kafka.TopicOffsets]) (_ views.Effect, refresh func()) {
	read := func(ctx context.Context) (kafka.TopicOffsets, error) { return env.Cluster.TopicOffsets(ctx, topic) }
	poller := kafka.PollPaced(ctx, kafka.Easing[kafka.TopicOffsets](every, 2*time.Second), read)
	return views.Subscribe(ctx, poller.Feed, func(reading kafka.Reading[kafka.TopicOffsets]) {
		*into = reading
		if reading.Err == nil {
			env.Session.Rates.Observe(reading.At, reading.Value.Bounds)
			env.Session.Failovers.Observe(reading.At, reading.Value.Topics)
		}
	}), poller.Refresh
}

// PickTopic asks for one of the cluster's topics.
func PickTopic(env *views.Env, title string, take func(topic string) views.Effect) views.Pick {
	pick := views.Pick{Title: title, Options: TopicOptions(env, take), Empty: "No topics are known. Type a name to try it."}
	// The list is a few seconds old, and a user may be allowed a topic that they may not list.
	pick.Other = func(typed string) views.Option {
		return views.Option{Label: typed, Detail: "not in the list: try this name", Run: func() views.Effect { return take(typed) }}
	}
	return pick
}

// TopicOptions is an option for each known topic, the internal ones last.
func TopicOptions(env *views.Env, take func(topic string) views.Effect) []views.Option {
	var ordinary, internal []views.Option
	for _, topic := range env.Session.Cluster.Value.Topics {
		option := views.Option{Label: topic.Name, Detail: "topic, " + text.Plural(topic.Count(), "partition"), Run: func() views.Effect { return take(topic.Name) }}
		if topic.Internal {
			internal = append(internal, option)
		} else {
			ordinary = append(ordinary, option)
		}
	}
	return append(ordinary, internal...)
}
