package reader

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"batchscope/kafka"
)

// startsByTime looks From up in the partitions that are to be begun there, and that hold records.
func (s *Sweeper) startsByTime(
	ctx context.Context, topics []kafka.Topic, bounds map[kafka.TopicPartition]kafka.Bounds,
) map[kafka.TopicPartition]kafka.Found {
	if s.From.IsZero() {
		return nil
	}
	var asked []kafka.Topic
	for _, topic := range topics {
		topic.Partitions = slices.DeleteFunc(slices.Clone(topic.Partitions), func(p kafka.Partition) bool {
			at, log := s.places[topic.At(p.ID)], bounds[topic.At(p.ID)]
			return at.begun || !at.original || log.Start == log.End
		})
		asked = append(asked, topic)
	}
	return s.cluster.OffsetsAt(ctx, s.From, asked...)
}

// begin sets the first offset to read. byTime is 0 if no time was looked up, and -1 if no record is that late. It
// reports whether records that the sweep should have read may have been deleted.
func (s *Sweeper) begin(at *place, log kafka.Bounds, byTime int64) (trimmed bool) {
	// Records that are younger than this have hardly been deleted yet, however empty the log is.
	const tooYoung = 10 * time.Second
	at.begun, at.next = true, max(log.Start, min(byTime, log.End))
	if byTime < 0 {
		at.next = log.End
	}
	return log.Start > 0 && at.next == log.Start && (!at.original || time.Since(s.From) > tooYoung)
}

// noteTrimmed leaves out the topics that are only compacted, since those still have the latest record of each key.
// A topic whose configs were not read stays in.
func (s *Sweeper) noteTrimmed(ctx context.Context, topics map[string]bool) {
	const mostAsked = 200
	if len(topics) > 0 && len(topics) <= mostAsked {
		s.cluster.Describe(ctx, func(ctx context.Context, admin *kadm.Client) {
			described, _ := admin.DescribeTopicConfigs(ctx, slices.Collect(maps.Keys(topics))...)
			for _, topic := range described {
				if slices.ContainsFunc(topic.Configs, isOnlyCompacted) {
					delete(topics, topic.Name)
				}
			}
		})
	}
	s.change(func() {
		for topic := range topics {
			s.gap(topic).Trimmed = true
		}
	})
}

func isOnlyCompacted(config kadm.Config) bool {
	return config.Key == "cleanup.policy" && config.MaybeValue() == "compact"
}
