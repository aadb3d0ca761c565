package cleaner

import (
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type partitionID struct {
	topic     [16]byte
	partition int32
}

// gap is the offsets over which kfake's compaction has moved a log's start. Kafka's compaction does not move it.
// A consumer there would be told OFFSET_OUT_OF_RANGE, and by default would skip to the end of the log.
type gap struct{ from, to int64 }

func (c *Cleaner) widenGap(id partitionID, added gap) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, found := c.gaps[id]; found && old.to == added.from {
		added.from = old.from
	}
	c.gaps[id] = added
}

// assumeGaps is for a topic from a folder, which does not say what moved the starts of its logs.
func (c *Cleaner) assumeGaps(info *kfake.TopicInfo) {
	if c.policyOf(info.Configs).compact {
		for _, p := range c.Fake.PartitionInfos(info.Topic) {
			c.widenGap(partitionID{info.TopicID, p.Partition}, gap{0, p.LogStartOffset})
		}
	}
}

// crossGaps moves each fetch offset that is in a gap to the first batch after it.
func (c *Cleaner) crossGaps(request *kmsg.FetchRequest) {
	for _, asked := range request.Topics {
		topic, exists := c.lookUp(topicName{asked.Topic, asked.TopicID})
		if !exists {
			continue
		}
		// In a fetch session kfake remembers offsets that a request leaves out. A broker is free to decline a session.
		if request.SessionEpoch == 0 && topic.policy.compact {
			request.SessionEpoch = -1
		}
		c.mu.Lock()
		for i, p := range asked.Partitions {
			// If retention has moved the start further since, the end of the gap is out of range, as it should be.
			if g := c.gaps[partitionID{topic.id, p.Partition}]; g.from <= p.FetchOffset && p.FetchOffset < g.to {
				asked.Partitions[i].FetchOffset = g.to
			}
		}
		c.mu.Unlock()
	}
}
