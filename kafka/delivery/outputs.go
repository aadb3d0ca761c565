package delivery

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// output is a Produce request that has the numbers of some inputs.
type output struct {
	instance *instance
	call     *wire.Call
	request  *kmsg.ProduceRequest
	batches  []outputBatch
}

// outputBatch has an input's index once for each of its records that has the input's number.
type outputBatch struct {
	event.TopicPartition
	inputs []int
}

// isWeak reports whether the request does not wait for the followers.
func (o *output) isWeak() bool { return o.request.Acks >= 0 }

func (o *output) inputs() []int {
	var inputs []int
	for _, b := range o.batches {
		inputs = append(inputs, b.inputs...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// isInternal reports whether a topic is Kafka's or Kafka Streams' own. Their records are not a service's output, and
// are deleted or merged as Streams sees fit.
func isInternal(topic string) bool {
	return strings.HasPrefix(topic, "__") || strings.HasSuffix(topic, "-changelog") ||
		strings.HasSuffix(topic, "-repartition") || strings.Contains(topic, "-subscription-registration-") ||
		strings.Contains(topic, "-subscription-response-") || strings.Contains(topic, "-KTABLE-FK-JOIN-")
}

// inRecord lists the inputs whose numbers a record has.
func (n numbers) inRecord(record *batch.Record) []int {
	parts := [][]byte{record.Key, record.Value}
	for _, header := range record.Headers {
		parts = append(parts, header.Value)
	}
	return n.in(parts...)
}

func (r *run) watchProduce(i *instance, call *wire.Call, request *kmsg.ProduceRequest) {
	if r.inputs.fed == 0 {
		// The service is still working on what the topic held before.
		r.work.touch()
		return
	}
	o := &output{instance: i, call: call, request: request}
	for _, topic := range request.Topics {
		for _, p := range topic.Partitions {
			tp := call.Locate(wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: p.Partition})
			if _, reads := r.places.starts[tp]; reads {
				// It passes work on to itself, through a retry or repartition topic.
				r.mayRetry = true
			}
			if inputs := r.inputsInBatch(tp.Topic, p.Records); len(inputs) > 0 {
				o.batches = append(o.batches, outputBatch{tp, inputs})
				r.noteWritten(tp)
			}
		}
	}
	if len(o.batches) == 0 {
		return
	}
	r.work.mark(o.inputs(), unanswered)
	r.work.acks = request.Acks
	// This filter is added before the hook's, so it sees the reply as the service does.
	r.onReply(call, func(reply *wire.Reply) { r.noteAnswer(o, reply.Described) })
	if r.on.output != nil {
		r.on.output(o)
	}
	if call.NoReply() && call.Outgoing != nil && call.Gate == nil && !i.holdsAll {
		for _, b := range o.batches {
			r.work.acknowledge(b)
		}
	}
}

func (r *run) inputsInBatch(topic string, data []byte) (inputs []int) {
	b, _, err := batch.Next(data)
	if err != nil || isInternal(topic) {
		return nil
	}
	// A batch that cannot be read here is refused by the broker too.
	if raw, err := b.Raw(); err == nil {
		_ = b.Each(raw, func(record *batch.Record) { inputs = append(inputs, r.inputs.inRecord(record)...) })
	}
	if len(inputs) == 0 {
		r.work.unnumbered[topic] += int(b.Count)
	}
	return inputs
}

// noteWritten remembers from where a partition must be read in the end. It is called before the first write.
func (r *run) noteWritten(tp event.TopicPartition) {
	if _, known := r.work.written[tp]; known {
		return
	}
	var ends map[int32]int64
	if r.site.Brokers == nil || tp.Topic == r.Topic {
		var err error
		if ends, err = r.endsOf(tp.Topic); !kafka.IsUnknownTopic(err) {
			r.check("read the offsets of "+tp.Topic, err)
		}
	}
	r.work.written[tp] = ends[tp.Partition]
}

func (r *run) noteAnswer(o *output, reply *event.Reply) {
	for _, b := range o.batches {
		answer, answered := reply.For(b.TopicPartition)
		switch {
		case !answered:
		case answer.Error != "":
			r.work.mark(b.inputs, failed)
		case o.request.TransactionID != nil:
			open := o.instance.transaction(*o.request.TransactionID)
			open.batches = append(open.batches, b)
			r.work.mark(b.inputs, uncommitted)
		default:
			r.work.acknowledge(b)
		}
	}
}
