package delivery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/format/deadletter"
	"batchscope/kafka/text"
)

// Reference is what the baseline has shown of the service: what it does with its inputs, and how fast.
type Reference struct {
	expected expectation
	numbers  numbers
	records  []Input
	// partitions are those that the service reads.
	partitions []int32

	// startup is the time from its start until it fetched.
	startup time.Duration
	// firstCommit is the time from its first request to its first commit past an input, or 0 if it made none.
	firstCommit time.Duration
	// workTime is the time from its first output to its last, and longestGap the longest wait for one of them.
	workTime, longestGap time.Duration
	// doneTime is the longest time that Test.Done took.
	doneTime time.Duration

	joinsGroup, transactional bool
	acks                      int16
}

func (ref *Reference) commits() bool { return ref.firstCommit > 0 }

// quiet is the silence after which the service has nothing more to write.
func (ref *Reference) quiet() time.Duration { return max(leastQuiet, 3*ref.longestGap) }

// patience is the time without progress after which the service is stuck.
func (ref *Reference) patience() time.Duration {
	return max(leastPatience, ref.quiet()+ref.commitTime())
}

// commitTime is long enough for any timer by which the service commits to fire.
func (ref *Reference) commitTime() time.Duration { return ref.firstCommit + 2*time.Second }

// Baseline runs the service with no failure. The Reference is nil unless the verdict is Pass.
func (t *Test) Baseline(ctx context.Context, site Site) (Result, *Reference) {
	r := t.newRun(ctx, Baseline, nil, site)
	defer r.close()
	r.prepare()
	r.start()
	r.supervised = false
	r.feed()
	r.step("watching the service at work")
	for r.await(forever, r.hasShownItself) && r.hasExitedMidway() {
		r.restart()
	}
	if r.halted != nil {
		return r.conclude(Result{}), nil
	}
	service := r.instances[0]
	reference := &Reference{
		numbers: r.inputs.numbers, records: r.inputs.records, partitions: slices.Sorted(maps.Keys(r.inputs.ends)),
		startup: service.ready.Sub(service.started), firstCommit: r.places.firstCommit, longestGap: r.work.longestGap,
		workTime: r.work.lastOutput.Sub(r.work.firstOutput), doneTime: r.polling.longest,
		joinsGroup: len(service.members) > 0, transactional: len(service.transactions) > 0, acks: r.work.acks,
	}
	r.checkBehaviour()
	o := r.finish()
	reference.expected = expect(o.done)
	result := r.conclude(r.judgeBaseline(o, reference))
	if result.Verdict != Pass {
		return result, nil
	}
	return result, reference
}

// Kafka Streams commits every 30 s, which is the longest default of any client.
const firstCommitWithin = 35 * time.Second

// hasShownItself reports whether the baseline has seen all that the service does with its inputs.
func (r *run) hasShownItself() bool {
	if r.service.hasEnded() {
		return r.service.drained()
	}
	if !r.service.isReady() {
		return r.isLate(r.service)
	}
	wait := max(leastQuiet, 3*r.work.longestGap)
	switch {
	case len(r.work.seen) == 0:
		wait = 15 * time.Second
	case !r.isComplete():
		// The other inputs may be filtered out, or wait in a buffer for its timer.
		wait = max(wait, lostAfter)
	}
	switch {
	case r.arePassed(r.lastInputs()):
	case r.places.firstCommit > 0:
		wait = max(wait, r.places.firstCommit+leastQuiet)
	case len(r.places.groups) > 0 || len(r.work.seen) == 0:
		wait = max(wait, firstCommitWithin)
	}
	if r.work.idle() > wait {
		if stuck, _ := r.undone(r.outcomeSoFar()); len(stuck) > 0 {
			wait = max(wait, leastPatience)
		}
	}
	return r.work.idle() > wait || r.work.stalled() > wait+leastPatience
}

// hasExitedMidway reports whether the service has ended normally after some of its inputs, as one does that handles a
// fixed number of records in each run.
func (r *run) hasExitedMidway() bool {
	if !r.service.hasEnded() || r.service.process.Exit() != nil {
		return false
	}
	if r.Done != nil {
		// A failure is reported at the end.
		_ = r.askDone(forever)
	}
	return r.idleExits < 2 && !r.isComplete() && !r.arePassed(r.lastInputs())
}

// checkBehaviour halts the baseline if the service has ended or never came to rest.
func (r *run) checkBehaviour() {
	service := r.service
	switch {
	case service.hasEnded() && (service.process.Exit() != nil || !r.isComplete() && !r.arePassed(r.lastInputs())):
		r.stop(halt{
			verdict: NotTested, showOutput: true,
			evidence: "The service ended (" + service.ending() + ") on its inputs, although no failure was provoked.",
			advice:   fitInputs,
		})
	case !service.hasEnded() && service.isReady() && r.work.idle() < leastQuiet:
		r.stop(halt{
			verdict: NotTested, showOutput: true,
			evidence: "The service kept writing outputs for the same inputs, so there is no count to compare with.",
			advice:   "Look in its output for an error that makes it try again, and check that it does not read what it writes.",
		})
	}
}

