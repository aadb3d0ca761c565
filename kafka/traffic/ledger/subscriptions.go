package ledger

import (
	"cmp"
	"slices"
	"time"

	"batchscope/kafka/traffic/event"
)

// Under the classic group protocol one member assigns the partitions for all. Some assignors take it for granted that
// every member subscribes to the same topics. Under KIP-848 the broker assigns them, and serves each subscription.

// Subscriptions is how a client's groups have served the topics that it subscribes to.
type Subscriptions struct {
	// Shared means that it has subscribed in a group of which it was not known to be the only member.
	Shared bool
	// Neglect is the latest one, or nil. It is replaced and never changed.
	Neglect *Neglect
}

// Neglect is a time in which a member had no partition of its own topics, because the members' subscriptions differ.
type Neglect struct {
	Group      string
	Subscribed []string
	// Foreign has the other topics of which it was given partitions.
	Foreign []string
	// Since is when it got its assignment, and Until is its last heartbeat with it.
	Since, Until event.Time
	// Ended means that the member was later given a partition of its own topics.
	Ended bool
	// Other is a member with another subscription. OtherSubscribed is nil if none was seen.
	Other           event.Client
	OtherSubscribed []string
}

// subscriber is the member that has joined on one connection. It is replaced and never changed.
type subscriber struct {
	group, id  string
	subscribed []string
	generation int32
	// members is the size of the generation, which only its leader is told.
	members int
	// assigned has the topics of its partitions. assignedAt is zero until it has an assignment.
	assigned   []string
	assignedAt event.Time
}

func (m *subscriber) isServed() bool { return slices.ContainsFunc(m.subscribed, m.reads) }

func (m *subscriber) reads(topic string) bool {
	return slices.Contains(m.subscribed, topic) && slices.Contains(m.assigned, topic)
}

// A cooperative rebalance leaves partitions unassigned for a moment.
const shortestNeglect = 5 * time.Second

// takeSubscription takes a request that was answered.
func (s *State) takeSubscription(c *client, request *Request) {
	if request.Member == nil || request.Error() != "" {
		return
	}
	asked, answer := request.Member, cmp.Or(request.Reply.Member, &event.Member{})
	use, m := &c.Usage.Subscriptions, c.connections[request.Connection].subscriber
	// Kafka Streams assigns tasks, and a member with only standby tasks has no partition.
	subscribes := len(asked.Subscribed) > 0 && !slices.Contains(asked.Assignors, "stream")
	use.Shared = use.Shared || subscribes && answer.Members != 1
	switch {
	case request.API == apiJoin && subscribes:
		c.setSubscriber(request.Connection, &subscriber{
			group: asked.Group, id: answer.ID, subscribed: asked.Subscribed,
			generation: answer.Generation, members: answer.Members,
		})
	case m == nil || m.group != asked.Group:
	case asked.Joins || asked.Leaves:
		c.setSubscriber(request.Connection, nil)
	case m.id != asked.ID || m.generation != asked.Generation:
	case answer.Assigns:
		c.takeAssignment(request, *m)
	case request.API == apiHeartbeat && m.assignedAt != 0 && !m.isServed():
		if request.Sent.Sub(m.assignedAt) >= shortestNeglect {
			use.Neglect = cmp.Or(s.neglectOf(c, m, request.Sent), use.Neglect)
		}
	}
}

func (c *client) setSubscriber(id int64, m *subscriber) {
	c.changeConnection(id, func(conn *connection) { conn.subscriber = m })
}

func (c *client) takeAssignment(request *Request, m subscriber) {
	m.assigned, m.assignedAt = nil, request.Ended
	for _, tp := range request.Reply.Member.Assigned {
		m.assigned = withName(m.assigned, tp.Topic)
	}
	c.setSubscriber(request.Connection, &m)
	use := &c.Usage.Subscriptions
	if use.Neglect != nil && use.Neglect.Group == m.group && slices.ContainsFunc(use.Neglect.Subscribed, m.reads) {
		use.Neglect = new(*use.Neglect)
		use.Neglect.Ended = true
	}
}

// neglectOf is given a member that has no partition of its own topics. It returns nil unless the subscriptions are
// the cause, for a member is also idle if its group has more members than partitions.
func (s *State) neglectOf(c *client, m *subscriber, now event.Time) *Neglect {
	neglect := &Neglect{Group: m.group, Subscribed: m.subscribed, Foreign: m.assigned, Since: m.assignedAt, Until: now}
	seen, members, isRead := map[string]bool{}, 0, false
	for _, other := range s.allClients() {
		for _, peer := range other.subscribers(m.group, m.generation) {
			seen[peer.id], members = true, max(members, peer.members)
			isRead = isRead || slices.ContainsFunc(m.subscribed, peer.reads)
			if !slices.Equal(peer.subscribed, m.subscribed) {
				neglect.Other, neglect.OtherSubscribed = other.Client.Client, peer.subscribed
			}
		}
	}
	exists := slices.ContainsFunc(m.subscribed, func(topic string) bool { return c.knownTopics[topic] })
	unread := exists && !isRead && len(seen) == members && neglect.OtherSubscribed != nil
	if len(neglect.Foreign) == 0 && !unread {
		return nil
	}
	return neglect
}

// subscribers lists the client's members that have an assignment in one generation, in the order of their ids.
func (c *client) subscribers(group string, generation int32) (found []*subscriber) {
	for _, conn := range c.connections {
		if m := conn.subscriber; m != nil && m.group == group && m.generation == generation && m.assignedAt != 0 {
			found = append(found, m)
		}
	}
	slices.SortFunc(found, func(a, b *subscriber) int { return cmp.Compare(a.id, b.id) })
	return found
}
