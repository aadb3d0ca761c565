package delivery

import (
	"context"
	"fmt"
	"sync"
	"time"

	"batchscope/kafka/task"
	"batchscope/kafka/traffic/event"
)

// run is one scenario at work.
//
// One goroutine owns all of it. A scenario is an ordinary sequence of steps on that goroutine, and whenever a step
// waits, the goroutine serves the calls that the proxy's filters post. Each filter waits for its call, so the service
// can be stopped at an exact request, and nothing here needs a lock.
//
// The first step that cannot go on sets halted. All later steps then do nothing.
type run struct {
	*Test
	site     Site
	scenario Scenario
	// reference is nil in the baseline.
	reference *Reference

	ctx    context.Context
	cancel context.CancelFunc
	calls  chan func()
	// working counts the goroutines that must have ended before the run returns.
	working sync.WaitGroup
	halted  *halt

	inputs  inputs
	places  places
	work    work
	on      hooks
	polling polling

	instances []*instance
	// service is the instance that is restarted when it ends, if supervised is set.
	service    *instance
	supervised bool
	// exits counts the times that the service has ended by itself, and idleExits those since it last did an input.
	exits, idleExits int
	printed          printed

	// moment is when the failure was provoked, and story says what was done.
	moment event.Time
	story  []string
	// mayRetry means that outputs may still come long after their inputs' commit.
	mayRetry bool

	began    time.Time
	progress Progress
}

// halt is the reason why a scenario cannot be judged.
type halt struct {
	verdict          Verdict
	evidence, advice string
	// showOutput means that the service's own output may explain it.
	showOutput bool
}

// Run runs a scenario other than the baseline. When it returns, every instance that it has started has ended.
func (t *Test) Run(ctx context.Context, scenario Scenario, reference *Reference, site Site) Result {
	r := t.newRun(ctx, scenario, reference, site)
	defer r.close()
	r.prepare()
	if r.halted == nil {
		scripts[scenario](r)
	}
	r.settle()
	return r.conclude(r.judge(r.finish()))
}

// scripts has what each scenario does before the service is left to finish its work.
var scripts = map[Scenario]func(*run){
	Crash: (*run).crash, Shutdown: (*run).shutdown, RefusedWrite: (*run).refuseWrite, LeaderCrash: (*run).crashLeader,
	CrashBeforeCommit: (*run).crashBeforeCommit, LostAck: (*run).loseAck, Rebalance: (*run).rebalance,
	Zombie: (*run).zombie, Aborted: (*run).feedAborted, LateStart: (*run).startLate, BadRecord: (*run).feedBadRecord,
}

func (t *Test) newRun(ctx context.Context, scenario Scenario, reference *Reference, site Site) *run {
	r := &run{
		Test: t, site: site, scenario: scenario, reference: reference, calls: make(chan func()),
		places: newPlaces(), work: newWork(), began: time.Now(),
	}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.printed.to = site.Output
	r.progress = Progress{Scenario: scenario, Inputs: t.Records}
	return r
}

func (r *run) close() {
	r.cancel()
	for _, i := range r.instances {
		r.kill(i)
		r.release(i)
	}
	r.working.Wait()
	for _, i := range r.instances {
		i.proxy.Close(0)
	}
}

// post has the run's goroutine call act, and waits for that. Once the run is over, act is not called.
func (r *run) post(act func()) {
	done := make(chan struct{})
	select {
	case r.calls <- func() { defer close(done); act() }:
		<-done
	case <-r.ctx.Done():
	}
}

// await serves the filters and supervises the service until a condition holds. It reports false if the limit is
// reached first, or if the run has halted.
func (r *run) await(limit time.Duration, condition func() bool) bool {
	const checkEvery = 20 * time.Millisecond
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	deadline := time.Now().Add(limit)
	for r.halted == nil {
		select {
		case call := <-r.calls:
			call()
		case <-r.ctx.Done():
			r.interrupted()
		case now := <-ticker.C:
			r.countMissing()
			r.supervise()
			r.pollDone()
			if r.halted == nil && condition() {
				return true
			}
			if now.After(deadline) {
				return false
			}
		}
	}
	return false
}

// forever is the limit of a wait whose condition has time limits of its own.
const forever = 1000 * time.Hour

// pause lets the service work for a time.
func (r *run) pause(d time.Duration) { r.await(d, func() bool { return false }) }

// job is work that runs beside the scenario.
type job struct {
	done bool
	err  error
}

func (r *run) background(work func() error) *job {
	j := &job{}
	r.working.Go(func() {
		defer task.Guard()
		err := work()
		r.post(func() { j.done, j.err = true, err })
	})
	return j
}

// step tells the user what the scenario is doing now.
func (r *run) step(phrase string) { r.report(phrase, r.progress.Done) }

func (r *run) report(step string, done int) {
	changed := step != r.progress.Step || done != r.progress.Done
	r.progress.Step, r.progress.Done = step, done
	if changed && r.Progress != nil && r.halted == nil {
		r.Progress(r.progress)
	}
}

// provoked notes that the failure has taken effect, and says what was done.
func (r *run) provoked(format string, args ...any) {
	if r.moment == 0 {
		r.moment = event.Now()
	}
	r.tell(format, args...)
}

// tell adds a sentence to the evidence.
func (r *run) tell(format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	r.story = append(r.story, sentence)
	r.printed.note(sentence)
}

func (r *run) stop(why halt) {
	if r.halted == nil {
		r.halted = &why
	}
}

func (r *run) interrupted() { r.stop(halt{verdict: NotTested, evidence: "The test was interrupted."}) }

func (r *run) notApplicable(evidence string) {
	r.stop(halt{verdict: NotApplicable, evidence: evidence})
}

// check halts the run if one of the test's own actions has failed. what completes "The test could not".
func (r *run) check(what string, err error) (ok bool) {
	switch {
	case r.ctx.Err() != nil:
		r.interrupted()
	case err != nil:
		r.stop(halt{verdict: NotTested, evidence: fmt.Sprintf("The test could not %s: %v.", what, err)})
	}
	return r.halted == nil
}

// conclude completes a result, or replaces its verdict if the run has halted.
func (r *run) conclude(result Result) Result {
	if why := r.halted; why != nil {
		result = Result{Verdict: why.verdict, Evidence: append(r.story, why.evidence), Advice: why.advice}
		if why.showOutput {
			result.Printed = r.printed.lastLines()
		}
	}
	result.Scenario, result.Inputs, result.Moment = r.scenario, r.inputs.fed, r.moment
	result.Took = time.Since(r.began)
	return result
}
