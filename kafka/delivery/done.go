package delivery

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"time"
)

// polling is the state of the calls to Test.Done, which never overlap.
type polling struct {
	call *job
	// next is when the next call is due. A slow command is called less often.
	next time.Time
	// paused means that a scenario makes the calls itself.
	paused bool
	// longest is the time of the slowest call that has succeeded.
	longest time.Duration
}

func (p *polling) isIdle() bool { return p.call == nil || p.call.done }

// pollDone keeps asking Test.Done what the service has done. It ignores failures, since the database may not exist yet
// or may be locked. Only the answer at the end of a scenario is judged.
func (r *run) pollDone() {
	p := &r.polling
	if r.Done != nil && r.inputs.fed > 0 && !p.paused && p.isIdle() && time.Now().After(p.next) {
		r.callDone(forever)
	}
}

func (r *run) callDone(limit time.Duration) {
	numbers := r.inputs.numbers
	r.polling.call = r.background(func() error {
		ctx, cancel := context.WithTimeout(r.ctx, limit)
		defer cancel()
		began := time.Now()
		lines, err := r.Done(ctx)
		took, counts := time.Since(began), numbers.inLines(lines)
		r.post(func() {
			r.polling.next = time.Now().Add(min(100*time.Millisecond+took, time.Second))
			if err == nil {
				r.polling.longest = max(r.polling.longest, took)
				r.noteDone(counts)
			}
		})
		return err
	})
}

// askDone calls Test.Done now, and waits for the answer.
func (r *run) askDone(limit time.Duration) error {
	if !r.await(forever, r.polling.isIdle) {
		return nil
	}
	r.callDone(limit)
	r.await(forever, r.polling.isIdle)
	return r.polling.call.err
}

// countDone adds the final answer of Test.Done to a tally.
func (r *run) countDone(into tally) {
	if r.Done == nil {
		return
	}
	r.polling.paused = true
	if err := r.askDone(forever); err != nil && r.ctx.Err() == nil {
		r.stop(halt{
			verdict: NotTested, evidence: fmt.Sprintf("The --done command failed: %v.", err),
			advice: "It must exit with code 0, and print a line with the input's number for each time that an input was done.",
		})
	}
	if counts := r.work.seen[doneSink]; len(counts) > 0 {
		into[doneSink] = counts
	}
}

// freezeAtWork feeds a service that writes no records, and leaves it frozen when it has just begun its work.
// It reports whether the service got that far.
func (r *run) freezeAtWork(i *instance) bool {
	if r.halted != nil || !r.signal("SIGSTOP", i.process.Freeze) {
		return false
	}
	r.feed()
	r.step("waiting for the service to begin")
	// If --done has worked and fails now, the frozen service has the database's lock.
	worked, begun := false, false
	r.runInSlices(i, func(ran time.Duration, err error) bool {
		worked = worked || err == nil
		begun = r.hasBegun() || worked && err != nil
		return begun || ran > r.reference.patience()
	})
	if r.isComplete() {
		r.tell("The service did all of its inputs before it could be interrupted. More --records may prevent that.")
	}
	if !begun {
		r.signal("SIGCONT", i.process.Thaw)
	}
	r.work.advance()
	return r.halted == nil && (begun || i.hasEnded())
}

// runInSlices lets a frozen instance run for very short times, and asks Test.Done after each. A service can do all of
// its inputs in less time than one such call takes. enough is given the sum of the slices, and the call's error.
func (r *run) runInSlices(i *instance, enough func(ran time.Duration, err error) bool) {
	const shortest, longest = 500 * time.Microsecond, time.Second
	r.polling.paused = true
	defer func() { r.polling.paused = false }()
	for slice, ran := shortest, time.Duration(0); r.halted == nil && !i.hasEnded(); {
		began := time.Now()
		r.signal("SIGCONT", i.process.Thaw)
		time.Sleep(slice)
		r.signal("SIGSTOP", i.process.Freeze)
		ran += slice
		if enough(ran, r.askDone(time.Second+2*r.reference.doneTime)) {
			return
		}
		// The slices grow faster if the calls are slow, so that the service's group does not drop it.
		growth := max(1.2, 1+time.Since(began).Seconds())
		slice = min(time.Duration(growth*float64(slice)), longest)
	}
}

// inLines counts the lines that have each input's number.
func (n numbers) inLines(text []byte) map[int]int {
	counts := map[int]int{}
	for line := range bytes.Lines(text) {
		for _, input := range n.in(line) {
			counts[input]++
		}
	}
	return counts
}

func (r *run) noteDone(counts map[int]int) {
	switch {
	case maps.Equal(counts, r.work.seen[doneSink]):
	case len(counts) == 0:
		delete(r.work.seen, doneSink)
	default:
		r.work.seen[doneSink] = counts
		r.work.noteOutput()
	}
}
