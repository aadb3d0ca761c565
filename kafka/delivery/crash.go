package delivery

import (
	"slices"
	"time"

	"batchscope/kafka/text"
	"batchscope/kafka/traffic/wire"
)

// awaitWork waits for a moment in the service's work, unless the service gets stuck before it.
func (r *run) awaitWork(moment func() bool) (reached bool) {
	r.await(forever, func() bool {
		reached = moment()
		return reached || r.isInCrashLoop() || r.isStuck()
	})
	return reached && r.halted == nil
}

// crash kills the service when a stored commit passes an input that is not done, before the service gets the reply.
// Killing alone loses nothing, because outputs are usually stored long before the next commit. So the outputs are held
// back for as long as the service needs to commit.
//
// A service that waits for its outputs is killed when that time is over. Its next instance is watched for an early
// commit too, since it may commit once only some of the outputs are stored.
func (r *run) crash() {
	r.start()
	first := r.service
	r.on.output = func(o *output) {
		if o.instance == first {
			first.hold(o.call)
		}
	}
	r.on.committed = func(i *instance, passed []int) {
		if i.hasEnded() || !slices.ContainsFunc(passed, r.isMissing) {
			return
		}
		r.kill(i)
		r.provoked("%s killed at a commit.", r.crashSubject(i == first))
		// What --done has printed is always a little behind, so that commit may have been a harmless one.
		if i != first || !r.reference.expected.includesDone() {
			r.on.committed = nil
		}
	}
	if !r.provokeCommit(first) {
		return
	}
	switch {
	case first.dismissed, r.halted != nil:
	case first.hasEnded():
		r.provoked("The service did not have to be killed, since it ended in the middle of its work.")
	default:
		r.kill(first)
		r.provoked("%s killed. It had committed nothing early.", r.crashSubject(true))
	}
}

func (r *run) crashSubject(first bool) string {
	switch {
	case !first:
		return "After its restart, the service was"
	case r.reference.expected.includesTopics():
		return "The service's output was held back, and the service was"
	}
	return "The service was"
}

// provokeCommit feeds an instance, and keeps its work from being finished until a commit is due. It reports whether
// the instance began to work.
func (r *run) provokeCommit(i *instance) bool {
	if r.reference.expected.includesTopics() {
		r.feed()
		r.step("waiting for the service to commit")
		begun := r.awaitWork(func() bool { return i.hasEnded() || r.hasBegun() })
		r.await(r.reference.commitTime(), i.hasEnded)
		return begun
	}
	// The test cannot hold such work back, but the service's commit timer runs on while the service is frozen.
	if !r.freezeAtWork(i) {
		return false
	}
	if i.hasEnded() || r.isComplete() {
		return true
	}
	r.tell("The service was frozen in the middle of its work, until a commit was due.")
	r.step("waiting for the service to commit")
	r.workWhenCommitIsDue(i)
	r.await(r.reference.commitTime(), i.hasEnded)
	// This is enough for a timer that is overdue.
	const commitsWithin = time.Second
	r.runInSlices(i, func(ran time.Duration, _ error) bool { return r.isComplete() || ran > commitsWithin })
	return true
}

// workWhenCommitIsDue lets a frozen instance do half of its inputs around the time of the baseline's first commit.
//
// A timer that is overdue fires as soon as the instance wakes up, and whatever the instance was waiting for is over by
// then too. Only a timer that fires by itself finds a service in the middle of one record.
func (r *run) workWhenCommitIsDue(i *instance) {
	// Shorter work could not be timed.
	const shortest = 500 * time.Millisecond
	if r.reference.workTime < shortest || !r.reference.commits() {
		return
	}
	r.await(time.Until(i.connected.Add(r.reference.firstCommit-r.reference.workTime/4)), i.hasEnded)
	r.signal("SIGCONT", i.process.Thaw)
	r.awaitWork(func() bool { return i.hasEnded() || 2*len(r.work.missing) <= r.inputs.fed })
	r.signal("SIGSTOP", i.process.Freeze)
}

// crashBeforeCommit kills the service when it has done some inputs and their commit has not reached the broker.
func (r *run) crashBeforeCommit() {
	r.start()
	first := r.service
	held := false
	r.on.committing = func(i *instance, call *wire.Call) {
		if i == first {
			held = true
			first.hold(call)
		}
	}
	r.feed()
	r.step("waiting for the service to commit")
	if !r.awaitWork(func() bool { return held || !r.reference.commits() && r.isComplete() }) {
		return
	}
	// A service that does not wait for its outputs may commit before the first of them is stored.
	r.await(r.reference.quiet(), func() bool { return len(r.work.seen) > 0 || r.reference.transactional })
	r.kill(first)
	if held {
		r.provoked("The service was killed while its first commit was on the way, and the commit was discarded.")
	} else {
		r.provoked("The service was killed when it had done its inputs and committed nothing.")
	}
}

// shutdown sends SIGTERM when the service has just sent its first output, and delays that output.
func (r *run) shutdown() {
	// The grace period is the one that Kubernetes gives by default.
	const delay, grace = 3 * time.Second, 30 * time.Second
	r.start()
	first := r.service
	terminate := func(circumstance string) {
		if !first.dismissed && !first.hasEnded() && r.signal("SIGTERM", first.process.Terminate) {
			first.dismissed = true
			r.provoked("The service got SIGTERM %s.", circumstance)
		}
	}
	r.on.output = func(o *output) {
		if o.instance == first {
			first.hold(o.call)
			terminate("while its output was delayed by " + text.Duration(delay))
		}
	}
	if r.reference.expected.includesTopics() {
		r.feed()
		r.awaitWork(func() bool { return first.dismissed })
	} else if r.freezeAtWork(first) {
		terminate("when it had begun its work")
		r.signal("SIGCONT", first.process.Thaw)
	}
	if r.moment == 0 {
		return
	}
	r.step("waiting for the service to shut down")
	if r.await(delay, first.hasEnded) {
		return
	}
	r.on.output = nil
	first.gate.Open()
	if !r.await(grace-delay, first.hasEnded) && r.halted == nil {
		r.kill(first)
		r.tell("It was still running after %s, and was killed.", text.Duration(grace))
	}
}
