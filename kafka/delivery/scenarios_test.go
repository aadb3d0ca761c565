//go:build unix

package delivery_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"batchscope/demo/cluster"
	"batchscope/kafka"
	"batchscope/kafka/delivery"
	"batchscope/kafka/delivery/process"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/journal"
)

// rig tests the service of service_test.go.
type rig struct {
	*delivery.Test
	command process.Command
	// shared, if set, is the cluster of all scenarios.
	shared    *kafka.Cluster
	reference *delivery.Reference
}

func newRig(t *testing.T, traits string) *rig {
	var runner process.Runner
	t.Cleanup(runner.Close)
	r := &rig{command: process.Command{Args: []string{os.Args[0]}, Env: []string{traitsVariable + "=" + traits}}}
	r.Test = &delivery.Test{
		Topic: "orders", Records: 30,
		Input: func(id string) (delivery.Input, error) {
			return delivery.Input{Key: []byte(id), Value: []byte(`{"id":` + id + `}`)}, nil
		},
		Start: func(bootstrap string, output io.Writer) (delivery.Process, error) {
			return runner.Start(r.command.WithBootstrap(bootstrap).With("{in}", r.Topic, "IN"), output)
		},
	}
	return r
}

func (r *rig) withTable(t *testing.T) *rig {
	table := kafkatest.NewFolder(t).Path("table")
	r.command = r.command.With("{table}", table, "TABLE")
	r.Done = func(context.Context) ([]byte, error) { return os.ReadFile(table) }
	return r
}

func (r *rig) site(t *testing.T) delivery.Site {
	var output bytes.Buffer
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(output.String())
		}
	})
	site := delivery.Site{Cluster: r.shared, Journal: &journal.Journal{}, Output: &output}
	if r.shared == nil {
		brokers, err := cluster.StartBrokers(cluster.Options{CreateTopics: true, FenceCrashedAfter: 300 * time.Millisecond})
		kafkatest.Must(t, err)
		t.Cleanup(brokers.Close)
		site.Brokers, site.Cluster = brokers, kafkatest.At(t, brokers.Addresses).Cluster()
	}
	return site
}

func (r *rig) baseline(t *testing.T) (result delivery.Result) {
	result, r.reference = r.Baseline(t.Context(), r.site(t))
	return result
}

// verdicts has, for each scenario, a verdict or the kind of its failure, and then words of its evidence after a colon.
type verdicts map[delivery.Scenario]string

func (r *rig) expect(t *testing.T, want verdicts) {
	check(t, r.baseline(t), "pass")
	if t.Failed() {
		return
	}
	for _, scenario := range delivery.Scenarios {
		if want[scenario] == "" {
			continue
		}
		t.Run(string(scenario), func(t *testing.T) {
			if r.shared == nil {
				t.Parallel()
			}
			result := r.Run(t.Context(), scenario, r.reference, r.site(t))
			check(t, result, want[scenario])
			if judged := result.Verdict == delivery.Pass || result.Verdict == delivery.Fail; judged {
				kafkatest.Equal(t, "the number of inputs", result.Inputs, r.Records)
			}
		})
	}
}

func check(t *testing.T, result delivery.Result, want string) {
	t.Helper()
	kind, words, _ := strings.Cut(want, ": ")
	got := string(result.Verdict)
	switch {
	case result.Verdict != delivery.Fail:
	case len(result.Lost) > 0:
		got = "lost"
	case len(result.Stuck) > 0:
		got = "stuck"
	case len(result.Unexpected) > 0:
		got = "unexpected"
	case len(result.Repeated) > 0:
		got = "repeated"
	}
	if got != kind || !strings.Contains(strings.Join(result.Evidence, " "), words) {
		t.Errorf("want %s, got %+v", want, result)
	}
	if result.Verdict == delivery.Fail && result.Advice == "" {
		t.Errorf("%s has failed with no advice", result.Scenario)
	}
}

func TestATransactionalServicePassesEveryScenario(t *testing.T) {
	t.Parallel()
	r, want := newRig(t, "transactional"), verdicts{}
	r.ExactlyOnce = true
	for _, scenario := range delivery.Scenarios[1:] {
		want[scenario] = "pass: No input was lost or repeated"
	}
	r.expect(t, want)
}

func TestAServiceThatCommitsByTimerLosesItsOutputs(t *testing.T) {
	t.Parallel()
	newRig(t, "commits-by-timer acks-1 reads-uncommitted starts-at-end").expect(t, verdicts{
		delivery.Crash:        "lost: The group orders-group committed orders partition",
		delivery.Shutdown:     "lost: SIGTERM",
		delivery.RefusedWrite: "lost: the output was already refused",
		delivery.LeaderCrash:  "lost: that its followers had not copied",
		delivery.Aborted:      "unexpected: processed 30 of the aborted inputs",
		delivery.LateStart:    "lost: skipped 30 inputs",
	})
}

