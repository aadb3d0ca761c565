package wire

import (
	"reflect"
	"slices"

	"batchscope/kafka/traffic/event"
)

// Part is a partition as a request and its reply name it: by its topic's name or, in newer versions, its topic's id.
//
// The functions here serve the requests and replies that have a list of Topics, each with a list of Partitions,
// such as Produce, Fetch and OffsetCommit. kmsg has no interface for those, so they use reflection.
type Part struct {
	Topic     string
	TopicID   [16]byte
	Partition int32
}

// Locate names a part's topic, as far as Metadata replies have told its id. A reply filter may also call it.
func (c *Call) Locate(part Part) event.TopicPartition {
	return event.TopicPartition{Topic: c.decoder.topicName(part.Topic, part.TopicID), Partition: part.Partition}
}

// Describe makes an event of the request, with no connection and no peer.
func (c *Call) Describe() *event.Request {
	described, _ := c.decoder.ReadRequest(c.Header, 0, "", len(c.head)+len(c.Body))
	return described
}

// Parts lists the partitions that the request names.
func (c *Call) Parts() []Part {
	request := c.Request()
	if request == nil {
		return nil
	}
	var parts []Part
	for _, topic := range topicsIn(request).Seq2() {
		for _, partition := range topic.FieldByName("Partitions").Seq2() {
			parts = append(parts, partOf(topic, partition))
		}
	}
	return parts
}

// WithholdParts takes some of the request's partitions out of it. The others go on to the broker.
func (c *Call) WithholdParts(parts []Part) {
	removeParts(topicsIn(c.Request()), parts)
	c.Rewrite()
}

// FailParts answers some partitions with an error code, in place of whatever the broker has said of them.
func (r *Reply) FailParts(parts []Part, code int16) {
	topics := topicsIn(r.Body)
	removeParts(topics, parts)
	for _, part := range parts {
		partition := appendDefault(topicFor(topics, part).FieldByName("Partitions"))
		failure{code: code}.fill(partition, reflect.ValueOf(part.Partition), 0)
	}
	r.Changed = true
	r.Redescribe()
}

// message is a request or a reply.
type message interface{ Key() int16 }

func topicsIn(m message) reflect.Value { return reflect.ValueOf(m).Elem().FieldByName("Topics") }

// topicOf returns a Part that has only the topic's name and id.
func topicOf(topic reflect.Value) Part {
	part := Part{Topic: topic.FieldByName("Topic").String()}
	if id := topic.FieldByName("TopicID"); id.IsValid() {
		reflect.ValueOf(&part.TopicID).Elem().Set(id)
	}
	return part
}

func partOf(topic, partition reflect.Value) Part {
	part := topicOf(topic)
	part.Partition = int32(partition.FieldByName("Partition").Int())
	return part
}

// removeParts also removes the topics that are left with no partition.
func removeParts(topics reflect.Value, parts []Part) {
	deleteItems(topics, func(topic reflect.Value) bool {
		partitions := topic.FieldByName("Partitions")
		deleteItems(partitions, func(p reflect.Value) bool { return slices.Contains(parts, partOf(topic, p)) })
		return partitions.Len() == 0
	})
}

func deleteItems(list reflect.Value, unwanted func(item reflect.Value) bool) {
	kept := 0
	for _, item := range list.Seq2() {
		if !unwanted(item) {
			list.Index(kept).Set(item)
			kept++
		}
	}
	list.SetLen(kept)
}

// topicFor finds a part's topic in a list, or adds it.
func topicFor(topics reflect.Value, part Part) reflect.Value {
	for _, topic := range topics.Seq2() {
		if topicOf(topic) == (Part{Topic: part.Topic, TopicID: part.TopicID}) {
			return topic
		}
	}
	topic := appendDefault(topics)
	failure{}.fill(topic, reflect.ValueOf(part), 0)
	return topic
}

// appendDefault adds an item that has the protocol's default values to a list, and returns the item.
func appendDefault(list reflect.Value) reflect.Value {
	item := reflect.New(list.Type().Elem())
	item.Interface().(interface{ Default() }).Default()
	list.Set(reflect.Append(list, item.Elem()))
	return list.Index(list.Len() - 1)
}
