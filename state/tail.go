package state

import (
	"slices"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/reader"
)

// LeadTopic is the topic whose formats stand for those of a whole query, as when a key is typed into a search. It is
// the first that the query names, or else the first that its pattern matches and for which a format has been chosen.
// It is "" if there is none.
func (s *Session) LeadTopic(query reader.Query) (lead string) {
	if len(query.Topics) > 0 {
		return query.Topics[0]
	}
	for topic, formats := range s.Formats {
		if formats != (decode.Formats{}) && query.Has(topic) && (lead == "" || topic < lead) {
			lead = topic
		}
	}
	return lead
}

// TopicsOf lists the topics that a query names, and then those that its pattern matched at the latest look.
func (s *Session) TopicsOf(query reader.Query) []string {
	topics := slices.Clip(query.Topics)
	if query.Pattern == nil {
		return topics
	}
	for _, topic := range s.Cluster.Value.Topics {
		if query.Pattern.Matches(topic.Name) && !slices.Contains(query.Topics, topic.Name) {
			topics = append(topics, topic.Name)
		}
	}
	return topics
}
