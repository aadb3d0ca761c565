package delivery

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/fault"
)

// atFirstOutput starts and feeds the service, and calls act for its first output. It reports whether that came.
func (r *run) atFirstOutput(act func(*output)) bool {
	if !r.reference.expected.includesTopics() {
		r.notApplicable("The service writes no records.")
	}
	r.start()
	came := false
	r.on.output = func(o *output) {
		r.on.output, came = nil, true
		act(o)
	}
	r.feed()
	r.step("waiting for the first output")
	return r.awaitWork(func() bool { return came })
}

// refuseWrite answers one Produce request with an error that no client retries.
func (r *run) refuseWrite() {
	r.atFirstOutput(func(o *output) {
		fault.Inject(o.call, event.Fault{Kind: event.AnswerError, Error: kerr.InvalidRecord.Message})
		r.work.mark(o.inputs(), failed)
		r.provoked("A write with the outputs of %s was refused with %s.",
			text.Plural(len(o.inputs()), "input"), kerr.InvalidRecord.Message)
	})
}

// loseAck lets the broker store one request, and tells the service that it has timed out. Closing the connection
// instead would also test how fast the client reconnects.
func (r *run) loseAck() {
	if r.reference.expected.includesTopics() && r.reference.acks == 0 {
		r.notApplicable("The service writes with acks=0, so there is no acknowledgement to lose.")
	}
	r.mayRetry = true
	r.atFirstOutput(func(o *output) {
		fault.Inject(o.call, event.Fault{Kind: event.AnswerError, Error: kerr.RequestTimedOut.Message})
		r.provoked("A write with the outputs of %s was stored, and answered with %s.",
			text.Plural(len(o.inputs()), "input"), kerr.RequestTimedOut.Message)
	})
}
