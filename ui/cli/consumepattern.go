package cli

import (
	"context"
	"fmt"
	"slices"

	"batchscope/kafka"
	"batchscope/kafka/reader"
)

// matchedTopics tells the user about the topics that --topic-pattern chooses.
type matchedTopics struct {
	// first has the topics that were there at the start, and reported those that have been named since.
	first, reported map[string]bool
	// added has the partitions that gave records, of the topics that were created later.
	added map[kafka.TopicPartition]bool
}

// matchTopics fails if the query's pattern chooses nothing, unless the read is going to wait for new topics.
func (s *shared) matchTopics(
	ctx context.Context, cluster *kafka.Cluster, query reader.Query, following bool,
) (*matchedTopics, error) {
	metadata, err := cluster.AllMetadata(ctx)
	if err != nil {
		return nil, err
	}
	matched := &matchedTopics{
		first: map[string]bool{}, reported: map[string]bool{}, added: map[kafka.TopicPartition]bool{},
	}
	found, partitions := false, int32(0)
	for _, topic := range metadata.Topics {
		if query.Has(topic.Name) {
			matched.first[topic.Name] = true
			found = found || query.Pattern.Matches(topic.Name)
			partitions = max(partitions, topic.Count())
		}
	}
	switch {
	case !found && following:
		s.warn(fmt.Sprintf("no topic matches the pattern %s yet; waiting for one to be created", query.Pattern))
	case !found:
		return nil, &kafka.Problem{
			What: fmt.Sprintf("no topic on %s matches the pattern %s", cluster.Address(), query.Pattern),
			Try: "The pattern is a regular expression that must match the whole name, such as orders.* for all " +
				"names that begin with orders. Run `batchscope topics` to list the topics",
		}
	case !following && len(query.Partitions) > 0 && slices.Max(query.Partitions) >= partitions:
		return nil, fmt.Errorf("no topic that matches the pattern has a partition %d", slices.Max(query.Partitions))
	}
	return matched, nil
}

// note reports each new topic when its first record arrives.
func (m *matchedTopics) note(r *reading, rows []reader.Row) {
	for i := range rows {
		tp := rows[i].TopicPartition
		if m.first[tp.Topic] {
			continue
		}
		m.added[tp] = true
		if !m.reported[tp.Topic] {
			m.reported[tp.Topic] = true
			r.meter.clear()
			r.warn("reading the new topic " + tp.Topic + " from its beginning")
		}
	}
}
