package wire

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/traffic/event"
)

// A reply about thousands of partitions keeps at most this many failures with one code.
const mostFailuresPerCode = 32

// readErrors finds the error codes in a reply, at any depth. Replies with records have readers of their own.
func (d *Decoder) readErrors(into *event.Reply, reply kmsg.Response) {
	whole := reflect.ValueOf(reply).Elem()
	// kmsg has no interface for this field, which most replies have.
	if code := whole.FieldByName("ErrorCode"); code.IsValid() {
		into.Error = errorName(int16(code.Int()))
	}
	switch reply := reply.(type) {
	case *kmsg.ProduceResponse, *kmsg.FetchResponse, *kmsg.ShareFetchResponse:
	case *kmsg.MetadataResponse:
		// Metadata describes unknown topics and partitions without a leader. Those are states, and not failures.
		for _, topic := range reply.Topics {
			if !slices.Contains(topicStates, topic.ErrorCode) {
				name := d.topicName(optional(topic.Topic), topic.TopicID)
				addFailure(into, kafka.TopicPartition{Topic: name, Partition: -1}, topic.ErrorCode)
			}
		}
	default:
		d.readErrorsBelow(into, whole, kafka.TopicPartition{Partition: -1})
	}
}

var topicStates = []int16{0, kerr.UnknownTopicOrPartition.Code, kerr.LeaderNotAvailable.Code}

// readErrorsBelow goes through the lists in one part of a reply. about is the topic and partition of that part.
func (d *Decoder) readErrorsBelow(into *event.Reply, part reflect.Value, about kafka.TopicPartition) {
	for i := range part.NumField() {
		list := part.Field(i)
		if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
			continue
		}
		for j := range list.Len() {
			item := list.Index(j)
			itemAbout := d.subjectOf(item, about)
			if code := item.FieldByName("ErrorCode"); code.IsValid() {
				addFailure(into, itemAbout, int16(code.Int()))
			}
			d.readErrorsBelow(into, item, itemAbout)
		}
	}
}

// subjectOf adds what a part of a reply says of its topic and partition to what the enclosing parts have said.
func (d *Decoder) subjectOf(part reflect.Value, about kafka.TopicPartition) kafka.TopicPartition {
	name := reflect.Indirect(part.FieldByName("Topic"))
	if kind := part.FieldByName("ResourceType"); kind.IsValid() && kind.Interface() == kmsg.ConfigResourceTypeTopic {
		name = part.FieldByName("ResourceName")
	}
	if name.Kind() == reflect.String && name.String() != "" {
		about.Topic = event.Text(name.String())
	} else if id := part.FieldByName("TopicID"); id.IsValid() && !id.IsZero() {
		about.Topic = d.topicName("", id.Interface().([16]byte))
	}
	if partition := part.FieldByName("Partition"); partition.Kind() == reflect.Int32 {
		about.Partition = int32(partition.Int())
	}
	return about
}

// addFailure does nothing for the code 0.
func addFailure(into *event.Reply, about kafka.TopicPartition, code int16) {
	if code == 0 {
		return
	}
	name, alike := errorName(code), 0
	for _, earlier := range into.Failures {
		if earlier.Error == name {
			alike++
		}
	}
	if alike < mostFailuresPerCode {
		into.Failures = append(into.Failures, event.Failure{TopicPartition: about, Error: name})
	}
	into.Error = cmp.Or(into.Error, name)
}
