package fault

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/wire"
)

// answerError answers a request, or its selected partitions, with one of Kafka's error codes.
var answerError = kind{
	name: event.AnswerError, parse: parseError, obstacle: errorObstacle, inject: injectError,
	consequence: errorConsequence,
}

func errorConsequence(r Rule) string {
	if r.API != event.APIFetch || r.Error != kerr.OffsetOutOfRange.Message {
		return ""
	}
	return "The consumer resets its position by auto.offset.reset, so it skips all of its unread records, " +
		"or reads the partition again from the start."
}

func parseError(value string, into *event.Fault) error {
	code := wire.ErrorCode(value)
	if code == 0 {
		return errors.New("expected the name of a Kafka error, such as NOT_ENOUGH_REPLICAS or MESSAGE_TOO_LARGE")
	}
	into.Error = kerr.TypedErrorForCode(code).Message
	return nil
}

func errorObstacle(fault event.Fault, call *wire.Call) string {
	switch {
	case call.NoReply() && fault.FollowsAppend():
		return noAck
	case call.API != kmsg.Produce && wire.ErrorReply(call.Header, wire.ErrorCode(fault.Error), "") == nil:
		return "the replies to the client's " + call.Name() + " requests have no field for an error code"
	}
	return ""
}

func injectError(in injection) {
	call := in.call
	code := wire.ErrorCode(in.fault.Error)
	failSelected := func(reply *wire.Reply) { reply.FailParts(in.selected, code) }
	switch {
	case call.API == kmsg.Produce && in.fault.FollowsAppend():
		failAfterAppend(in, code)
	case call.API == kmsg.Fetch && in.selected != nil && !strings.Contains(in.fault.Error, "SESSION"):
		// A Fetch stores nothing, so the broker can have all of it. That keeps the client's fetch session in step.
		in.markSelected()
		call.OnReply(failSelected)
	case call.API != kmsg.Fetch && in.partial:
		in.withholdSelected()
		call.OnReply(failSelected)
	default:
		call.Respond(wire.ErrorReply(call.Header, code, ""))
	}
}

// failAfterAppend lets the broker store the batches, and puts the error in the place of their acks.
// The reply's event keeps the offsets, so that the ledger knows where the records are.
func failAfterAppend(in injection, code int16) {
	if in.partial {
		in.markSelected()
	}
	located := in.call.FaultPartitions
	in.call.OnReply(func(reply *wire.Reply) {
		for _, topic := range reply.Body.(*kmsg.ProduceResponse).Topics {
			for i, ack := range topic.Partitions {
				part := wire.Part{Topic: topic.Topic, TopicID: topic.TopicID, Partition: ack.Partition}
				if !in.partial || slices.Contains(in.selected, part) {
					topic.Partitions[i].ErrorCode = cmp.Or(ack.ErrorCode, code)
				}
			}
		}
		for i, ack := range reply.Described.Partitions {
			if !in.partial || slices.Contains(located, ack.TopicPartition) {
				reply.Described.Partitions[i].Error = cmp.Or(ack.Error, in.fault.Error)
			}
		}
		reply.Described.Error = cmp.Or(reply.Described.Error, in.fault.Error)
		reply.Changed = true
	})
}