func TestAnAtLeastOnceServiceRepeatsAndLosesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "filters dead-letters exits-on-bad-record starts-at-end")
	r.ExactlyOnce = true
	r.expect(t, verdicts{
		delivery.Crash:             "pass: It had committed nothing early",
		delivery.RefusedWrite:      "pass: to orders.dlq instead",
		delivery.CrashBeforeCommit: "repeated: more often than in the baseline",
		delivery.Zombie:            "repeated: a second instance had taken over",
		delivery.BadRecord:         "stuck: crash loop",
	})
}

func TestWorkOutsideKafkaIsJudgedByDone(t *testing.T) {
	t.Parallel()
	for traits, want := range map[string]verdicts{
		"commits-by-timer": {delivery.Crash: "lost: whose work was never done"},
		"": {
			delivery.Crash: "pass", delivery.Shutdown: "pass", delivery.RefusedWrite: "not-applicable",
			delivery.CrashBeforeCommit: "pass: At-least-once delivery allows that",
		},
	} {
		t.Run(traits, func(t *testing.T) {
			t.Parallel()
			newRig(t, traits).withTable(t).expect(t, want)
		})
	}
}

func TestAServiceThatExitsAfterEachBatchIsRestarted(t *testing.T) {
	t.Parallel()
	newRig(t, "exits-after-a-batch").expect(t, verdicts{delivery.Crash: "pass", delivery.LateStart: "pass"})
}

func TestAFilterThatRemembersItsInputsIsNotFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t, "filters remembers").withTable(t)
	r.Done = nil
	r.expect(t, verdicts{delivery.Crash: "not-tested: may remember that it has seen them"})
}

func TestWithADatabaseTheOffsetsGoOnFromOneScenarioToTheNext(t *testing.T) {
	t.Parallel()
	newRig(t, "").withTable(t).expect(t, verdicts{delivery.BadRecord: "pass: at offset 1"})
}

func TestScenariosCanShareACluster(t *testing.T) {
	t.Parallel()
	broker := kafkatest.Embedded(t)
	r := newRig(t, "acks-1")
	r.shared, r.Topic = broker.Cluster(), broker.Topic(3)
	r.command = r.command.With("{out}", broker.Topic(1), "OUT")
	// The service begins with this record, which is not one of the test's.
	broker.Write(r.Topic, kafkatest.Values(0, `{"id":1}`)...)
	r.expect(t, verdicts{
		delivery.LeaderCrash: "lost: Simulated",
		delivery.LateStart:   "pass: No input was lost or repeated",
	})
}

func TestABaselineThatShowsNothingIsNotTested(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*testing.T, *rig){
		"ended (exit status 3) without connecting": func(_ *testing.T, r *rig) {
			r.command.Args = []string{"sh", "-c", "exit 3"}
		},
		"did not connect within 300 ms": func(_ *testing.T, r *rig) {
			r.command.Args, r.StartTimeout = []string{"sleep", "600"}, 300*time.Millisecond
		},
		"ended (exit status 1) on its inputs": func(_ *testing.T, r *rig) {
			r.Input = func(id string) (delivery.Input, error) { return delivery.Input{Value: []byte("<" + id)}, nil }
		},
		"The --done command failed: no such table": func(_ *testing.T, r *rig) {
			r.Done = func(context.Context) ([]byte, error) { return nil, errors.New("no such table") }
		},
		"a filtered input could not be told from a lost one": func(t *testing.T, r *rig) { r.withTable(t) },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "filters exits-on-bad-record")
			change(t, r)
			check(t, r.baseline(t), "not-tested: "+want)
			if r.reference != nil {
				t.Error("the other scenarios would be judged by this baseline")
			}
		})
	}
}

// unsignalled is a process on a system that can only kill it.
type unsignalled struct{ delivery.Process }

func (unsignalled) Terminate() error { return errors.ErrUnsupported }
func (unsignalled) Freeze() error    { return errors.ErrUnsupported }

func TestAScenarioThatNeedsAMissingSignalIsNotTested(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	start := r.Start
	r.Start = func(bootstrap string, output io.Writer) (delivery.Process, error) {
		p, err := start(bootstrap, output)
		return unsignalled{p}, err
	}
	r.expect(t, verdicts{delivery.Shutdown: "not-tested: needs SIGTERM", delivery.Zombie: "not-tested: needs SIGSTOP"})
}
