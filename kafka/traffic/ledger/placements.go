package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Placement is where a client has put the records with one key.
type Placement struct {
	Key event.Hash
	// Partitions is the number of partitions that the client chose from.
	Partitions int32
	// Partition is Scattered if the client has put the key in more than one.
	Partition int32
	// Repeated means that the key was in more than one batch.
	Repeated bool
}

// Scattered is the Partition of a key that one client has put in several partitions.
const Scattered = -1

// Compare orders placements by key and partition count. Two placements can disagree only if it returns 0.
func (p Placement) Compare(other Placement) int {
	return cmp.Or(cmp.Compare(p.Key, other.Key), cmp.Compare(p.Partitions, other.Partitions))
}

const (
	// A client keeps the placements of the keys with the lowest hashes. With many topics, it keeps fewer for each.
	mostPlacements, fewestPlacements, placementsOfAllTopics = 512, 16, 8192
	// For this long after a client learns of new partitions, it may send records that it placed among the old ones.
	// It is librdkafka's delivery timeout, and also the usual time until another process refreshes its metadata.
	partitionCountSettles = 5 * time.Minute
)

// partitionCount is how many partitions a client takes a topic to have.
type partitionCount struct {
	count int32
	// since is when it learnt of the topic, and changed when it last learnt of another count.
	since, changed event.Time
	// listed means that count comes from a Metadata reply to this client. Otherwise it comes from a reply to any
	// client, because the event of a long reply lists only its first topics.
	listed bool
}

func (c *client) notePartitionCount(at event.Time, topic string, count int32, listed bool) {
	before, known := c.partitionCounts[topic]
	if count == 0 || !known && len(c.partitionCounts) == mostKept {
		return
	}
	if known && count != before.count {
		before.changed = at
	}
	since := before.since
	if !known && listed {
		since = at
	}
	c.partitionCounts[topic] = partitionCount{count: count, since: since, changed: before.changed, listed: listed}
}

func (c *client) notePartitionCounts(at event.Time, metadata *event.Metadata) {
	if metadata.MoreTopics > 0 {
		// The reply may have told the client of new partitions, so its later batches prove nothing about earlier ones.
		for name, topic := range c.Usage.Topics {
			if !topic.knewCount && topic.Records[c.partitionCounts[name].count-1] == 0 {
				topic.placements = nil
			}
		}
	}
	for _, topic := range metadata.Topics {
		c.notePartitionCount(at, topic.Topic, int32(len(topic.Leaders)), true)
	}
}

func (c *client) notePlacements(at event.Time, b *event.Batch) {
	topic := c.Usage.Topics[b.Topic]
	if topic == nil || len(b.SampledKeys) == 0 {
		return
	}
	if !c.partitionCounts[b.Topic].listed {
		c.notePartitionCount(at, b.Topic, b.Partitions, false)
	}
	known := c.partitionCounts[b.Topic]
	if b.Partition >= known.count || known.changed != 0 && at.Sub(known.changed) < partitionCountSettles {
		return
	}
	topic.knewCount = known.listed
	most := max(fewestPlacements, min(mostPlacements, placementsOfAllTopics/len(c.Usage.Topics)))
	// Snapshots share the list, so it is replaced and never changed.
	placements := slices.Clone(topic.placements)
	for _, key := range b.SampledKeys {
		next := Placement{Key: key, Partitions: known.count, Partition: b.Partition}
		index, seen := slices.BinarySearchFunc(placements, next, Placement.Compare)
		if !seen {
			placements = slices.Insert(placements, index, next)
			continue
		}
		placements[index].Repeated = true
		if placements[index].Partition != b.Partition {
			placements[index].Partition = Scattered
		}
	}
	topic.placements = placements[:min(len(placements), most)]
}

// Placements lists where the client has put a sample of its keys, in the order of Placement.Compare.
// It is empty until the client has shown that it knows how many partitions the topic has.
func (t *TopicUsage) Placements() []Placement {
	if t == nil || !t.knewCount && t.Records[t.Partitions-1] == 0 {
		return nil
	}
	return t.placements
}
