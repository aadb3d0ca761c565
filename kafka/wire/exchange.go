package wire

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/batch"
)

const sizeField = 4

// Exchange is a request and what became of it. The bodies of login requests are never read.
type Exchange struct {
	ID           int64
	Address      string
	API          kmsg.Key
	Version      int16
	RequestBytes int
	Sent         time.Time
	// Request is set for EndTxn.
	Request kmsg.Request
	// Batches are a Produce request's. Their Bytes last only through Observer.Sent.
	Batches []Carried
	// NoReply is set for a Produce request with acks=0.
	NoReply bool
	Fault   Fault
	// Withheld means that a fault kept the request from the broker.
	Withheld bool

	Ended      time.Time
	ReplyBytes int
	// Reply is set for the requests that a producer makes. With Err, the client never got it.
	Reply kmsg.Response
	Err   error

	correlation int32
	// refusal is the reply that an AnswerError fault has made.
	refusal []byte
}

// Carried is a batch in a Produce request.
type Carried struct {
	Topic     string
	Partition int32
	batch.Batch
	// Recalled may be set by Observer.Sent, to take the batch out of the request.
	Recalled bool
}

// readRequest reports false for bytes that are not one whole request.
func readRequest(frame []byte) (exchange *Exchange, body []byte, ok bool) {
	r := kbin.Reader{Src: frame}
	size := r.Int32()
	exchange = &Exchange{API: kmsg.Key(r.Int16()), Version: r.Int16(), correlation: r.Int32(), RequestBytes: len(frame)}
	r.UnsafeNullableString()
	request := exchange.API.Request()
	if !r.Ok() || int(size) != len(frame)-sizeField || request == nil {
		return nil, nil, false
	}
	if request.SetVersion(exchange.Version); request.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	if exchange.API == kmsg.EndTxn && request.ReadFrom(r.Src) == nil {
		exchange.Request = request
	}
	return exchange, r.Src, true
}

var producersReplies = map[kmsg.Key]bool{
	kmsg.Produce: true, kmsg.Metadata: true, kmsg.InitProducerID: true,
	kmsg.FindCoordinator: true, kmsg.AddPartitionsToTxn: true, kmsg.EndTxn: true,
}

func (e *Exchange) readReply(frame []byte) {
	e.ReplyBytes = len(frame)
	r := kbin.Reader{Src: frame[sizeField:]}
	if r.Int32() != e.correlation || !producersReplies[e.API] {
		return
	}
	reply := e.API.Response()
	if reply.SetVersion(e.Version); reply.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	if reply.ReadFrom(r.Src) == nil {
		e.Reply = reply
	}
}

// withoutRecalled returns the frame less the batches that the observer has recalled.
func (e *Exchange) withoutRecalled(frame []byte, topicName func(string, [16]byte) string) []byte {
	if !slices.ContainsFunc(e.Batches, func(c Carried) bool { return c.Recalled }) {
		return frame
	}
	_, body, _ := readRequest(frame)
	request := kmsg.ProduceRequest{Version: e.Version}
	// These bytes have been read once already.
	_ = request.ReadFrom(body)
	for i, topic := range request.Topics {
		name := topicName(topic.Topic, topic.TopicID)
		request.Topics[i].Partitions = slices.DeleteFunc(topic.Partitions, func(p kmsg.ProduceRequestTopicPartition) bool {
			return slices.ContainsFunc(e.Batches, func(c Carried) bool { return c.Recalled && c.Topic == name && c.Partition == p.Partition })
		})
	}
	request.Topics = slices.DeleteFunc(request.Topics, func(t kmsg.ProduceRequestTopic) bool { return len(t.Partitions) == 0 })
	return sized(request.AppendTo(slices.Clone(frame[:len(frame)-len(body)])))
}

// sized fills in a frame's size field.
func sized(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeField))
	return frame
}

// refuse makes the reply of a broker that answers every partition with code.
func (e *Exchange) refuse(request *kmsg.ProduceRequest, code int16) {
	reply := request.ResponseKind().(*kmsg.ProduceResponse)
	for _, t := range request.Topics {
		topic := kmsg.ProduceResponseTopic{Topic: t.Topic, TopicID: t.TopicID}
		for _, p := range t.Partitions {
			partition := kmsg.NewProduceResponseTopicPartition()
			partition.Partition, partition.ErrorCode, partition.BaseOffset = p.Partition, code, -1
			topic.Partitions = append(topic.Partitions, partition)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	frame := kbin.AppendInt32(make([]byte, sizeField), e.correlation)
	if reply.IsFlexible() {
		const noTags = 0
		frame = append(frame, noTags)
	}
	e.refusal = sized(reply.AppendTo(frame))
}
