package wire

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
)

// ReadRequest describes a request. For a Produce it also returns the batches, which point into the frame.
func (d *Decoder) ReadRequest(h Header, connection int64, address string, size int) (*event.Request, []batch.Batch) {
	described := &event.Request{
		RequestID: event.RequestID{Connection: connection, Correlation: h.Correlation},
		Peer:      d.Peer(address), API: h.Name(), Version: h.Version, Bytes: size,
	}
	request := h.Request()
	if request == nil {
		described.Undecoded = !h.IsLogin()
		return described, nil
	}
	switch request := request.(type) {
	case *kmsg.ProduceRequest:
		return described, d.readProduce(described, request)
	case *kmsg.FetchRequest:
		d.readFetch(described, request)
	case *kmsg.MetadataRequest:
		described.Lookup = readLookup(request)
	case *kmsg.OffsetFetchRequest:
		described.Seek = seekOfCommits(request)
	case *kmsg.ListOffsetsRequest:
		described.Seek = seekOfEnds(request)
	case *kmsg.EndTxnRequest:
		described.Commit, described.Transaction = request.Commit, &event.Transaction{ID: event.Text(request.TransactionalID)}
	case *kmsg.GetTelemetrySubscriptionsRequest:
		described.Begins = request.ClientInstanceID == [16]byte{}
	case *kmsg.InitProducerIDRequest:
		described.Begins = request.ProducerID < 0
		if request.TransactionalID != nil {
			described.Transaction = &event.Transaction{ID: optional(request.TransactionalID), Timeout: millis(request.TransactionTimeoutMillis)}
		}
	case *kmsg.ApiVersionsRequest:
		described.Software = event.Text(strings.TrimSpace(request.ClientSoftwareName + " " + request.ClientSoftwareVersion))
	default:
		d.readMemberRequest(described, request)
	}
	return described, nil
}

func (d *Decoder) readProduce(into *event.Request, request *kmsg.ProduceRequest) (batches []batch.Batch) {
	into.Produce = &event.Produce{Acks: "all", TransactionalID: optional(request.TransactionID)}
	if request.Acks >= 0 {
		into.Produce.Acks = strconv.Itoa(int(request.Acks))
	}
	for _, topic := range request.Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		for _, p := range topic.Partitions {
			b, _, err := batch.Next(p.Records)
			// The message formats from before Kafka 0.11 are not read.
			into.Undecoded = into.Undecoded || err != nil || b.Flaw != nil
			if err == nil {
				batches = append(batches, b)
				into.Produce.Batches = append(into.Produce.Batches, d.describe(kafka.TopicPartition{Topic: name, Partition: p.Partition}, &b))
			}
		}
	}
	return batches
}

func (d *Decoder) describe(tp kafka.TopicPartition, b *batch.Batch) event.Batch {
	described := event.Batch{
		TopicPartition: tp, Records: max(0, int(b.Count)), Bytes: len(b.Bytes), Codec: b.Codec(),
		ProducerID: b.ProducerID, Epoch: b.ProducerEpoch, Sequence: b.BaseSequence, Transactional: b.Transactional(),
		MaxTimestamp: b.MaxTimestamp, Partitions: d.partitionCount(tp.Topic),
	}
	if !d.Unhashed {
		described.Hash = b.Hash()
	}
	if b.Codec() == batch.None {
		described.RawBytes = len(b.Bytes)
	}
	if (b.Count > event.MostKeys || d.Keyless) && !d.Content {
		return described
	}
	budget := event.MostKeysBytes
	if d.Content {
		budget = batch.MaxRawBytes
	}
	raw, err := b.RawWithin(budget)
	if err != nil {
		return described
	}
	described.RawBytes, described.Keys = batch.HeaderSize+len(raw), b.KeyHashes(raw)
	if d.Content {
		// The broker refuses a batch that ends in the middle of a record, and its reply says so.
		_ = b.Each(raw, func(r *batch.Record) { described.Content = append(described.Content, contentOf(r)) })
	}
	return described
}

func contentOf(r *batch.Record) event.Record {
	content := event.Record{Key: bytes.Clone(r.Key), Value: bytes.Clone(r.Value)}
	for _, h := range r.Headers {
		content.Headers = append(content.Headers, event.Header{Key: event.Text(strings.Clone(h.Key)), Value: bytes.Clone(h.Value)})
	}
	return content
}

func (d *Decoder) readFetch(into *event.Request, request *kmsg.FetchRequest) {
	into.Fetch = &event.Fetch{
		MaxWait: millis(request.MaxWaitMillis), MinBytes: request.MinBytes, MaxBytes: request.MaxBytes, ReadCommitted: request.IsolationLevel == 1,
	}
	for _, topic := range request.Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		for _, p := range topic.Partitions {
			into.Offsets = append(into.Offsets, offsetIn(name, p.Partition, p.FetchOffset))
		}
	}
}

