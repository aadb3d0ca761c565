package ledger

import (
	"cmp"
	"maps"
	"slices"

	"batchscope/kafka/traffic/event"
)

// absorb adds a later instance of a client to an earlier one. Both have ended. The lists of batches and requests stay
// those of the earlier one, and what a client states or reports of itself is taken from the later one.
func (c *client) absorb(later *client) {
	c.Instance.Count += later.Instance.Count
	c.Instance.Sharing = max(c.Instance.Sharing, later.Instance.Sharing)
	c.LastSeen = max(c.LastSeen, later.LastSeen)
	c.Software = cmp.Or(later.Software, c.Software)
	c.Group = cmp.Or(later.Group, c.Group)
	if later.Usage.Sent.Requests > 0 {
		c.Settings = later.Settings
	}
	for _, topic := range later.Reads {
		c.Reads = withName(c.Reads, topic)
	}
	maps.Copy(c.Positions, later.Positions)
	c.flows.absorb(later.flows)
	c.account.absorb(&later.account)
	c.Usage.absorb(&later.Usage)
	if d := later.attendance.departure(later.LastSeen); d != nil && d.Overdue {
		c.attendance = later.attendance
	}
}

func (u *Usage) absorb(later *Usage) {
	u.Sent.absorb(later.Sent)
	u.Connections.absorb(later.Connections)
	u.Membership.absorb(later.Membership)
	u.Injected.absorb(later.Injected)
	u.Consumption.absorb(&later.Consumption)
	u.Fetched.Records += later.Fetched.Records
	u.Fetched.Replies += later.Fetched.Replies
	u.Fetched.Last = cmp.Or(later.Fetched.Last, u.Fetched.Last)
	u.Fetched.Shared = u.Fetched.Shared || later.Fetched.Shared
	u.Pace.absorb(&later.Pace)
	u.LoneWaits.absorb(later.LoneWaits)
	u.Opening.Worked = u.Opening.Worked || later.Opening.Worked
	u.Subscriptions.Shared = u.Subscriptions.Shared || later.Subscriptions.Shared
	u.Subscriptions.Neglect = cmp.Or(later.Subscriptions.Neglect, u.Subscriptions.Neglect)
	if len(later.Unanswered) > 0 {
		u.Unanswered = later.Unanswered
	}
	u.Metadata.Requests += later.Metadata.Requests
	if later.Metadata.Unprompted > u.Metadata.Unprompted {
		u.Metadata.Unprompted, u.Metadata.First, u.Metadata.Last = later.Metadata.Unprompted, later.Metadata.First, later.Metadata.Last
	}
	u.Metadata.Unknown = merged(u.Metadata.Unknown, later.Metadata.Unknown)
	u.Ended = merged(u.Ended, later.Ended)
	maps.DeleteFunc(u.Transactions, func(id string, t Transaction) bool { return later.Ended[id] > t.First.Sent })
	u.Transactions = merged(u.Transactions, later.Transactions)
	u.Throttles.Count += later.Throttles.Count
	u.Throttles.Total += later.Throttles.Total
	u.Throttles.Longest = max(u.Throttles.Longest, later.Throttles.Longest)
	u.BufferWait = cmp.Or(u.BufferWait, later.BufferWait)
	u.Undecoded += later.Undecoded
	u.Faulted = u.Faulted || later.Faulted
	for name, use := range later.Topics {
		if topic := u.topic(name); topic != nil {
			topic.absorb(use)
		}
	}
	for _, count := range later.Errors {
		at := slices.IndexFunc(u.Errors, func(e ErrorCount) bool { return e.API == count.API && e.Error == count.Error })
		if at < 0 {
			u.Errors = append(u.Errors, count)
			continue
		}
		u.Errors[at].Count += count.Count
		u.Errors[at].Injected += count.Injected
	}
}

// merged adds entries to a map for as long as it has room.
func merged[V int64 | Transaction | event.Time](into, from map[string]V) map[string]V {
	for key, value := range from {
		if into == nil {
			into = map[string]V{}
		}
		if len(into)+len(from) <= mostKept {
			into[key] = value
		}
	}
	return into
}

func (s *Sent) absorb(later Sent) {
	s.Records += later.Records
	s.Requests += later.Requests
	s.Batches += later.Batches
	s.Bytes += later.Bytes
	s.Retries += later.Retries
	s.NotIdempotent += later.NotIdempotent
	s.Acks0 += later.Acks0
	s.Acks1 += later.Acks1
	s.Compressed += later.Compressed
	s.TriedBatches += later.TriedBatches
	s.TriedBytes += later.TriedBytes
	s.PackedBytes += later.PackedBytes
	s.TriedCodec = cmp.Or(later.TriedCodec, s.TriedCodec)
}

func (c *Connections) absorb(later Connections) {
	c.Opened += later.Opened
	c.Brief += later.Brief
	c.Renewed += later.Renewed
	c.ProducerIDs += later.ProducerIDs
	c.Left = max(c.Left, later.Left)
	if c.Unconfirmed == 0 {
		c.FirstUnconfirmed = later.FirstUnconfirmed
	}
	c.Unconfirmed += later.Unconfirmed
}

func (m *Membership) absorb(later Membership) {
	if later.Joined != nil {
		m.Joined, m.JoinedBy, m.Assignor = later.Joined, later.JoinedBy, later.Assignor
	}
	for _, group := range later.Groups {
		m.Groups = withName(m.Groups, group)
	}
	m.Commits += later.Commits
	m.Single += later.Single
	// A rebalance loop happens within one instance.
	if later.Rejoins > m.Rejoins {
		m.Rejoins, m.Latest = later.Rejoins, later.Latest
	}
}

func (p *Pace) absorb(later *Pace) {
	held, heldFor := later.Held()
	p.held += held
	p.heldFor += heldFor
	p.Steps += later.Steps
	p.InTurn += later.InTurn
	p.Prompt += later.Prompt
	p.Lingered += later.Lingered
}

func (t *TopicUsage) absorb(later *TopicUsage) {
	t.Partitions = max(t.Partitions, later.Partitions)
	t.Batches += later.Batches
	t.Bytes += later.Bytes
	t.MeasuredRecords += later.MeasuredRecords
	t.Keyed += later.Keyed
	t.Keys += later.Keys
	for partition, records := range later.Records {
		t.Records[partition] += records
	}
	for hash, keys := range later.Agree {
		t.Agree[hash] += keys
	}
	if len(later.placements) > len(t.placements) {
		t.placements, t.knewCount = later.placements, later.knewCount
	}
}
