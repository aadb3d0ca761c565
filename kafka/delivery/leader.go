package delivery

import (
	"fmt"
	"slices"
	"time"

	"batchscope/kafka/admin/nodes"
	"batchscope/kafka/traffic/event"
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
		r.await(min(r.reference.commitTime(), 7*time.Second), func() bool { return r.arePassed(first.inputs) })
	}
	r.provoked("Broker %d crashed as the leader of %s partition %d, with outputs that its followers had not copied.",
		leader, first.Topic, first.Partition)
	r.command(nodes.Command{Verb: nodes.Crash, Broker: leader})
	r.slow(followers, 0)
	r.command(nodes.Command{Verb: nodes.Start, Broker: leader})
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
