package stats

import (
	"maps"
	"slices"
	"time"

	"batchscope/kafka"
)

// Shift is a change in where a partition is led or kept in sync, as polling saw it.
type Shift struct {
	At time.Time
	kafka.TopicPartition
	Before, After kafka.Partition
}

// LeaderMoved reports whether the leader is another than before.
func (s Shift) LeaderMoved() bool { return s.Before.Leader != s.After.Leader }

// Dropped lists the brokers that left the ISR.
func (s Shift) Dropped() []int32 { return without(s.Before.ISR, s.After.ISR) }

// Rejoined lists the brokers that came into the ISR.
func (s Shift) Rejoined() []int32 { return without(s.After.ISR, s.Before.ISR) }

func without(these, those []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(these), func(id int32) bool { return slices.Contains(those, id) })
}

// Presence is a broker leaving the cluster's metadata, or coming into it.
type Presence struct {
	At     time.Time
	Broker int32
	Up     bool
}

// Failovers is the timeline of leaders, ISRs and brokers since the program started.
type Failovers struct {
	// Shifts and Presences are oldest first. Forgotten counts the shifts that were dropped to bound them.
	Shifts    []Shift
	Presences []Presence
	Forgotten int

	topics  map[string]topicSeen
	brokers []int32
}

type topicSeen struct {
	kafka.Topic
	at time.Time
}

// ObserveCluster takes a look at the brokers and every topic.
func (f *Failovers) ObserveCluster(at time.Time, metadata kafka.Metadata) {
	ids := make([]int32, len(metadata.Brokers))
	for i, broker := range metadata.Brokers {
		ids[i] = broker.ID
	}
	if f.brokers != nil {
		for _, id := range slices.Concat(without(f.brokers, ids), without(ids, f.brokers)) {
			f.Presences = append(f.Presences[max(0, len(f.Presences)+1-keptEvents):], Presence{at, id, slices.Contains(ids, id)})
		}
	}
	f.brokers = ids
	f.Observe(at, metadata.Topics)
	maps.DeleteFunc(f.topics, func(_ string, seen topicSeen) bool { return at.Sub(seen.at) > time.Minute })
}

// Observe takes a look at some topics.
func (f *Failovers) Observe(at time.Time, topics []kafka.Topic) {
	const keptShifts = 5000
	if f.topics == nil {
		f.topics = map[string]topicSeen{}
	}
	for _, topic := range topics {
		seen, known := f.topics[topic.Name]
		if topic.Err != nil || at.Before(seen.at) {
			continue
		}
		if known && seen.ID == topic.ID && !f.compare(at, seen.Topic, topic) {
			continue
		}
		f.topics[topic.Name] = topicSeen{topic, at}
	}
	if over := len(f.Shifts) - keptShifts; over > 0 {
		f.Shifts, f.Forgotten = slices.Delete(f.Shifts, 0, over), f.Forgotten+over
	}
}

// compare reports false, and notes nothing, for the answer of a broker that is behind an earlier one.
func (f *Failovers) compare(at time.Time, before, after kafka.Topic) bool {
	var shifts []Shift
	for i := range min(len(before.Partitions), len(after.Partitions)) {
		was, is := before.Partitions[i], after.Partitions[i]
		if is.Epoch < was.Epoch && is.Epoch >= 0 {
			return false
		}
		if was.Leader == is.Leader && slices.Equal(was.ISR, is.ISR) {
			continue
		}
		if shift := (Shift{at, after.At(is.ID), was, is}); shift.LeaderMoved() || len(shift.Dropped())+len(shift.Rejoined()) > 0 {
			shifts = append(shifts, shift)
		}
	}
	f.Shifts = append(f.Shifts, shifts...)
	return true
}

// In lists a topic's shifts, oldest first.
func (f *Failovers) In(topic string) (shifts []Shift) {
	for _, shift := range f.Shifts {
		if shift.Topic == topic {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}
