package delivery

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/rival"
	"batchscope/kafka/traffic/wire"
)

// rebalance takes partitions from the service just after it has begun to work on them.
//
// A member learns of a rebalance from the reply to its next heartbeat, which may come seconds later, when everything
// has been committed. So the rival joins first. The reply with the news is then held back while the service is fed, and
// is let through at its first output.
func (r *run) rebalance() {
	if !r.reference.joinsGroup {
		r.notApplicable("The service is not a member of a group.")
	}
	r.start()
	member, found := r.inputMember()
	if !found {
		return
	}
	r.step("forcing a rebalance")
	begun, begin := context.WithCancel(r.ctx)
	defer begin()
	newsHeld := 0
	r.on.heartbeat = func(group string, reply *wire.Reply) func() {
		if group != member.Group() || begun.Err() != nil || !isRebalanceNews(reply) {
			return nil
		}
		if r.inputs.fed == 0 {
			r.feed()
		}
		newsHeld++
		return func() {
			r.holdNews(begun, reply)
			r.post(func() { newsHeld-- })
		}
	}
	r.on.output = func(o *output) {
		r.on.output = nil
		// The news must arrive before the acknowledgement does. KafkaJS asks for it between two records, every 3 s.
		o.call.HoldReply = 100 * time.Millisecond
		if newsHeld == 0 {
			o.call.HoldReply += 3 * time.Second
		}
		begin()
	}
	joinCtx, cancel := context.WithTimeout(r.ctx, 3*r.reference.patience())
	defer cancel()
	joining := r.background(func() error { return rival.Join(joinCtx, r.site.Cluster, member) })
	r.work.advance()
	r.awaitWork(func() bool { return joining.done || r.hasBegun() })
	begin()
	if !r.hasBegun() && !joining.done {
		return
	}
	r.provoked("A second member joined the group %s when the service had begun its work, and left again.", member.Group())
	r.await(forever, func() bool { return joining.done })
	if errors.Is(joining.err, rival.ErrNothingMoved) {
		r.notApplicable("A second member took no partition from the service: " + rival.ErrNothingMoved.Error() + ".")
	}
	if r.check("complete the rebalance", joining.err) && r.inputs.fed == 0 {
		r.stop(halt{verdict: NotTested, evidence: "No heartbeat told the service of the rebalance."})
	}
	// The service gets its partitions back with its next heartbeat, and only then repeats what it had not committed.
	const heartbeatsWithin = 6 * time.Second
	r.await(heartbeatsWithin, func() bool { return r.arePassed(r.lastInputs()) })
	r.work.touch()
}

// inputMember is how the service joins the group in which it reads the inputs. It may have other groups, such as for
// retry topics. A service that keeps its offsets outside Kafka does not show which one it is.
func (r *run) inputMember() (member rival.Member, found bool) {
	if r.halted != nil {
		return member, false
	}
	for _, group := range append([]string{r.places.inputGroup}, slices.Sorted(maps.Keys(r.service.members))...) {
		if member, found = r.service.members[group]; found {
			break
		}
	}
	return member, found
}

func isRebalanceNews(reply *wire.Reply) bool {
	switch body := reply.Body.(type) {
	case *kmsg.HeartbeatResponse:
		return body.ErrorCode == kerr.RebalanceInProgress.Code
	case *kmsg.ConsumerGroupHeartbeatResponse:
		return body.Assignment != nil
	case *kmsg.StreamsGroupHeartbeatResponse:
		return body.ActiveTasks != nil
	}
	return false
}

// holdNews runs on the connection's goroutine. A client that does no work while it waits for the reply is told that
// nothing has happened, and hears the news with a later heartbeat.
func (r *run) holdNews(begun context.Context, reply *wire.Reply) {
	timedOut := task.Pause(begun, min(r.reference.quiet(), 4*time.Second))
	if body, classic := reply.Body.(*kmsg.HeartbeatResponse); classic && timedOut {
		body.ErrorCode, reply.Changed = 0, true
		reply.Redescribe()
	}
}
