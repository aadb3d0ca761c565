package cli

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"batchscope/kafka/delivery"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
)

var sampleOutcomes = []outcome{
	{Result: delivery.Result{
		Scenario: delivery.Baseline, Verdict: delivery.Pass, Inputs: 60, Took: 3210 * time.Millisecond,
		Evidence: []string{"For 60 inputs, the service wrote 60 outputs to payments."},
	}},
	{Result: delivery.Result{
		Scenario: delivery.Crash, Verdict: delivery.Fail, Inputs: 60, Took: 12 * time.Second, Moment: 5,
		Lost:     []string{"100000000001", "100000000002", "100000000003", "100000000004", "100000000005"},
		Repeated: []string{"100000000009"},
		Evidence: []string{"The service was killed at a commit.", "Its commits passed 5 inputs."},
		Advice:   "Turn auto commit off, and commit only after the producer has flushed every output.",
		Printed:  []string{"\x1b[31mboom\x00 ]]> <a> & \xff\ufffe", "\tat Main"},
	}, recording: "my runs/crash.jsonl", output: "my runs/crash.log"},
	{Result: delivery.Result{
		Scenario: delivery.RefusedWrite, Verdict: delivery.NotApplicable, Took: time.Millisecond,
		Evidence: []string{"The service writes nothing to Kafka."},
	}},
	notTested(delivery.CrashBeforeCommit, "Not run, because the test was interrupted."),
}

func renderOutcomes(width int, outcomes ...outcome) string {
	var out strings.Builder
	for _, o := range outcomes {
		writeOutcome(&out, width, o)
	}
	return out.String()
}

func TestAFailedScenarioExplainsItself(t *testing.T) {
	t.Parallel()
	outcomes := append([]outcome{}, sampleOutcomes...)
	outcomes[1].Printed = []string{"\x1b[31mboom", "\tat Main"}
	kafkatest.Equal(t, "the text", "\n"+renderOutcomes(80, outcomes...), `
baseline             pass              3.2 s  60 inputs
  For 60 inputs, the service wrote 60 outputs to payments.
crash                FAIL             12.0 s  60 inputs, 5 lost, 1 repeated
  The service was killed at a commit. Its commits passed 5 inputs.
  Lost:       100000000001, 100000000002, 100000000003 and 2 more
  Repeated:   100000000009
  Advice:     Turn auto commit off, and commit only after the producer has
              flushed every output.
  Printed:    \x1b[31mboom
                  at Main
  Replay:     batchscope replay 'my runs/crash.jsonl'
  Output:     my runs/crash.log

refused-write        not-applicable    0.0 s
  The service writes nothing to Kafka.
crash-before-commit  NOT-TESTED      Not run, because the test was interrupted.
`)
	kafkatest.Equal(t, "the summary", summarizeTest(outcomes, 15*time.Second),
		"4 scenarios in 15.0 s: 1 passed, 1 failed, 1 not tested, 1 not applicable.")
}

func TestOnlyPathsAreWiderThanTheTerminal(t *testing.T) {
	t.Parallel()
	for width := 40; width <= 100; width++ {
		for line := range strings.Lines(renderOutcomes(width, sampleOutcomes...)) {
			if ansi.StringWidth(line) > width && !strings.Contains(line, "my runs") {
				t.Errorf("at %d columns, a line is too long: %s", width, line)
			}
		}
	}
}

func TestAScenarioHasTheSameJSONFieldsWhateverItsVerdict(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	encoder := newJSONEncoder(&out)
	kafkatest.Must(t, encoder.Encode(newOutcomeJSON(sampleOutcomes[1])))
	kafkatest.Must(t, encoder.Encode(newOutcomeJSON(sampleOutcomes[3])))
	kafkatest.Equal(t, "the JSON", out.String(),
		`{"scenario":"crash","verdict":"fail","inputs":60,"lost":5,"repeated":1,"stuck":0,"unexpected":0,`+
			`"evidence":"The service was killed at a commit. Its commits passed 5 inputs.",`+
			`"advice":"Turn auto commit off, and commit only after the producer has flushed every output.",`+
			`"recording":"my runs/crash.jsonl","output":"my runs/crash.log","took_ms":12000,`+
			`"lost_ids":["100000000001","100000000002","100000000003","100000000004","100000000005"],`+
			`"repeated_ids":["100000000009"],"stuck_ids":[],"unexpected_ids":[]}`+"\n"+
			`{"scenario":"crash-before-commit","verdict":"not-tested","inputs":0,"lost":0,"repeated":0,"stuck":0,`+
			`"unexpected":0,"evidence":"Not run, because the test was interrupted.","advice":"",`+
			`"recording":null,"output":null,"took_ms":0,`+
			`"lost_ids":[],"repeated_ids":[],"stuck_ids":[],"unexpected_ids":[]}`+"\n")
}

