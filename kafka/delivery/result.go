package delivery

import (
	"time"

	"batchscope/kafka/traffic/event"
)

// Verdict is the outcome of a scenario. The names are part of the command's contract.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	// NotApplicable means that the failure cannot happen to this service, such as a refused write if it writes nothing.
	NotApplicable Verdict = "not-applicable"
	// NotTested means that the failure never took effect, or that its outcome could not be judged.
	NotTested Verdict = "not-tested"
)

// Good reports whether the verdict allows an exit code of 0.
func (v Verdict) Good() bool { return v == Pass || v == NotApplicable }

// Result is what a scenario has shown. Its texts may hold names and output from outside.
type Result struct {
	Scenario Scenario
	Verdict  Verdict
	// Inputs is the number of inputs that were sent.
	Inputs int
	// Lost inputs lack an output, and the service has moved past them. Stuck inputs lack one, and it has not.
	// Repeated inputs have more outputs than in the baseline. Unexpected ones have an output and should have none.
	// Each list has the inputs' numbers, in the order in which they were sent.
	Lost, Stuck, Repeated, Unexpected []string
	// Evidence says what was done and what was seen, in one or more sentences for each item.
	Evidence []string
	// Advice is the cure for a failure, or what to change so that the scenario can be tested.
	Advice string
	// Printed has the last lines that the service printed, if they may explain the verdict.
	Printed []string
	// Moment is when the failure was provoked, or 0 if it never was.
	Moment event.Time
	Took   time.Duration
}
