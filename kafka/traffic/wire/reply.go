package wire

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// Awaited is what must be remembered of a request to read its reply.
type Awaited struct {
	id      event.RequestID
	api     kmsg.Key
	version int16
	// readable is false for a login, and for a version that is newer than we know.
	readable, login bool
	// ofGroup is set in a FindCoordinator for a group.
	ofGroup bool
}

// Await remembers a request on a connection.
func Await(h Header, connection int64) Awaited {
	a := Awaited{id: event.RequestID{Connection: connection, Correlation: h.Correlation}, api: h.API, version: h.Version, readable: h.Readable(), login: h.IsLogin()}
	if h.API == kmsg.FindCoordinator {
		find, ok := h.Request().(*kmsg.FindCoordinatorRequest)
		a.ofGroup = ok && find.CoordinatorType == 0
	}
	return a
}

// ID is the request's.
func (a Awaited) ID() event.RequestID { return a.id }

// CorrelationOf is the correlation id of a reply.
func CorrelationOf(frame []byte) int32 {
	r := kbin.Reader{Src: frame[SizeField:]}
	return r.Int32()
}

// Decode gives nil for a reply that cannot or must not be read. head is the frame up to its body. Both point into the frame.
func (a Awaited) Decode(frame []byte) (reply kmsg.Response, head []byte) {
	if CorrelationOf(frame) != a.id.Correlation || !a.readable {
		return nil, nil
	}
	reply = a.api.Response()
	reply.SetVersion(a.version)
	head, err := DecodeReply(frame, reply)
	if err != nil {
		return nil, nil
	}
	return reply, head
}

func (d *Decoder) readReply(a Awaited, frame []byte) *event.Reply {
	reply, _ := a.Decode(frame)
	return d.Describe(a, reply, len(frame))
}

// Describe makes an event of what Decode gave. It keeps no bytes of the frame.
func (d *Decoder) Describe(a Awaited, reply kmsg.Response, size int) *event.Reply {
	described := &event.Reply{RequestID: a.id, Bytes: size}
	// An error in ApiVersions is how versions are agreed on, and its body then has another form.
	if a.login || a.api == kmsg.ApiVersions {
		return described
	}
	if reply == nil {
		described.Undecoded = true
		return described
	}
	if throttled, ok := reply.(kmsg.ThrottleResponse); ok {
		pause, _ := throttled.Throttle()
		described.Throttle = millis(max(0, pause))
	}
	d.readErrors(described, reply)
	switch reply := reply.(type) {
	case *kmsg.ProduceResponse:
		d.readAcks(described, reply)
	case *kmsg.FetchResponse:
		d.readFetched(described, reply)
	case *kmsg.ShareFetchResponse:
		d.readAcquired(described, reply)
	case *kmsg.OffsetFetchResponse:
		d.readCommits(described, reply)
	case *kmsg.ListOffsetsResponse:
		readListed(described, reply)
	case *kmsg.MetadataResponse:
		metadata := kafka.ReadMetadata(reply)
		d.learn(metadata)
		described.Metadata = summarize(metadata)
	case *kmsg.InitProducerIDResponse:
		if described.Error == "" {
			described.Producer = &event.ProducerID{ID: reply.ProducerID, Epoch: reply.ProducerEpoch}
		}
	case *kmsg.FindCoordinatorResponse:
		node := reply.NodeID
		if len(reply.Coordinators) > 0 {
			node = reply.Coordinators[0].NodeID
		}
		if described.Error == "" {
			described.Coordinator = &event.Coordinator{Broker: node, OfGroup: a.ofGroup}
		}
	case *kmsg.CreateTopicsResponse:
		for _, topic := range reply.Topics {
			if topic.ErrorCode == 0 {
				described.Created = append(described.Created, event.Text(topic.Topic))
			}
		}
	case *kmsg.DeleteTopicsResponse:
		for _, topic := range reply.Topics {
			if topic.ErrorCode == 0 {
				described.Deleted = append(described.Deleted, d.topicName(optional(topic.Topic), topic.TopicID))
			}
		}
	default:
		d.readMemberReply(described, reply)
	}
	return described
}

func (d *Decoder) readAcks(into *event.Reply, reply *kmsg.ProduceResponse) {
	for _, topic := range reply.Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		for _, p := range topic.Partitions {
			addPartition(into, event.PartitionReply{TopicPartition: kafka.TopicPartition{Topic: name, Partition: p.Partition}, Offset: p.BaseOffset}, p.ErrorCode)
			// A leader that loses its partition while it waits for the followers gives the offset along with the error.
			if p.ErrorCode == kerr.NotLeaderForPartition.Code && p.BaseOffset < 0 {
				into.Partitions[len(into.Partitions)-1].NotAppended = true
			}
		}
	}
}