func TestTheJUnitReportIsValidWhateverTheServicePrints(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	kafkatest.Must(t, writeJUnit(&out, "orders", sampleOutcomes, time.Unix(0, 0), 15*time.Second))
	var report junitReport
	kafkatest.Must(t, xml.Unmarshal([]byte(out.String()), &report))
	suite, cases := report.Suite, report.Suite.Cases
	kafkatest.Equal(t, "the counts", []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped}, []int{4, 1, 1, 1})
	kafkatest.Equal(t, "the pass", cases[0], junitCase{
		Name: "baseline", Class: "batchscope.orders", Time: "3.210",
		SystemOut: "For 60 inputs, the service wrote 60 outputs to payments.\n",
	})
	kafkatest.Equal(t, "the failure", cases[1].Failure.Message, "60 inputs, 5 lost, 1 repeated")
	kafkatest.Says(t, errors.New(cases[1].Failure.Text), "]]> <a> &", "Turn auto commit off", "batchscope replay")
	kafkatest.Equal(t, "the skip", cases[2].Skipped.Message, "The service writes nothing to Kafka.")
	kafkatest.Equal(t, "the error", cases[3].Error.Message, "Not run, because the test was interrupted.")
}

func TestProgressHasOneShortLineForEachRunningScenario(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	p := startTestProgress(&out, false)
	defer p.close()
	for _, scenario := range []delivery.Scenario{delivery.Crash, delivery.Shutdown, delivery.Zombie} {
		p.begin(scenario)
	}
	p.update(delivery.Progress{Scenario: delivery.Zombie, Step: "waiting for a commit", Done: 3, Inputs: 60})
	p.end(delivery.Shutdown)
	kafkatest.Equal(t, "the lines", p.lines(50, p.running[1].began.Add(7*time.Second)), []string{
		"crash                  7 s  starting\n",
		"zombie                 7 s  3/60 done, waiting f…\n",
	})
	p.aside(func() {})
	kafkatest.Equal(t, "what a pipe is given", out.String(), "")
}

type memoryFile struct{ strings.Builder }

func (*memoryFile) Close() error { return nil }

func TestLongOutputKeepsItsStartAndItsEnd(t *testing.T) {
	t.Parallel()
	for printed, want := range map[string]string{
		"abc":                  "abc",
		"abcdefg":              "abcdefg",
		"abcdefghijklmnopqrst": "abcd\n[batchscope: the output is too long, so 13 bytes are left out here]\nrst",
	} {
		var file memoryFile
		log := &serviceLog{file: &file, room: 4, tailSize: 3}
		for rest := printed; rest != ""; rest = rest[min(3, len(rest)):] {
			_, err := log.Write([]byte(rest[:min(3, len(rest))]))
			kafkatest.Must(t, err)
		}
		kafkatest.Must(t, log.Close())
		kafkatest.Equal(t, "the file", file.String(), want)
	}
}

func TestScenariosRunInOneOrderAfterTheBaseline(t *testing.T) {
	t.Parallel()
	chosen := func(expect string, names ...string) []delivery.Scenario {
		scenarios, err := (&testFlags{expect: expect, scenarios: names}).chosenScenarios()
		kafkatest.Must(t, err)
		return scenarios
	}
	kafkatest.Equal(t, "the default", chosen(atLeastOnce)[1:], delivery.Defaults(false))
	kafkatest.Equal(t, "the default for exactly once", chosen(exactlyOnce)[1:], delivery.Defaults(true))
	kafkatest.Equal(t, "all", chosen(atLeastOnce, "crash", "all"), delivery.Scenarios)
	kafkatest.Equal(t, "some", chosen(exactlyOnce, "zombie", " crash", "zombie"),
		[]delivery.Scenario{delivery.Baseline, delivery.Crash, delivery.Zombie})
}

func TestAMarkNamesTheTopicOnWhichTheFailureShows(t *testing.T) {
	t.Parallel()
	result := sampleOutcomes[1].Result
	kafkatest.Equal(t, "the mark of a crash", *markOf(result, "orders", "payments"), event.Mark{
		Moment: 100_005, Topic: "payments",
		Text: "The service was killed at a commit. Its commits passed 5 inputs. " +
			"Verdict: fail (60 inputs, 5 lost, 1 repeated).",
	})
	kafkatest.Equal(t, "the topic if nothing was written", markOf(result, "orders", "").Topic, "orders")
	inLog := map[delivery.Scenario]string{delivery.LeaderCrash: "payments", delivery.Aborted: "orders"}
	for scenario, topic := range inLog {
		result.Scenario = scenario
		mark := markOf(result, "orders", "payments")
		kafkatest.Equal(t, "the topic", mark.Topic, topic)
		kafkatest.Equal(t, "it opens on the log", mark.InLog, true)
	}
}
