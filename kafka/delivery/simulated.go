package delivery

import (
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

// simulateLeaderCrash gives the service what it would see of such a crash, since the brokers of a named cluster are not
// the test's to crash. The write is lost, and is acknowledged only if it did not wait for the followers.
func (r *run) simulateLeaderCrash(o *output) {
	const simulated = "Simulated, since no broker of a named cluster is crashed: a write with the outputs of %s was %s."
	inputs := text.Plural(len(o.inputs()), "input")
	if !o.isWeak() {
		r.refuseUntilRetried(o)
		r.mayRetry = true
		r.provoked(simulated, inputs, "dropped, and answered with the error of a broker that is no longer the leader")
		return
	}
	o.call.Fault.Kind = event.DropRequest
	o.call.Withhold()
	if !o.call.NoReply() {
		o.call.Respond(wire.ReplyFrame(o.call.Header, acknowledgement(o.request)))
		r.work.mark(o.inputs(), acknowledged)
	}
	r.provoked(simulated, inputs, fmt.Sprintf("accepted under acks=%d and then dropped", o.request.Acks))
}

// refuseUntilRetried refuses a write, and the later ones for its partitions until its records come again. A broker that
// has lost a partition refuses those too. If one of them were stored first, the retry of an idempotent producer would
// be out of order for ever.
func (r *run) refuseUntilRetried(first *output) {
	// A client may also give the records up.
	until := time.Now().Add(5 * time.Second)
	// owed has the first refused input of each partition.
	owed := map[event.TopicPartition]int{}
	overtakes := func(b outputBatch) bool {
		input, owes := owed[b.TopicPartition]
		return owes && !slices.Contains(b.inputs, input)
	}
	r.on.output = func(o *output) {
		refused := o == first || slices.ContainsFunc(o.batches, overtakes)
		if o.instance != first.instance || time.Now().After(until) {
			return
		}
		for _, b := range o.batches {
			if _, owes := owed[b.TopicPartition]; !refused {
				delete(owed, b.TopicPartition)
			} else if !owes {
				owed[b.TopicPartition] = b.inputs[0]
			}
		}
		if refused {
			fault.Inject(o.call, event.Fault{Kind: event.AnswerError, Error: kerr.NotLeaderForPartition.Message})
			r.work.mark(o.inputs(), failed)
		}
	}
	r.on.output(first)
}

// acknowledgement is a successful reply that gives no offsets.
func acknowledgement(request *kmsg.ProduceRequest) kmsg.Response {
	reply := request.ResponseKind().(*kmsg.ProduceResponse)
	for _, topic := range request.Topics {
		answered := kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
		for _, p := range topic.Partitions {
			ack := kmsg.NewProduceResponseTopicPartition()
			ack.Partition, ack.BaseOffset = p.Partition, -1
			answered.Partitions = append(answered.Partitions, ack)
		}
		reply.Topics = append(reply.Topics, answered)
	}
	return reply
}
