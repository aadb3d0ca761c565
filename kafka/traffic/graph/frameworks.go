package graph

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

// A Streams application is a group of this type, or a classic group with this assignor.
const streamsProtocol, streamsAssignor = "streams", "stream"

func isChangelog(topic string) bool { return strings.HasSuffix(topic, "-changelog") }

// isRepartition reports whether a topic is named like one that Kafka Streams both writes and reads.
func isRepartition(topic string) bool {
	return strings.HasSuffix(topic, "-repartition") ||
		strings.HasSuffix(topic, "-subscription-registration-topic") ||
		strings.HasSuffix(topic, "-subscription-response-topic")
}

var (
	connectWord    = regexp.MustCompile(`(^|[-_.]|kafka)connect[-_.]|^mm2-`)
	connectStorage = regexp.MustCompile(`[-_.](offsets?|configs?|status|statuses)(\..*internal)?$`)
)

// isConnectStorage reports whether a topic has one of the usual names of those in which Connect's workers keep their
// state. The workers read them without a group.
func isConnectStorage(topic string) bool {
	// Most names are ruled out without the cost of a pattern.
	if !strings.Contains(topic, "connect") && !strings.HasPrefix(topic, "mm2-") {
		return false
	}
	return connectWord.MatchString(topic) && connectStorage.MatchString(topic)
}

// isHidden reports whether a topic belongs to the brokers or to a schema registry, and so stays off the map.
func isHidden(topic string) bool {
	return strings.HasPrefix(topic, "__") || topic == "_schemas" || strings.HasPrefix(topic, "_confluent") &&
		!strings.HasPrefix(topic, "_confluent-ksql")
}

// findInternalTopics gives each topic that is named like one of Kafka Streams' own to the group whose name is the
// longest that begins it.
func (d *draft) findInternalTopics(groups []group) {
	names := make(map[string]bool, len(groups))
	for i := range groups {
		names[groups[i].Name] = true
	}
	for topic := range d.topics {
		if !isChangelog(topic) && !isRepartition(topic) {
			continue
		}
		for end := len(topic); end > 0; {
			if end = strings.LastIndex(topic[:end], "-"); end > 0 && names[topic[:end]] {
				d.namedAfter[topic[:end]] = append(d.namedAfter[topic[:end]], topic)
				break
			}
		}
	}
}

// isStreams reports whether a group is a Kafka Streams application. A classic one that has stopped has no assignor,
// and is known by its commits in its own repartition topics, or by the names that Streams generates for stores.
func (d *draft) isStreams(g *group) bool {
	if g.Protocol == streamsProtocol || g.Assignor == streamsAssignor {
		return true
	}
	if slices.ContainsFunc(g.Members, isStreamsClient) {
		return true
	}
	return len(g.Members) == 0 && slices.ContainsFunc(d.namedAfter[g.Name], func(topic string) bool {
		own := strings.TrimPrefix(topic, g.Name+"-")
		isGenerated := strings.HasPrefix(own, "KSTREAM-") || strings.HasPrefix(own, "KTABLE-")
		return isGenerated || !isChangelog(topic) && has(g.Committed, topic)
	})
}

func (d *draft) addStreamsWrites(g *group, writer ID) {
	d.commitsEvery[g.Name] = streamsCommitInterval
	write := func(topic string, basis Basis, internal bool) {
		d.add(Arrow{From: writer, To: ID{Topic, topic}, KnownBy: Polled, Source: FromStreams, Basis: basis})
		if node := d.topics[topic]; node != nil && internal {
			node.Internal = true
		}
	}
	for _, topic := range g.Sinks {
		write(topic, Stated, false)
	}
	for _, topic := range g.Repartitions {
		write(topic, Stated, true)
	}
	for _, topic := range g.Changelogs {
		// A table may use its source topic as its changelog, and then does not write to it.
		if !has(g.Subscribed, topic) {
			write(topic, Stated, true)
		}
	}
	if len(g.Repartitions)+len(g.Changelogs) > 0 {
		return
	}
	reads := g.reads()
	for _, topic := range d.namedAfter[g.Name] {
		// It writes a repartition topic only if it reads it too, and a changelog only if that is not one of its inputs.
		if isChangelog(topic) != slices.Contains(reads, topic) {
			write(topic, TopicName, true)
		}
	}
}

// These are the defaults of Streams' commit.interval.ms and of Connect's offset.flush.interval.ms.
const streamsCommitInterval, connectCommitInterval = 30 * time.Second, time.Minute

// commitInterval is how often a group is expected to commit.
func (s *skeleton) commitInterval(group string) time.Duration {
	if every, known := s.commitsEvery[group]; known {
		return every
	}
	// The group of a sink has this prefix, whether or not Connect itself can be asked.
	if strings.HasPrefix(group, "connect-") {
		return connectCommitInterval
	}
	return ledger.UsualCommitInterval
}

func (d *draft) addConnector(c event.Connector) {
	id := ID{Service, c.Name}
	service := d.service(c.Name)
	service.tasks, service.isConnector = c.Running, true
	if c.Group != "" {
		d.sinks[c.Group], d.commitsEvery[c.Group] = c.Name, connectCommitInterval
	}
	for _, topic := range c.Reads {
		d.add(Arrow{From: ID{Topic, topic}, To: id, Group: c.Group, KnownBy: Polled, Source: FromConnect})
	}
	for _, topic := range c.Writes {
		d.add(Arrow{From: id, To: ID{Topic, topic}, KnownBy: Polled, Source: FromConnect})
	}
	if node := d.topics[c.DeadLetters]; node != nil {
		node.Role = deadletter.DeadLetters
		d.add(Arrow{From: id, To: node.ID, KnownBy: Polled, Source: FromConnect})
	}
}
