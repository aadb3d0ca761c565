package delivery

import (
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/wire"
)

// hooks are the points at which a scenario can act. Each may be nil. The request or reply waits until its hook returns.
type hooks struct {
	// output is called for a Produce request that has an input's number.
	output func(*output)
	// offering is called for a TxnOffsetCommit request that goes past some inputs.
	offering func()
	// committing is called for a request that would store a commit past some inputs: an OffsetCommit, or an EndTxn.
	committing func(*instance, *wire.Call)
	// committed is called when such a commit has been stored, with the inputs that it has passed.
	committed func(*instance, []int)
	// heartbeat is called with the reply to a heartbeat. It may return more to do on the connection's goroutine.
	heartbeat func(group string, reply *wire.Reply) (then func())
}

// filter is the last filter of each connection of an instance.
func (r *run) filter(i *instance, call *wire.Call) {
	i.roster.Watch(call)
	r.post(func() { r.watch(i, call) })
}

// onReply has the run's goroutine look at the reply to a request.
func (r *run) onReply(call *wire.Call, look func(*wire.Reply)) {
	call.OnReply(func(reply *wire.Reply) { r.post(func() { look(reply) }) })
}

func (r *run) watch(i *instance, call *wire.Call) {
	if i.connected.IsZero() {
		i.connected = time.Now()
	}
	if i.hasEnded() && time.Since(i.ended) > drainsWithin && call.API == kmsg.Fetch {
		r.stop(halt{
			verdict:  NotTested,
			evidence: "The command has ended, but its client still fetches. That client runs out of the test's reach.",
			advice:   "Stop that program, and run the service directly, not in a container or through a daemon.",
		})
	}
	if member, joins := rival.MemberOf(call); joins {
		i.members[member.Group()] = member
	}
	switch request := call.Request().(type) {
	case *kmsg.MetadataRequest:
		r.allowCreation(call, request)
	case *kmsg.FetchRequest:
		r.watchFetch(i, call, request)
	case *kmsg.ProduceRequest:
		r.watchProduce(i, call, request)
	case *kmsg.OffsetFetchRequest:
		r.watchOffsetFetch(i, call, request)
	case *kmsg.ListOffsetsRequest:
		r.watchListOffsets(call)
	case *kmsg.OffsetCommitRequest:
		r.watchCommit(i, call, request.Group)
	case *kmsg.InitProducerIDRequest:
		if request.TransactionalID != nil {
			i.transactions[*request.TransactionalID] = &transaction{}
		}
	case *kmsg.TxnOffsetCommitRequest:
		r.watchTxnCommit(i, call, request)
	case *kmsg.EndTxnRequest:
		r.watchEndTxn(i, call, request)
	case *kmsg.JoinGroupRequest:
		i.joining++
		r.onReply(call, func(*wire.Reply) { i.joining-- })
	case *kmsg.HeartbeatRequest, *kmsg.ConsumerGroupHeartbeatRequest, *kmsg.StreamsGroupHeartbeatRequest:
		r.watchHeartbeat(call)
	case *kmsg.ShareFetchRequest:
		r.stop(halt{verdict: NotTested, evidence: "The service uses a share group, which the test cannot judge."})
	}
	if i.holdsAll {
		i.hold(call)
	}
}

// allowCreation makes a fresh cluster create each topic that the service asks for. A service can expect its topics to
// exist, and some clients never ask for one to be created. Kafka Streams must create its own, with the right size.
func (r *run) allowCreation(call *wire.Call, request *kmsg.MetadataRequest) {
	if r.site.Brokers == nil || request.AllowAutoTopicCreation || len(request.Topics) == 0 {
		return
	}
	for _, topic := range request.Topics {
		if topic.Topic == nil || isInternal(*topic.Topic) {
			return
		}
	}
	request.AllowAutoTopicCreation = true
	call.Rewrite()
}

func (r *run) watchFetch(i *instance, call *wire.Call, request *kmsg.FetchRequest) {
	reach := func(tp event.TopicPartition, offset int64) {
		reached, known := i.fetched[tp.Partition]
		if tp.Topic != r.Topic || known && offset <= reached {
			return
		}
		i.fetched[tp.Partition] = offset
		if !known || reached < r.inputs.ends[tp.Partition] {
			i.advanced = time.Now()
		}
	}
	for _, topic := range request.Topics {
		for _, p := range topic.Partitions {
			tp := call.Locate(wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: p.Partition})
			r.places.noteFetch(tp, p.FetchOffset)
			if _, known := i.asked[p.Partition]; tp.Topic == r.Topic && !known {
				i.asked[p.Partition] = p.FetchOffset
			}
			reach(tp, p.FetchOffset)
		}
	}
	r.onReply(call, func(reply *wire.Reply) {
		for _, p := range reply.Described.Partitions {
			if p.Error == "" {
				reach(p.TopicPartition, p.Next)
			}
		}
	})
}

func (r *run) watchHeartbeat(call *wire.Call) {
	group := call.Describe().Member.Group
	call.OnReply(func(reply *wire.Reply) {
		var then func()
		r.post(func() {
			if r.on.heartbeat != nil {
				then = r.on.heartbeat(group, reply)
			}
		})
		if then != nil {
			then()
		}
	})
}
