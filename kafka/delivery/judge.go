package delivery

import (
	"fmt"
	"slices"

	"batchscope/kafka/text"
)

// differences are the inputs whose fate differs from the baseline.
type differences struct {
	lost, stuck, repeated, unexpected []int
	// These count the lost and the repeated inputs by sink, and those that went to another topic instead.
	lostIn, repeatedIn, diverted map[sink]int
}

// compareAll judges the ordinary inputs.
func (e expectation) compareAll(o outcome) differences {
	f := differences{lostIn: map[sink]int{}, diverted: map[sink]int{}, repeatedIn: map[sink]int{}}
	for input, passed := range o.passed {
		s := e.compare(o.done, input)
		switch {
		case s.missingIn != "" && passed:
			f.lost = append(f.lost, input)
			f.lostIn[s.missingIn]++
		case s.missingIn != "":
			f.stuck = append(f.stuck, input)
		case s.unexpected:
			f.unexpected = append(f.unexpected, input)
		case s.divertedTo != "":
			f.diverted[s.divertedTo]++
		}
		if s.repeatedIn != "" {
			f.repeated = append(f.repeated, input)
			f.repeatedIn[s.repeatedIn]++
		}
	}
	return f
}

var heldBack = halt{
	verdict: NotTested, evidence: "An open transaction keeps a part of the service's output from being read.",
	advice: "Find it with batchscope transactions, and run the test again when it has ended.",
}

func (r *run) judge(o outcome) Result {
	if r.halted != nil {
		return Result{}
	}
	f := r.reference.expected.compareAll(o)
	r.checkComparable(o, f)
	if r.scenario == Aborted {
		for input := r.inputs.fed; input < len(r.inputs.records); input++ {
			if o.done.has(input) {
				f.unexpected = append(f.unexpected, input)
			}
		}
	}
	result := Result{
		Verdict: Pass, Evidence: slices.Concat(r.story, r.explain(f)),
		Lost: r.inputs.ids(f.lost), Stuck: r.inputs.ids(f.stuck),
		Repeated: r.inputs.ids(f.repeated), Unexpected: r.inputs.ids(f.unexpected),
	}
	if cause := r.flawOf(f); cause != 0 {
		result.Verdict, result.Advice = Fail, cure(cause, r.site.Journal.Snapshot())
	}
	if len(f.stuck) > 0 {
		result.Printed = r.printed.lastLines()
	}
	return result
}

// checkComparable halts the run if its outcome says nothing about the failure.
func (r *run) checkComparable(o outcome, f differences) {
	switch {
	case r.moment == 0:
		r.stop(halt{
			verdict: NotTested, showOutput: true,
			evidence: "The service never made the request at which this scenario provokes its failure.",
			advice:   "Look in the service's output for the reason why it behaved differently from the baseline.",
		})
	case o.heldBack:
		r.stop(heldBack)
	case len(f.unexpected) > 0:
		r.stop(halt{
			verdict: NotTested,
			evidence: fmt.Sprintf("The service did %s that it had filtered out in the baseline, so a filtered input "+
				"cannot be told from a lost one.", text.Plural(len(f.unexpected), "input")),
			advice: "Choose a --value that the service always accepts.",
		})
	case r.inputs.numbers == r.reference.numbers && len(f.stuck) == 0 && !r.hasBegun() && !r.doesInputsAgain():
		r.stop(halt{
			verdict: NotTested,
			evidence: "The service filters its inputs, so it was given those of the baseline again. It wrote nothing " +
				"for them, and may remember that it has seen them.",
			advice: "Choose a --value that the service always accepts, so that each scenario can use new numbers.",
		})
	}
}

// doesInputsAgain tells a service that has lost all of its inputs from one that ignores the numbers that it has seen
// before. It runs the service once more, with the same inputs and no failure.
func (r *run) doesInputsAgain() bool {
	r.launch()
	r.await(forever, func() bool { return r.service.isReady() || r.service.hasEnded() || r.isLate(r.service) })
	return r.halted == nil && r.store(r.spread(0, r.Records)) && r.await(r.reference.quiet()+lostAfter, r.hasBegun)
}

// flawOf returns 0 if the service has passed.
func (r *run) flawOf(f differences) flaw {
	switch {
	case len(f.lost) > 0:
		return r.flawOfLoss(f)
	case len(f.stuck) > 0 && r.scenario == BadRecord:
		return stopsAtBadRecord
	case len(f.stuck) > 0:
		return doesNotRecover
	case len(f.unexpected) > 0:
		return readsAborted
	case len(f.repeated) == 0 || !r.ExactlyOnce:
		return 0
	case f.repeatedIn[doneSink] == len(f.repeated):
		return repeatsWork
	case r.scenario == Rebalance:
		return noCommitOnRevoke
	case r.scenario == Zombie && r.places.inTransactions:
		return unfenced
	case len(r.instances) == 1 && (r.scenario == LostAck || r.scenario == LeaderCrash):
		return noIdempotence
	}
	return noTransaction
}

func (r *run) flawOfLoss(f differences) flaw {
	passed, committed := r.places.passings[f.lost[0]]
	switch {
	case !committed, r.scenario == LateStart:
		return startsAtEnd
	case r.scenario == BadRecord:
		return dropsBatchOfBadRecord
	case f.lostIn[doneSink] == len(f.lost):
		return commitsBeforeWork
	case r.scenario == LeaderCrash && r.reference.acks >= 0:
		return weakAcks
	case r.scenario == Shutdown && !passed.unprovoked:
		return noFlush
	case passed.output == failed:
		return ignoresSendErrors
	}
	return commitsBeforeOutput
}
