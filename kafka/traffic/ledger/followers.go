package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// SlowAck is how long a request with acks=all may take before its partition's followers are worth a look.
const SlowAck = 200 * time.Millisecond

// AwaitingFollowers gives a topic's latest poll, and the partitions in which a follower may be behind:
// first those with a slow request under acks=all, then those with a replica out of the ISR.
func (s *State) AwaitingFollowers(name string, now event.Time) (poll *event.TopicPoll, partitions []int32) {
	poll = cmp.Or(s.topics[name], &Topic{Name: name}).Latest().Poll
	var short []int32
	for i, polled := range poll.Partitions {
		tp := event.TopicPartition{Topic: name, Partition: int32(i)}
		if len(polled.Replicas) > 1 && s.awaitsAck(tp, now) {
			partitions = append(partitions, tp.Partition)
		} else if len(polled.ISR) < len(polled.Replicas) {
			short = append(short, tp.Partition)
		}
	}
	return poll, append(partitions, short...)
}

func (s *State) awaitsAck(tp event.TopicPartition, now event.Time) bool {
	for _, c := range s.clients {
		p := c.partitions[tp]
		if p != nil && slices.ContainsFunc(p.open, func(b *Batch) bool {
			last := b.Last()
			return b.Acks == "all" && last.Ended == 0 && last.Fault.Idle() && now.Sub(last.Sent) >= SlowAck
		}) {
			return true
		}
	}
	return false
}

// LastBatches gives the batch that each client last sent to each partition: the one named, and all that go through the proxy.
func (s *State) LastBatches(name event.Client) (last []*Batch) {
	for _, c := range s.clients {
		for _, p := range c.partitions {
			if p.last != nil && (c.Client.Client == name || c.Usage.Connections.Proxied) {
				last = append(last, p.last)
			}
		}
	}
	return last
}

// ClientsGroups lists the groups that tapped clients have acted in since a moment, in order.
func (s *State) ClientsGroups(since event.Time) (names []string) {
	for _, c := range s.clients {
		if c.Group != "" && c.LastSeen >= since {
			names = append(names, c.Group)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