func offsetIn(topic string, partition int32, offset int64) event.Offset {
	return event.Offset{TopicPartition: kafka.TopicPartition{Topic: topic, Partition: partition}, Offset: offset}
}

func member(group, id string, generation int32) *event.Member {
	return &event.Member{Group: event.Text(group), ID: event.Text(id), Generation: generation}
}

// beating is a member of the newer protocols, where the epoch in a heartbeat joins and leaves.
func beating(group, id string, epoch int32) *event.Member {
	m := member(group, id, epoch)
	m.Joins, m.Leaves = epoch == 0, epoch < 0
	return m
}

// readSubscription takes the topics of a consumer that joins, and the partitions that it keeps meanwhile.
// Each of its assignors lists the same ones.
func readSubscription(into *event.Member, request *kmsg.JoinGroupRequest) {
	if request.ProtocolType != "consumer" || len(request.Protocols) == 0 {
		return
	}
	var subscription kmsg.ConsumerMemberMetadata
	err := subscription.ReadFrom(request.Protocols[0].Metadata)
	// kafka-go ends its subscription early, but after the topics.
	if !slices.Contains(subscription.Topics, "") {
		into.Subscribed = subscribedTopics(subscription.Topics)
	}
	if err != nil {
		return
	}
	into.Owns = subscription.Version > 0
	for _, topic := range subscription.OwnedPartitions {
		addOwned(into, event.Text(topic.Topic), topic.Partitions)
	}
}

func addOwned(into *event.Member, topic string, partitions []int32) {
	for _, p := range partitions {
		into.Owned = append(into.Owned, kafka.TopicPartition{Topic: topic, Partition: p})
	}
}

func (d *Decoder) readMemberRequest(into *event.Request, request kmsg.Request) {
	switch request := request.(type) {
	case *kmsg.JoinGroupRequest:
		m := member(request.Group, request.MemberID, 0)
		m.SessionTimeout, m.RebalanceTimeout, m.Reason = millis(request.SessionTimeoutMillis), millis(request.RebalanceTimeoutMillis), optional(request.Reason)
		for _, protocol := range request.Protocols {
			m.Assignors = append(m.Assignors, event.Text(protocol.Name))
		}
		readSubscription(m, request)
		m.Joins, into.Member = true, m
		into.Begins = request.MemberID == ""
	case *kmsg.SyncGroupRequest:
		into.Member = member(request.Group, request.MemberID, request.Generation)
	case *kmsg.HeartbeatRequest:
		into.Member = member(request.Group, request.MemberID, request.Generation)
	case *kmsg.LeaveGroupRequest:
		into.Member = member(request.Group, request.MemberID, 0)
		into.Member.Leaves = true
		if len(request.Members) > 0 {
			into.Member.ID, into.Member.Reason = event.Text(request.Members[0].MemberID), optional(request.Members[0].Reason)
		}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		into.Member = beating(request.Group, request.MemberID, request.MemberEpoch)
		into.Begins = into.Member.Joins
		into.Member.RebalanceTimeout = millis(max(0, request.RebalanceTimeoutMillis))
		into.Member.Owns = request.Topics != nil
		into.Member.Subscribed = subscribedTopics(request.SubscribedTopicNames)
		for _, topic := range request.Topics {
			addOwned(into.Member, d.topicName("", topic.TopicID), topic.Partitions)
		}
		if request.ServerAssignor != nil {
			into.Member.Assignors = []string{optional(request.ServerAssignor)}
		}
	case *kmsg.ShareGroupHeartbeatRequest:
		into.Member = beating(request.GroupID, request.MemberID, request.MemberEpoch)
	case *kmsg.StreamsGroupHeartbeatRequest:
		into.Member = beating(request.Group, request.MemberID, request.MemberEpoch)
	case *kmsg.OffsetCommitRequest:
		into.Member = member(request.Group, request.MemberID, request.Generation)
		for _, topic := range request.Topics {
			for _, p := range topic.Partitions {
				into.Offsets = append(into.Offsets, offsetIn(d.topicName(topic.Topic, topic.TopicID), p.Partition, p.Offset))
			}
		}
	case *kmsg.TxnOffsetCommitRequest:
		into.Transaction = &event.Transaction{ID: event.Text(request.TransactionalID)}
		into.Member = member(request.Group, request.MemberID, request.Generation)
		for _, topic := range request.Topics {
			for _, p := range topic.Partitions {
				into.Offsets = append(into.Offsets, offsetIn(d.topicName(topic.Topic, topic.TopicID), p.Partition, p.Offset))
			}
		}
	}
}
