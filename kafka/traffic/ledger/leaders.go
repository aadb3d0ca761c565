package ledger

import (
	"slices"

	"batchscope/kafka/traffic/event"
)

const keptShifts, keptPresences, mostTopicsWithLeaders = 5000, 100, 256

// Shift is a change in where a partition is led or kept in sync. It happened after Since, and a poll showed it At.
type Shift struct {
	At, Since event.Time
	event.TopicPartition
	Before, After event.Leadership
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

// Presence is a broker leaving the cluster's metadata, or coming into it, after Since.
type Presence struct {
	At, Since event.Time
	Broker    int32
	Up        bool
}

// ShiftsIn lists a topic's shifts, oldest first.
func (c Cluster) ShiftsIn(topic string) (shifts []Shift) {
	for _, shift := range c.Shifts {
		if shift.Topic == topic {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

// topicLeaders is the latest that is known of some of a topic's partitions. Both kinds of poll are compared with it,
// so a change that both show is one shift.
type topicLeaders struct {
	id         string
	at         event.Time
	partitions map[int32]event.Leadership
}

func (c *Cluster) takeClusterPoll(at event.Time, poll *event.ClusterPoll) {
	if poll.First {
		c.Since = at
	}
	if b := poll.Brokers; b != nil {
		for _, id := range slices.Concat(without(b.Before, b.After), without(b.After, b.Before)) {
			presence := Presence{At: at, Since: b.Since, Broker: id, Up: slices.Contains(b.After, id)}
			c.Presences = keepLast(slices.Clip(c.Presences), keptPresences, presence)
		}
	}
	c.takeChanges(at, poll.Topics...)
}

// takeTopicPoll takes the leaders and the log ends from the poll of a topic that is followed.
func (c *Cluster) takeTopicPoll(at event.Time, poll *event.TopicPoll) {
	if poll.Missing {
		c.leaders = copyOf(c.leaders)
		delete(c.leaders, poll.Topic)
	}
	if poll.Problem.What != "" || poll.Overtaken {
		return
	}
	known := c.leadersOf(poll.Topic, poll.ID)
	change := event.TopicChange{Topic: poll.Topic, ID: poll.ID, Since: known.at}
	ends := make([]int64, len(poll.Partitions))
	for i, p := range poll.Partitions {
		ends[i] = p.End
		if p.Problem.What != "" {
			ends[i] = -1
		}
		now := event.Leadership{Leader: p.Leader, Epoch: p.Epoch, Replicas: p.Replicas, ISR: p.ISR}
		if was, seen := known.partitions[int32(i)]; !seen || !was.Equal(now) {
			// Before counts only for a partition that is not known yet.
			polled := event.PartitionChange{Partition: int32(i), Before: now, After: now}
			change.Partitions = append(change.Partitions, polled)
		}
	}
	c.takeChanges(at, change)
	c.takeEnds(at, map[string][]int64{poll.Topic: ends})
}

// leadersOf knows nothing of a topic that has been deleted and created again.
func (c *Cluster) leadersOf(topic, id string) topicLeaders {
	if known := c.leaders[topic]; known != nil && known.id == id {
		return *known
	}
	return topicLeaders{id: id}
}

func (c *Cluster) takeChanges(at event.Time, changes ...event.TopicChange) {
	c.leaders = copyOf(c.leaders)
	c.Shifts = slices.Clip(c.Shifts)
	for _, change := range changes {
		known := c.leadersOf(change.Topic, change.ID)
		known.at = at
		if len(change.Partitions) > 0 {
			known.partitions = copyOf(known.partitions)
		}
		for _, p := range change.Partitions {
			before, seen := known.partitions[p.Partition]
			if !seen || before.Equal(p.Before) {
				before = p.Before
			}
			// A broker whose metadata is behind answers with an older epoch.
			if p.After.Epoch >= 0 && p.After.Epoch < before.Epoch {
				known.partitions[p.Partition] = before
				continue
			}
			known.partitions[p.Partition] = p.After
			tp := event.TopicPartition{Topic: change.Topic, Partition: p.Partition}
			shift := Shift{At: at, Since: change.Since, TopicPartition: tp, Before: before, After: p.After}
			if shift.LeaderMoved() || len(shift.Dropped())+len(shift.Rejoined()) > 0 {
				c.Shifts = append(c.Shifts, shift)
			}
		}
		c.leaders[change.Topic] = &known
	}
	if over := len(c.Shifts) - keptShifts; over > 0 {
		c.Shifts = slices.Clone(c.Shifts[over:])
		c.ForgottenShifts += over
	}
	dropOldest(c.leaders, mostTopicsWithLeaders, at, func(t *topicLeaders) event.Time { return t.at })
}