const fitInputs = "Make the inputs look like the service's real ones with --key, --value and -H, with {{id}} in a " +
	`field that the service copies to its output. The default value is {"id":"{{id}}"}.`

func (r *run) judgeBaseline(o outcome, reference *Reference) Result {
	if r.halted != nil {
		return Result{}
	}
	stuck, skipped := r.undone(o)
	switch {
	case o.heldBack:
		r.stop(heldBack)
	case len(o.done) == 0:
		r.stop(r.whyNothingDone())
	case r.Done != nil && o.done[doneSink] == nil:
		r.stop(halt{
			verdict: NotTested, evidence: "The --done command printed no line with the number of an input.",
			advice: "It must print the field that has {{id}}, for each time that the service has done an input.",
		})
	case !slices.ContainsFunc(o.done.sinks(), r.isForResults):
		r.stop(halt{
			verdict: NotTested, showOutput: true, advice: fitInputs,
			evidence: "The service " + describeWork(o.done) + ". Going by that name, it has rejected all of its inputs.",
		})
	case len(stuck) > 0:
		return Result{
			Verdict: Fail, Stuck: r.inputs.ids(stuck), Printed: r.printed.lastLines(),
			Evidence: []string{fmt.Sprintf("With no failure, the service stopped after %d of its %d inputs.",
				r.inputs.fed-len(stuck), r.inputs.fed)},
			Advice: "Look in the service's output for the reason. " + fitInputs,
		}
	case r.Done != nil && reference.expected.selective(r.inputs.fed):
		r.stop(halt{
			verdict: NotTested,
			evidence: "The service " + describeWork(o.done) + ", so it treats its inputs differently. With --done, " +
				"each scenario needs new numbers, and a filtered input could not be told from a lost one.",
			advice: "Choose a --value that the service always accepts.",
		})
	}
	evidence := []string{fmt.Sprintf("For %s, the service %s.", text.Plural(r.inputs.fed, "input"), describeWork(o.done))}
	if skipped > 0 {
		evidence = append(evidence, fmt.Sprintf("It did nothing with %d of them, which count as filtered out.", skipped))
	}
	if !reference.commits() {
		evidence = append(evidence, "It committed no offsets while it ran.")
	}
	return Result{Verdict: Pass, Evidence: evidence}
}

// undone sorts out the inputs with no output. A filter leaves some before inputs that it does, and may never commit the
// last ones. A service that has done everything up to some point, and has not committed past the rest, is stuck.
func (r *run) undone(o outcome) (stuck []int, skipped int) {
	filters := false
	for _, inputs := range r.inputs.byPartition {
		gap := false
		for _, input := range inputs {
			done := o.done.has(input)
			filters = filters || done && gap || !done && o.passed[input]
			if !done {
				gap, stuck = true, append(stuck, input)
			}
		}
	}
	if filters {
		return nil, len(stuck)
	}
	slices.Sort(stuck)
	return stuck, 0
}

// isForResults is false for a topic that is named as one for dead letters, or for retries of the input topic.
func (r *run) isForResults(s sink) bool {
	suffix := strings.TrimPrefix(string(s), r.Topic)
	role := deadletter.RoleByName(suffix)
	return role == deadletter.Ordinary || role == deadletter.Retries && suffix == string(s)
}

// describeWork completes "The service".
func describeWork(done tally) string {
	var parts []string
	for _, name := range done.sinks() {
		if name == doneSink {
			parts = append(parts, "made --done print "+text.Plural(done.total(name), "line"))
		} else {
			parts = append(parts, fmt.Sprintf("wrote %s to %s", text.Plural(done.total(name), "output"), name))
		}
	}
	return strings.Join(parts, " and ")
}

func (r *run) whyNothingDone() halt {
	why := halt{verdict: NotTested, showOutput: true, advice: fitInputs}
	switch {
	case len(r.work.states) > 0:
		why.evidence = "The service sent outputs, but none of them is committed in the log."
		why.advice = "Look in the service's output for the error, or for a transaction that it never commits."
	case len(r.work.unnumbered) > 0:
		topics := strings.Join(slices.Sorted(maps.Keys(r.work.unnumbered)), ", ")
		why.evidence = "The service wrote to " + topics + ", but none of those records has the number of an input."
	case r.Done != nil:
		why.evidence = "The service wrote no record, and --done printed no line with the number of an input."
	default:
		why.evidence = "The service fetched its inputs and wrote no record."
		why.advice += " If the service writes to a database or a file, add --done."
	}
	return why
}
