package fault

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/wire"
)

// Past these limits, a client or the oldest group of a client is forgotten.
const mostClients, mostGroups = 4096, 64

var notAMember = event.Problem{
	What: "the client had not joined a consumer group through this proxy",
	Try:  "Use a consumer that subscribes with a group.id, and start it after the proxy",
}

// groups has what the faults on groups must know of each client. A client says it only when it joins, which may be
// long before a fault is armed.
type groups map[event.Client][]*membership

// membership is one client's part in one group.
type membership struct {
	join rival.Member
	// id and generation are the latest that the coordinator gave it.
	id         string
	generation int32
	// topics are those for which it has asked for the group's offsets.
	topics map[string]bool
	// unread has the partitions for which the client found no committed offset, until it fetches from them.
	// starts then has the offset at which it began.
	unread map[event.TopicPartition]bool
	starts map[event.TopicPartition]int64
}

// find returns nil if the client has not joined the group.
func (g groups) find(client event.Client, group string) *membership {
	for _, m := range g[client] {
		if m.join.Group() == group {
			return m
		}
	}
	return nil
}

// awaitsStart reports whether a partition of the group has no committed offset and has not been fetched yet.
func (g groups) awaitsStart(group string) bool {
	started := g.starts(group)
	for client := range g {
		if m := g.find(client, group); m != nil {
			for tp := range m.unread {
				if _, known := started[tp]; !known {
					return true
				}
			}
		}
	}
	return false
}

// starts gives the lowest offset at which a client began each partition that had no committed offset.
func (g groups) starts(group string) map[event.TopicPartition]int64 {
	lowest := map[event.TopicPartition]int64{}
	for client := range g {
		if m := g.find(client, group); m != nil {
			for tp, start := range m.starts {
				if other, known := lowest[tp]; !known || start < other {
					lowest[tp] = start
				}
			}
		}
	}
	return lowest
}

// watchGroups keeps the injector's groups up to date. It needs the injector's lock.
func (i *Injector) watchGroups(client event.Client, call *wire.Call) {
	switch call.API {
	case kmsg.Produce:
	case kmsg.Fetch:
		for _, m := range i.groups[client] {
			m.noteFetch(call)
		}
	case kmsg.OffsetFetch:
		if request, ok := call.Request().(*kmsg.OffsetFetchRequest); ok {
			locate, group := call.Locate, request.Group
			call.OnReply(func(reply *wire.Reply) {
				i.mu.Lock()
				defer i.mu.Unlock()
				i.groups.noteOffsets(client, group, reply.Body.(*kmsg.OffsetFetchResponse), locate)
			})
		}
	default:
		if member, joins := rival.MemberOf(call); joins && member.Group() != "" {
			i.groups.noteJoin(client, member)
		}
		i.watchGeneration(client, call)
	}
}

// watchGeneration follows a member's id and its generation or epoch, which a commit in its name needs.
func (i *Injector) watchGeneration(client event.Client, call *wire.Call) {
	switch call.API {
	case kmsg.SyncGroup, kmsg.Heartbeat, kmsg.ConsumerGroupHeartbeat, kmsg.StreamsGroupHeartbeat:
	default:
		return
	}
	named := call.Describe().Member
	if named == nil {
		return
	}
	m := i.groups.find(client, named.Group)
	if m == nil {
		return
	}
	if call.API == kmsg.SyncGroup || call.API == kmsg.Heartbeat {
		m.id, m.generation = named.ID, named.Generation
		return
	}
	call.OnReply(func(reply *wire.Reply) {
		id, epoch := named.ID, int32(0)
		switch body := reply.Body.(type) {
		case *kmsg.ConsumerGroupHeartbeatResponse:
			if epoch = body.MemberEpoch; body.MemberID != nil {
				id = *body.MemberID
			}
		case *kmsg.StreamsGroupHeartbeatResponse:
			epoch = body.MemberEpoch
		}
		i.mu.Lock()
		defer i.mu.Unlock()
		if epoch > 0 {
			m.id, m.generation = id, epoch
		}
	})
}

func (g groups) noteJoin(client event.Client, member rival.Member) {
	if m := g.find(client, member.Group()); m != nil {
		m.join = member
		return
	}
	for other := range g {
		if len(g) < mostClients {
			break
		}
		delete(g, other)
	}
	kept := g[client][max(0, len(g[client])+1-mostGroups):]
	g[client] = append(kept, &membership{
		join: member, topics: map[string]bool{},
		unread: map[event.TopicPartition]bool{}, starts: map[event.TopicPartition]int64{},
	})
}

// noteOffsets reads both forms of the reply. The older one is for the one group that its request names.
func (g groups) noteOffsets(
	client event.Client, group string, reply *kmsg.OffsetFetchResponse, locate func(wire.Part) event.TopicPartition,
) {
	note := func(group string, part wire.Part, offset int64, code int16) {
		m := g.find(client, group)
		if m == nil || code != 0 {
			return
		}
		tp := locate(part)
		m.topics[tp.Topic] = true
		if offset < 0 {
			m.unread[tp] = true
		}
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			note(group, wire.Part{Topic: topic.Topic, Partition: p.Partition}, p.Offset, p.ErrorCode)
		}
	}
	for _, named := range reply.Groups {
		for _, topic := range named.Topics {
			for _, p := range topic.Partitions {
				part := wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: p.Partition}
				note(named.Group, part, p.Offset, p.ErrorCode)
			}
		}
	}
}

func (m *membership) noteFetch(call *wire.Call) {
	if len(m.unread) == 0 {
		return
	}
	for _, from := range call.Describe().Offsets {
		if _, started := m.starts[from.TopicPartition]; m.unread[from.TopicPartition] && !started {
			m.starts[from.TopicPartition] = from.Offset
		}
		delete(m.unread, from.TopicPartition)
	}
}
