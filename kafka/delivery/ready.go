package delivery

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/text"
)

const passAddress = "Pass it the test's address with {bootstrap} in its arguments, or have it read " +
	"KAFKA_BOOTSTRAP_SERVERS."

// start runs the first instance, and returns when it can be fed.
func (r *run) start() {
	r.step("waiting for the service to fetch")
	r.launch()
	first := r.service
	r.await(forever, func() bool {
		r.narrowPartitions(first)
		return first.hasEnded() || r.isLate(first) || first.isReady() && r.isCaughtUp(first)
	})
	switch {
	case r.halted != nil:
	case first.hasEnded() && r.inputs.fed > 0 && len(first.asked) > 0:
		// It found its inputs waiting, and has exited after some of them.
	case first.hasEnded() && first.connected.IsZero():
		r.stop(halt{
			verdict: NotTested, showOutput: true,
			evidence: "The service ended (" + first.ending() + ") without connecting.",
			advice:   passAddress + " The command must keep running in the foreground.",
		})
	case first.hasEnded():
		r.stop(halt{
			verdict: NotTested, showOutput: true,
			evidence: "The service ended (" + first.ending() + ") before it had fetched any input.",
			advice:   "The command must keep running in the foreground until it is stopped.",
		})
	case !first.isReady() || !r.areAtEnds(first.fetched):
		r.stop(r.whyNotReady(first))
	case r.inputs.fed == 0 && r.site.Brokers != nil && r.isPastEnds(first):
		r.stop(halt{
			verdict: NotTested, evidence: "The service asked for offsets past the end of " + r.Topic + ".",
			advice: "If it stores its offsets outside Kafka, delete those of earlier runs, and do not use --parallel.",
		})
	}
	r.supervised = r.halted == nil
}

// noteReady marks an instance as ready once it fetches every partition that is fed.
func (r *run) noteReady(i *instance) {
	if i.isReady() {
		return
	}
	for p := range r.inputs.ends {
		if _, fetches := i.asked[p]; !fetches {
			return
		}
	}
	i.ready = time.Now()
	r.work.touch()
}

// isCaughtUp reports whether the first instance has settled in its group, and has worked off what the topic held
// before the scenario.
func (r *run) isCaughtUp(i *instance) bool {
	const atLeast, atMost = 200 * time.Millisecond, 10 * time.Second
	calm := i.joining == 0
	if !r.areAtEnds(i.asked) {
		calm = calm && min(time.Since(i.advanced), r.work.idle()) > leastQuiet
	}
	waited := time.Since(i.advanced)
	return r.areAtEnds(i.fetched) && waited > atLeast && (calm || waited > atMost)
}

// areAtEnds reports whether some offsets are past all that the topic held before the scenario.
func (r *run) areAtEnds(offsets map[int32]int64) bool {
	for p, end := range r.inputs.ends {
		if offsets[p] < end {
			return false
		}
	}
	return true
}

func (r *run) isPastEnds(i *instance) bool {
	for p, end := range r.inputs.ends {
		if i.asked[p] > end {
			return true
		}
	}
	return false
}

// narrowPartitions leaves out the partitions that a service with no group has not assigned to itself.
func (r *run) narrowPartitions(i *instance) {
	if r.reference == nil && len(i.members) == 0 && len(i.asked) > 0 && time.Since(i.advanced) > 5*time.Second {
		maps.DeleteFunc(r.inputs.ends, func(p int32, _ int64) bool {
			_, fetches := i.asked[p]
			return !fetches
		})
	}
}

// isLate reports whether an instance has been starting for too long without getting further.
func (r *run) isLate(i *instance) bool {
	return time.Since(latest(i.started, i.connected, i.advanced)) > r.startTimeout()
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func (r *run) whyNotReady(i *instance) halt {
	why := halt{verdict: NotTested, showOutput: true}
	limit := text.Duration(r.startTimeout())
	others := r.places.topicsFetched()
	switch {
	case r.reference != nil && len(i.asked) == 0:
		why.evidence = "The service did not begin to fetch within " + limit + ", although it did in the baseline."
		why.advice = "If it needs more time, raise --start-timeout. With --parallel, its instances may block each other."
	case i.connected.IsZero():
		why.evidence = "The service did not connect within " + limit + "."
		why.advice = passAddress + " It must connect without TLS. If it needs more time, raise --start-timeout."
	case len(i.asked) == 0 && len(others) > 0:
		why.evidence = fmt.Sprintf("The service fetched from %s, and not from %s.", strings.Join(others, ", "), r.Topic)
		why.advice = "Set --in to the topic that the service reads."
	case len(i.asked) == 0:
		why.evidence = fmt.Sprintf("The service connected, but did not fetch from %s within %s.", r.Topic, limit)
		why.advice = "Set --in to the topic that the service reads. If it needs more time, raise --start-timeout."
	case !i.isReady():
		why.evidence = fmt.Sprintf("The service fetched from only %d of the %d partitions of %s.",
			len(i.asked), len(r.inputs.ends), r.Topic)
		why.advice = "Stop the other members of its group, so that it gets all of the partitions."
	default:
		why.evidence = "The service did not get through the records that " + r.Topic + " already had."
		why.advice = "Use a new topic, or move the group's offsets past those records."
	}
	return why
}
