package graph

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// facts is all that the nodes and arrows of a map depend on. It leaves out the figures, so it seldom changes.
type facts struct {
	// The survey's parts can be large. They never change, so they are compared by their addresses.
	topics     *event.TopicList
	groups     *event.GroupList
	connectors *event.ConnectorList
	links      *event.TopicLinks

	roles   []role
	watched []group
	// unlisted has the topics that are known to exist although the survey does not list them.
	unlisted []event.ListedTopic
}

func (f *facts) equal(other *facts) bool {
	return f.topics == other.topics && f.groups == other.groups && f.connectors == other.connectors &&
		f.links == other.links && slices.Equal(f.unlisted, other.unlisted) &&
		reflect.DeepEqual(f.roles, other.roles) && reflect.DeepEqual(f.watched, other.watched)
}

// factsOf also gives the clients that have a role.
func factsOf(s *ledger.Snapshot, own event.Client) (*facts, []tapped) {
	survey := s.Cluster.Survey
	f := &facts{topics: survey.Topics, groups: survey.Groups, connectors: survey.Connectors, links: survey.Links}
	unlisted := map[string]int{}
	// exists is told of a topic that existed at some time. One that a later list lacks has been deleted.
	exists := func(topic string, seen event.Time) bool {
		switch listed := isListed(survey.Topics, topic); {
		case isHidden(topic):
			return false
		case listed:
			return true
		case survey.Topics != nil && survey.Topics.Problem == "" && seen < survey.Listed:
			return false
		}
		unlisted[topic] += 0
		return true
	}
	clients := tappedClients(s, own, exists)
	for _, c := range clients {
		f.roles = append(f.roles, c.role)
	}
	f.watched = watchedGroups(s, clients)
	for i := range f.watched {
		polled := s.Cluster.Group(f.watched[i].Name)
		for _, topic := range f.watched[i].reads() {
			if polled.HasOffsetsIn(topic) {
				exists(topic, polled.At)
			}
		}
	}
	notePartitions := func(topic string, seen event.Time, partitions int) {
		if !isListed(survey.Topics, topic) && exists(topic, seen) {
			unlisted[topic] = partitions
		}
	}
	for name, topic := range s.Topics {
		if latest := topic.Latest(); latest.At != 0 && (topic.Failure == nil || !topic.Failure.Missing) {
			notePartitions(name, latest.At, len(latest.Poll.Partitions))
		}
	}
	for _, end := range s.Cluster.LogEnds() {
		notePartitions(end.Topic, end.At, end.Partitions)
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		f.unlisted = append(f.unlisted, event.ListedTopic{Name: name, Partitions: unlisted[name]})
	}
	return f, clients
}

func isListed(list *event.TopicList, name string) bool {
	if list == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(list.Topics, name, func(t event.ListedTopic, name string) int {
		return cmp.Compare(t.Name, name)
	})
	return found
}

// gaps says what could not be asked.
func (f *facts) gaps(groups []group) (gaps []string) {
	if f.topics != nil && f.topics.Problem != "" {
		gaps = append(gaps, "the topics could not be listed: "+f.topics.Problem)
	}
	if f.groups != nil && f.groups.Problem != "" && (f.topics == nil || f.groups.Problem != f.topics.Problem) {
		gaps = append(gaps, "the list of groups may be incomplete: "+f.groups.Problem)
	}
	failed := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return g.Problem == "" })
	switch len(failed) {
	case 0:
	case 1:
		gaps = append(gaps, fmt.Sprintf("group %s could not be described: %s", failed[0].Name, failed[0].Problem))
	default:
		const words = "%d groups could not be described, such as %s: %s"
		gaps = append(gaps, fmt.Sprintf(words, len(failed), failed[0].Name, failed[0].Problem))
	}
	if f.connectors != nil && f.connectors.Problem != "" {
		gaps = append(gaps, "the connectors could not be listed: "+f.connectors.Problem)
	}
	if f.connectors != nil {
		gaps = append(gaps, connectorGaps(f.connectors.Connectors)...)
	}
	if f.links != nil {
		gaps = append(gaps, f.links.Problems...)
	}
	return gaps
}

func connectorGaps(connectors []event.Connector) []string {
	failed := slices.DeleteFunc(slices.Clone(connectors), func(c event.Connector) bool { return c.Problem == "" })
	switch len(failed) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("the topics of connector %s could not be listed: %s", failed[0].Name, failed[0].Problem)}
	}
	const words = "the topics of %d connectors could not be listed, such as %s: %s"
	return []string{fmt.Sprintf(words, len(failed), failed[0].Name, failed[0].Problem)}
}

// offsetGaps says which offsets a tally lacks. The tally may be nil.
func offsetGaps(tally *event.Tally) []string {
	if tally == nil || tally.Problem == "" {
		return nil
	}
	return []string{tally.Problem}
}

// trafficGaps says what the taps and the proxy have missed.
func trafficGaps(s *ledger.Snapshot) (gaps []string) {
	if s.Missed > 0 {
		gaps = append(gaps, "some requests came too fast to be traced")
	}
	if s.ForgottenClients > 0 {
		gaps = append(gaps, "there were too many clients, so the ones that had been quiet for longest were forgotten")
	}
	for _, refusals := range s.Refusals {
		if refusals.Unseen {
			gaps = append(gaps, refusals.What)
		}
	}
	return gaps
}
