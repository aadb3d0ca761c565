package members

import (
	"slices"
	"time"

	"batchscope/kafka/config/settings"
)

// Snapshot is a Group at one moment.
type Snapshot struct {
	At           time.Time
	Group, Topic string
	// IsService means that the members have a Service.
	IsService bool
	// RetryTopic is the second topic of a Service, or "". Places and Counts leave it out.
	RetryTopic string
	Settings   settings.Settings
	// Members holds those that have ended too.
	Members []Member
	Places  map[int32]Place
	Counts
	// These are a share group's. Deliveries are the latest that were answered for, oldest first.
	Answers
	Deliveries []Delivery
	// Disturbed is when the latest rebalance began, as far as our members can tell.
	Disturbed time.Time
}

// Snapshot describes the Group.
func (t *Group) Snapshot() Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Snapshot{
		At: time.Now(), Group: t.group, Topic: t.topic, Settings: t.settings,
		IsService: t.options.Service != nil, RetryTopic: t.options.Service.retryTopic(),
		Places: map[int32]Place{}, Counts: t.tracking.total(), Disturbed: t.tracking.disturbed,
		Answers: t.tracking.answers, Deliveries: slices.Clone(t.tracking.deliveries),
	}
	for _, m := range t.members {
		s.Members = append(s.Members, m.Member)
	}
	for partition, a := range t.tracking.accounts {
		s.Places[partition] = a.Place
	}
	return s
}

// Reads reports whether the members subscribe to a topic.
func (s Snapshot) Reads(topic string) bool {
	return topic == s.Topic || topic != "" && topic == s.RetryTopic
}

// Running counts the members that have not ended.
func (s Snapshot) Running() (count int) {
	for _, m := range s.Members {
		if m.Ended.IsZero() {
			count++
		}
	}
	return count
}

// Owned lists a member's partitions, in order.
func (s Snapshot) Owned(member string) (partitions []int32) {
	for partition, place := range s.Places {
		if place.Owner == member {
			partitions = append(partitions, partition)
		}
	}
	slices.Sort(partitions)
	return partitions
}

// StoodStill is how long a partition had none of our members in the latest rebalance, or has had none. It is 0 if it was kept.
func (s Snapshot) StoodStill(partition int32) time.Duration {
	switch place := s.Places[partition]; {
	case place.Released.IsZero():
		return 0
	case place.Owner == "":
		return s.At.Sub(place.Released)
	case place.Taken.Before(s.Disturbed):
		return 0
	default:
		return max(place.Taken.Sub(place.Released), time.Nanosecond)
	}
}