func addPartition(into *event.Reply, p event.PartitionReply, code int16) {
	if code != 0 {
		p = event.PartitionReply{TopicPartition: p.TopicPartition, Error: errorName(code), Offset: -1}
	}
	into.Partitions, into.Error = append(into.Partitions, p), cmp.Or(into.Error, p.Error)
}

// readAcquired counts the records that a share group's member was given, which may be fewer than its batches hold.
func (d *Decoder) readAcquired(into *event.Reply, reply *kmsg.ShareFetchResponse) {
	for _, topic := range reply.Topics {
		name := d.topicName("", topic.TopicID)
		for _, p := range topic.Partitions {
			fetched := event.PartitionReply{TopicPartition: kafka.TopicPartition{Topic: name, Partition: p.Partition}, Offset: -1}
			for i, acquired := range p.AcquiredRecords {
				if i == 0 {
					fetched.Offset = acquired.FirstOffset
				}
				fetched.Next, fetched.Records = acquired.LastOffset+1, fetched.Records+int(acquired.LastOffset+1-acquired.FirstOffset)
			}
			if fetched.Offset >= 0 || p.ErrorCode != 0 {
				addPartition(into, fetched, p.ErrorCode)
			}
			addFailure(into, fetched.TopicPartition, p.AcknowledgeErrorCode)
		}
	}
}

func summarize(metadata kafka.Metadata) *event.Metadata {
	const mostTopics = 32
	kept := metadata.Topics
	if len(kept) > mostTopics {
		// The topics that are unknown are the ones that a finding needs.
		unknown := slices.DeleteFunc(slices.Clone(kept), func(t kafka.Topic) bool { return !kafka.IsUnknownTopic(t.Err) })
		known := slices.DeleteFunc(slices.Clone(kept), func(t kafka.Topic) bool { return kafka.IsUnknownTopic(t.Err) })
		kept = slices.Concat(unknown, known)[:mostTopics]
	}
	summary := &event.Metadata{Brokers: len(metadata.Brokers), MoreTopics: len(metadata.Topics) - len(kept)}
	for _, topic := range kept {
		leaders := event.Leaders{Topic: event.Text(topic.Name), TopicID: topic.IDText(), Unknown: kafka.IsUnknownTopic(topic.Err)}
		for _, p := range topic.Partitions {
			leaders.Leaders = append(leaders.Leaders, p.Leader)
			if p.Epoch >= 0 {
				leaders.Epochs = append(leaders.Epochs, p.Epoch)
			}
		}
		summary.Topics = append(summary.Topics, leaders)
	}
	return summary
}

func (d *Decoder) readMemberReply(into *event.Reply, reply kmsg.Response) {
	if into.Error != "" {
		return
	}
	assign := func(topic string, partitions []int32) {
		for _, p := range partitions {
			into.Member.Assigned = append(into.Member.Assigned, kafka.TopicPartition{Topic: topic, Partition: p})
		}
	}
	switch reply := reply.(type) {
	case *kmsg.JoinGroupResponse:
		into.Member = member("", reply.MemberID, reply.Generation)
		into.Member.Members = len(reply.Members)
		if reply.Protocol != nil {
			into.Member.Assignors = []string{optional(reply.Protocol)}
		}
	case *kmsg.SyncGroupResponse:
		// Groups of other kinds, such as Connect's, have assignments in forms of their own.
		var assignment kmsg.ConsumerMemberAssignment
		if cmp.Or(optional(reply.ProtocolType), "consumer") != "consumer" || len(reply.MemberAssignment) > 0 && assignment.ReadFrom(reply.MemberAssignment) != nil {
			return
		}
		into.Member = &event.Member{Assigns: true}
		for _, topic := range assignment.Topics {
			assign(event.Text(topic.Topic), topic.Partitions)
		}
	case *kmsg.ConsumerGroupHeartbeatResponse:
		into.Member = member("", optional(reply.MemberID), reply.MemberEpoch)
		if reply.Assignment != nil {
			into.Member.Assigns = true
			for _, topic := range reply.Assignment.Topics {
				assign(d.topicName("", topic.TopicID), topic.Partitions)
			}
		}
	}
}
