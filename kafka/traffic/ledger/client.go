package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Client is what one client has done.
type Client struct {
	event.Client
	Instance Instance
	Software string
	// Siblings describes those clients of its process that name no software. It may be one of them.
	Siblings []Traits
	// Departure is nil unless it has stayed connected while it was out of its group.
	Departure *Departure
	LastSeen  event.Time
	// Reports means that the client tells its settings, its accumulator and its outcomes.
	// Without that, Settings and Status hold only what its requests show.
	Reports  bool
	Settings event.Settings
	Status   event.Status
	// Producer is its producer id, or nil if it has none.
	Producer *event.ProducerID
	// Group is the one that it last acted in.
	Group      string
	Throttle   Throttle
	Metrics    Metrics
	Usage      Usage
	AckLatency AckLatency
	// Partitions has those that it has written to, or holds records for.
	Partitions map[event.TopicPartition]Partition
	// Verdict is what became of its records, and Written counts them in each partition.
	Verdict Verdict
	Written map[event.TopicPartition]Written
	// Reads lists the topics that it has fetched from, in order, and Positions says how far it has come in them.
	Reads     []string
	Positions map[event.TopicPartition]Position
	// Flows has the topics that it has sent records to or fetched records from.
	Flows map[string]Flow
	// Batches and Requests are the latest, oldest first. Their numbers show how many came before.
	Batches  []*Batch
	Requests []*Request
	// Waits are the latest changes in its accumulator, oldest first, apart from those that a batch's leaving made.
	Waits []*Wait
}

// Wait is what waited in a partition from a moment on.
type Wait struct {
	At event.Time
	event.Waiting
	// Serial and Settings are as in the Batch that these records will make.
	Serial   int64
	Settings *event.Settings
	// Labels has the number of each record within its topic. It is nil if there are more than MostLabelled.
	Labels []int64
}

// Writes reports whether the client has written to a topic, or holds records for it.
func (c *Client) Writes(topic string) bool {
	for tp := range c.Partitions {
		if tp.Topic == topic {
			return true
		}
	}
	return false
}

// Topics lists those that the client has written to, or holds records for, in order.
func (c *Client) Topics() (topics []string) {
	for tp := range c.Partitions {
		topics = append(topics, tp.Topic)
	}
	for tp := range c.Written {
		topics = append(topics, tp.Topic)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Throttle is the last time that a broker told a client to pause.
type Throttle struct {
	Broker int32
	At     event.Time
	For    time.Duration
}

// Lately reports whether the pause lasts still, or has only just ended. A client over its quota gets one after another.
func (t Throttle) Lately(now event.Time) bool {
	return t.For > 0 && now < t.At.Add(t.For+3*time.Second)
}

// Request is a request and its reply, or the opening of a connection.
type Request struct {
	*event.Request
	Number int64
	// Ended is zero, and Reply nil, while the reply is awaited.
	Sent, Ended event.Time
	Reply       *event.Reply
}

// Connect stands in Request.API for the opening of a connection.
const Connect = "connect"

// Error is why the client got no answer, or else the answer's error code. It is "" if all went well.
func (r *Request) Error() string {
	if r.Reply == nil {
		return ""
	}
	return cmp.Or(r.Reply.Lost, r.Reply.Error)
}
