package delivery

import (
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
	"batchscope/kafka/traffic/wire"
)

// crashLeader crashes the broker that has taken the first output, before its followers have copied that.
func (r *run) crashLeader() {
	if r.site.Brokers == nil {
		r.atFirstOutput(r.simulateLeaderCrash)
		return
	}
	var leader int32
	var followers []int32
	var first outputBatch
	weak := false
	r.mayRetry = true
	if !r.atFirstOutput(func(o *output) {
		first, weak = o.batches[0], o.isWeak()
		leader, followers = r.replicasOf(first.TopicPartition)
		r.slow(followers, time.Hour)
	}) {
		return
	}
	r.step("crashing a leader")
	r.pause(300 * time.Millisecond)
	if weak {
		// A service that the outage brings down before its commit would repair the loss by luck. The followers stay in
		// the ISR for 10 s.
		r.await(min(r.reference.commitTime(), 7*time.Second), func() bool { return r.arePassed(r.ordinary(first.inputs)) })
	}
	r.provoked("Broker %d crashed as the leader of %s partition %d, with outputs that its followers had not copied.",
		leader, first.Topic, first.Partition)
	r.command(nodes.Command{Verb: nodes.Crash, Broker: leader})
	r.slow(followers, 0)
	r.command(nodes.Command{Verb: nodes.Start, Broker: leader})
}

// ordinary leaves out the extra inputs.
func (r *run) ordinary(inputs []int) []int {
	return slices.DeleteFunc(slices.Clone(inputs), func(input int) bool { return input >= r.inputs.fed })
}

func (r *run) replicasOf(tp event.TopicPartition) (leader int32, followers []int32) {
	topic, err := r.site.Cluster.Topic(r.ctx, tp.Topic)
	if err == nil {
		err = topic.CheckPartition(tp.Partition)
	}
	if !r.check("find the leader of "+tp.Topic, err) {
		return 0, nil
	}
	p := topic.Partitions[tp.Partition]
	followers = slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return id == p.Leader })
	if len(followers) == 0 {
		r.notApplicable("The service has created " + tp.Topic + " with one replica, so its leader has no followers.")
	}
	return p.Leader, followers
}

func (r *run) slow(followers []int32, delay time.Duration) {
	for _, id := range followers {
		command := nodes.Command{Verb: nodes.Slow, Broker: id, Delay: delay}
		r.check(fmt.Sprintf("slow broker %d", id), r.site.Brokers.Do(r.ctx, command))
	}
}

// command acts on a broker while the service goes on working.
func (r *run) command(command nodes.Command) {
	if r.halted != nil {
		return
	}
	j := r.background(func() error { return r.site.Brokers.Do(r.ctx, command) })
	if r.await(forever, func() bool { return j.done }) {
		r.check(fmt.Sprintf("%s broker %d", command.Verb, command.Broker), j.err)
	}
}

// simulateLeaderCrash gives the service what it would see of such a crash, since the brokers of a named cluster are not
// the test's to crash. The write is lost, and is acknowledged only if it did not wait for the followers.
func (r *run) simulateLeaderCrash(o *output) {
	const simulated = "Simulated, since no broker of a named cluster is crashed: a write with the outputs of %s was %s."
	inputs := text.Plural(len(o.inputs()), "input")
	if o.request.Acks != 1 {
		fault.Inject(o.call, event.Fault{Kind: event.DropRequest})
		r.mayRetry = r.mayRetry || !o.isWeak()
		r.provoked(simulated, inputs, "dropped with no answer")
		return
	}
	o.call.Fault.Kind = event.DropRequest
	o.call.Respond(wire.ReplyFrame(o.call.Header, acknowledgement(o.request)))
	r.work.mark(o.inputs(), acknowledged)
	r.provoked(simulated, inputs, "acknowledged under acks=1 and then dropped")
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
