package event

import "slices"

// ClusterPoll is what a poll of the metadata found to differ from the poll before it. Each change holds both sides,
// so it can be read without the events that came earlier, and a cluster that does not change makes no event.
type ClusterPoll struct {
	// First marks the poll with which the watch on the whole cluster begins.
	First   bool          `json:"first,omitempty"`
	Brokers *BrokersDiff  `json:"brokers,omitempty"`
	Topics  []TopicChange `json:"topics,omitempty"`
}

// BrokersDiff is the ids of the live brokers in two polls. Since is the time of the earlier poll.
type BrokersDiff struct {
	Since  Time    `json:"since_us"`
	Before []int32 `json:"before,omitempty"`
	After  []int32 `json:"after,omitempty"`
}

// TopicChange is those of a topic's partitions that differ in two polls. Since is the time of the earlier poll.
type TopicChange struct {
	Topic string `json:"topic"`
	// ID tells the topic from an earlier one of the same name.
	ID         string            `json:"id,omitempty"`
	Since      Time              `json:"since_us"`
	Partitions []PartitionChange `json:"partitions,omitempty"`
}

// PartitionChange is one partition in two polls.
type PartitionChange struct {
	Partition int32      `json:"partition"`
	Before    Leadership `json:"before"`
	After     Leadership `json:"after"`
}

// Leadership is where a partition is led and kept in sync.
type Leadership struct {
	// Leader is -1 while there is none.
	Leader   int32   `json:"leader"`
	Epoch    int32   `json:"epoch"`
	Replicas []int32 `json:"replicas,omitempty"`
	ISR      []int32 `json:"isr,omitempty"`
	// Adding has the replicas that a reassignment is filling, if the poll asked for that.
	Adding []int32 `json:"adding,omitempty"`
}

// Equal compares all but Adding, which not every poll asks for.
func (l Leadership) Equal(other Leadership) bool {
	return l.Leader == other.Leader && l.Epoch == other.Epoch &&
		slices.Equal(l.Replicas, other.Replicas) && slices.Equal(l.ISR, other.ISR)
}

// EndsPoll is where the logs of some topics end.
type EndsPoll struct {
	// Again means that the topics of the previous EndsPoll were polled. Topics then has only those that have Ends.
	Again  bool        `json:"again,omitempty"`
	Topics []TopicEnds `json:"topics,omitempty"`
}

// TopicEnds is the high watermarks of a topic's partitions, in order. One that its leader did not give is -1.
type TopicEnds struct {
	Topic string `json:"topic"`
	// Ends is left out if it is the same as in the topic's previous poll.
	Ends []int64 `json:"ends,omitempty"`
}

func (p *ClusterPoll) items() (count int) {
	for _, topic := range p.Topics {
		count += 1 + 2*len(topic.Partitions)
	}
	return count
}

func (p *EndsPoll) items() (count int) {
	const endsInAnItem = 12
	for _, topic := range p.Topics {
		count += 1 + len(topic.Ends)/endsInAnItem
	}
	return count
}
