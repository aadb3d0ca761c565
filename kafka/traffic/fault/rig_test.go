package fault_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

// rig is an injector with no network. Its connections take frames, and tell what would become of them.
type rig struct {
	*testing.T
	fault.Injector
	decoder wire.Decoder
}

func newRig(t *testing.T, rules ...string) *rig {
	r := &rig{T: t}
	r.require(rules...)
	metadata := &kmsg.MetadataResponse{Version: 12}
	for _, name := range []string{"a", "b"} {
		metadata.Topics = append(metadata.Topics, kmsg.MetadataResponseTopic{Topic: &name, TopicID: idOf(name)})
	}
	r.decoder.Describe(wire.Await(wire.Header{API: kmsg.Metadata}, 0), metadata, 0)
	return r
}

func (r *rig) require(rules ...string) {
	r.Helper()
	for _, typed := range rules {
		rule, err := fault.Parse(typed)
		if err != nil {
			r.Fatal(err)
		}
		r.Require(rule)
	}
}

func (r *rig) equal(what string, got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %q, want %q", what, got, want)
	}
}

type connection struct {
	*rig
	chain *wire.Chain
}

func (r *rig) connect(clientID string) connection {
	return connection{r, wire.NewChain(&r.decoder, r.Filter(event.Client{ID: clientID}))}
}

func (c connection) pass(request kmsg.Request) *wire.Call {
	c.Helper()
	frame := kmsg.NewRequestFormatter().AppendRequest(nil, request, 1)
	h, ok := wire.ReadHeader(frame)
	if !ok {
		c.Fatal("the frame has no header")
	}
	return c.chain.Pass(h, frame)
}

// hits passes requests, and returns an x for each that met a fault and a dot for each that did not.
func (c connection) hits(requests ...kmsg.Request) string {
	marks := ""
	for _, request := range requests {
		if c.pass(request).Fault.Idle() {
			marks += "."
		} else {
			marks += "x"
		}
	}
	return marks
}

// forwarded lists the partitions that the broker gets.
func (c connection) forwarded(call *wire.Call) string {
	h, ok := wire.ReadHeader(call.Outgoing)
	if !ok {
		return "nothing"
	}
	sent := wire.NewChain(&c.decoder).Pass(h, call.Outgoing)
	var names []string
	for _, part := range sent.Parts() {
		names = append(names, nameOf(sent.Locate(part)))
	}
	return strings.Join(names, " ")
}

// answer gives a call the broker's reply, unless a filter has answered it. It returns the reply as the client reads it
// from the frame, and as the trace has it.
func (c connection) answer(call *wire.Call, fromBroker kmsg.Response) (read, traced *event.Reply) {
	frame := call.Answer
	if call.Outgoing != nil {
		fromBroker.SetVersion(call.Version)
		frame = wire.ReplyFrame(call.Header, fromBroker)
	}
	awaited := wire.Await(call.Header, 0)
	reply := c.chain.Return(call.Route, awaited, frame)
	return c.chain.Return(wire.Route{}, awaited, reply.Frame).Described, reply.Described
}

func failuresOf(reply *event.Reply) string {
	var failures []string
	for _, failure := range reply.AllFailures() {
		failures = append(failures, nameOf(failure.TopicPartition)+":"+failure.Error)
	}
	return strings.Join(failures, " ")
}

// A partition is written as in a0 or b1: its topic's letter and its number.
func nameOf(tp event.TopicPartition) string { return fmt.Sprint(tp.Topic, tp.Partition) }

func idOf(topic string) [16]byte { return [16]byte{topic[0]} }

func eachPartition(partitions string, add func(topic string, partition int32)) {
	for name := range strings.FieldsSeq(partitions) {
		add(name[:1], int32(name[1]-'0'))
	}
}

// produce makes a request in the version that names topics only by their ids.
func produce(partitions string) *kmsg.ProduceRequest {
	request := &kmsg.ProduceRequest{Version: 13, Acks: -1}
	eachPartition(partitions, func(topic string, p int32) {
		request.Topics = append(request.Topics, kmsg.ProduceRequestTopic{
			Topic: topic, TopicID: idOf(topic), Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: p}},
		})
	})
	return request
}

func unacked(request *kmsg.ProduceRequest) *kmsg.ProduceRequest {
	request.Acks = 0
	return request
}

// acks says that each partition has stored its batch at offset 7.
func acks(partitions string) *kmsg.ProduceResponse {
	reply := &kmsg.ProduceResponse{}
	eachPartition(partitions, func(topic string, p int32) {
		ack := kmsg.ProduceResponseTopicPartition{Partition: p, BaseOffset: 7}
		reply.Topics = append(reply.Topics, kmsg.ProduceResponseTopic{
			Topic: topic, TopicID: idOf(topic), Partitions: []kmsg.ProduceResponseTopicPartition{ack},
		})
	})
	return reply
}

func fetch(epoch int32, partitions, forgotten string) *kmsg.FetchRequest {
	request := &kmsg.FetchRequest{Version: 13, SessionEpoch: epoch}
	eachPartition(partitions, func(topic string, p int32) {
		request.Topics = append(request.Topics, kmsg.FetchRequestTopic{
			TopicID: idOf(topic), Partitions: []kmsg.FetchRequestTopicPartition{{Partition: p}},
		})
	})
	eachPartition(forgotten, func(topic string, p int32) {
		gone := kmsg.FetchRequestForgottenTopic{TopicID: idOf(topic), Partitions: []int32{p}}
		request.ForgottenTopics = append(request.ForgottenTopics, gone)
	})
	return request
}

// outOfRange is a Fetch reply in which the broker has an error of its own for some partitions.
func outOfRange(partitions string) *kmsg.FetchResponse {
	reply := &kmsg.FetchResponse{}
	eachPartition(partitions, func(topic string, p int32) {
		answer := kmsg.FetchResponseTopicPartition{Partition: p, ErrorCode: kerr.OffsetOutOfRange.Code}
		reply.Topics = append(reply.Topics, kmsg.FetchResponseTopic{
			TopicID: idOf(topic), Partitions: []kmsg.FetchResponseTopicPartition{answer},
		})
	})
	return reply
}

func commit(group, partitions string) *kmsg.OffsetCommitRequest {
	request := &kmsg.OffsetCommitRequest{Version: 8, Group: group}
	eachPartition(partitions, func(topic string, p int32) {
		request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{
			Topic: topic, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: p}},
		})
	})
	return request
}
