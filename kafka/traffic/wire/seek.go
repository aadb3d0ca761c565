package wire

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
)

// This file reads the requests by which a consumer finds where to start.

func seekOfCommits(request *kmsg.OffsetFetchRequest) *event.Seek {
	switch {
	case len(request.Groups) == 1 && len(request.Groups[0].Topics) > 0:
		return &event.Seek{Group: event.Text(request.Groups[0].Group)}
	case len(request.Topics) > 0:
		return &event.Seek{Group: event.Text(request.Group)}
	}
	return nil
}

func seekOfEnds(request *kmsg.ListOffsetsRequest) *event.Seek {
	const latest = -1
	seek := &event.Seek{}
	for _, topic := range request.Topics {
		name := event.Text(topic.Topic)
		for _, p := range topic.Partitions {
			if p.Timestamp == latest && len(seek.Latest) < event.MostListedOffsets {
				seek.Latest = append(seek.Latest, event.TopicPartition{Topic: name, Partition: p.Partition})
			}
		}
	}
	if len(seek.Latest) == 0 {
		return nil
	}
	return seek
}

func addOffset(into *event.Reply, offset event.Offset, code int16) {
	if code == 0 && len(into.Offsets) < event.MostListedOffsets {
		into.Offsets = append(into.Offsets, offset)
	}
}

func (d *Decoder) readCommits(into *event.Reply, reply *kmsg.OffsetFetchResponse) {
	for _, topic := range reply.Topics {
		name := event.Text(topic.Topic)
		for _, p := range topic.Partitions {
			addOffset(into, offsetIn(name, p.Partition, p.Offset), p.ErrorCode)
		}
	}
	if len(reply.Groups) != 1 {
		return
	}
	for _, topic := range reply.Groups[0].Topics {
		name := d.topicName(topic.Topic, topic.TopicID)
		for _, p := range topic.Partitions {
			addOffset(into, offsetIn(name, p.Partition, p.Offset), p.ErrorCode)
		}
	}
}

func readListed(into *event.Reply, reply *kmsg.ListOffsetsResponse) {
	for _, topic := range reply.Topics {
		name := event.Text(topic.Topic)
		for _, p := range topic.Partitions {
			addOffset(into, offsetIn(name, p.Partition, p.Offset), p.ErrorCode)
		}
	}
}
