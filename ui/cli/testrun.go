package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/producer"
	"batchscope/kafka/task"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/recording"
)

// outcome is a scenario's result, with the files that were kept.
type outcome struct {
	delivery.Result
	// recording and output are paths, or "".
	recording, output string
	// warnings say what is missing from the files.
	warnings []string
}

func notTested(scenario delivery.Scenario, reason string) outcome {
	return outcome{Result: delivery.Result{Scenario: scenario, Verdict: delivery.NotTested, Evidence: []string{reason}}}
}

// testRun runs the scenarios of one command line.
type testRun struct {
	*shared
	test     *delivery.Test
	sites    testSites
	files    *testFiles
	parallel int
	// inputCaveat is added to the advice on a baseline in which the service did not cope with its inputs.
	inputCaveat string
	progress    *testProgress
}

// runAndReport prints each outcome as soon as those before it are known. The first scenario is the baseline.
func (r *testRun) runAndReport(interrupt context.Context, scenarios []delivery.Scenario) error {
	began := time.Now()
	ctx, stop := context.WithCancel(interrupt)
	defer stop()
	r.progress = startTestProgress(r.Err, r.piped)
	defer r.progress.close()
	r.test.Progress = r.progress.update
	var outcomes []outcome
	var unprinted error
	for _, pending := range r.start(ctx, scenarios) {
		o := <-pending
		outcomes = append(outcomes, o)
		r.progress.aside(func() {
			for _, warning := range o.warnings {
				r.warn(warning)
			}
			if unprinted == nil {
				unprinted = r.printOutcome(o)
			}
		})
		if unprinted != nil {
			stop()
		}
	}
	took := time.Since(began)
	if unprinted == nil && !r.json {
		writeWrapped(r.Out, terminalWidth(r.Out), "", summarizeTest(outcomes, took))
	}
	failed := slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.Verdict.Good() })
	if unprinted != nil {
		r.warn("the test was stopped, because its results cannot be printed: " + unprinted.Error())
		failed = true
	}
	if r.files.junit != nil {
		if err := writeJUnit(r.files.junit, r.test.Topic, outcomes, began, took); err != nil {
			r.warn("failed to write the JUnit report: " + err.Error())
			failed = true
		}
	}
	switch {
	case failed && interrupt.Err() != nil:
		return interrupt.Err()
	case failed:
		return errReported
	}
	return nil
}

func (r *testRun) printOutcome(o outcome) error {
	out := r.results()
	if !r.json {
		writeOutcome(out, terminalWidth(r.Out), o)
	} else if err := newJSONEncoder(out).Encode(newOutcomeJSON(o)); err != nil {
		return err
	}
	return out.Flush()
}

// start runs the scenarios in the background. Each channel gives the outcome of one, even if ctx ends.
func (r *testRun) start(ctx context.Context, scenarios []delivery.Scenario) []chan outcome {
	pending := make([]chan outcome, len(scenarios))
	for i := range pending {
		pending[i] = make(chan outcome, 1)
	}
	task.Go(func() {
		var reference *delivery.Reference
		pending[0] <- r.runScenario(delivery.Baseline, func(site delivery.Site) (result delivery.Result) {
			result, reference = r.test.Baseline(ctx, site)
			if reference == nil && result.Inputs > 0 && ctx.Err() == nil {
				result.Advice = strings.TrimSpace(r.inputCaveat + " " + result.Advice)
			}
			return result
		})
		slots := make(chan struct{}, min(r.parallel, len(scenarios)))
		for i := 1; i < len(scenarios); i++ {
			slots <- struct{}{}
			task.Go(func() {
				defer func() { <-slots }()
				pending[i] <- r.runAfterBaseline(ctx, scenarios[i], reference)
			})
		}
	})
	return pending
}

func (r *testRun) runAfterBaseline(
	ctx context.Context, scenario delivery.Scenario, reference *delivery.Reference,
) outcome {
	switch {
	case ctx.Err() != nil:
		return notTested(scenario, "Not run, because the test was interrupted.")
	case reference == nil:
		return notTested(scenario, "Not run, because it needs a working baseline.")
	}
	return r.runScenario(scenario, func(site delivery.Site) delivery.Result {
		return r.test.Run(ctx, scenario, reference, site)
	})
}

// runScenario calls run at a new site, and saves the traffic and the service's output.
func (r *testRun) runScenario(scenario delivery.Scenario, run func(delivery.Site) delivery.Result) (o outcome) {
	r.progress.begin(scenario)
	defer r.progress.end(scenario)
	site, source, stop, err := r.sites.open()
	if err != nil {
		return notTested(scenario, "Not run: "+err.Error()+".")
	}
	defer stop()
	o.recording, o.output = r.files.recording(scenario), r.files.output(scenario)
	log, err := createServiceLog(o.output)
	if err != nil {
		return notTested(scenario, "Not run, because the service's output cannot be saved: "+err.Error()+".")
	}
	site.Output = log
	finishRecording, err := source.Record(o.recording, recording.Header{
		Program: r.Version, Topic: r.test.Topic, Client: producer.ClientOf(site.Cluster), Proxy: true,
	})
	if err != nil {
		// Nothing has been written to it.
		_, _ = log.Close(), os.Remove(o.output)
		return notTested(scenario, "Not run, because it cannot be recorded: "+err.Error()+".")
	}

	o.Result = run(site)

	if o.Moment != 0 {
		mark := markOf(o.Result, r.test.Topic, mostWritten(site.Journal.Snapshot()))
		site.Journal.Append(event.Event{At: event.Now(), Mark: mark})
	}
	if written, err := finishRecording(); err != nil {
		o.warnings = append(o.warnings, fmt.Sprintf("the recording of %s is incomplete and ends after %s: %v",
			scenario, text.Plural(written.Events, "event"), err))
	} else if written.Dropped > 0 {
		o.warnings = append(o.warnings, fmt.Sprintf("%s of %s arrived too fast to be recorded. "+
			"The recording marks the gaps", text.Plural(written.Dropped, "event"), scenario))
	}
	if err := log.Close(); err != nil {
		o.warnings = append(o.warnings, fmt.Sprintf("the service's output in %s is incomplete: %v", scenario, err))
	}
	r.files.discardUnneeded(&o)
	return o
}
