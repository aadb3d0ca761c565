package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka/admin/topics"
	"batchscope/kafka/delivery"
	"batchscope/kafka/delivery/process"
	"batchscope/kafka/task"
)

// The values of --expect.
const (
	atLeastOnce = "at-least-once"
	exactlyOnce = "exactly-once"
)

const allScenarios = "all"

type testFlags struct {
	inputs        inputFlags
	topic         string
	records       int
	done, expect  string
	scenarios     []string
	parallel      int
	startTimeout  time.Duration
	junit, record string
	yes           bool
}

func (s *shared) testCommand() *cobra.Command {
	var f testFlags
	command := &cobra.Command{
		Use:   "test --in TOPIC -- COMMAND ARGS",
		Short: "Test whether failures make a service lose or repeat records",
		Long: `Runs your service behind the proxy, sends numbered inputs to the topic that it
reads, and provokes one failure in each scenario. It then counts how often each
input was done. An input is done once for each committed record that the service
writes with the input's number in it, or for each such line that --done prints.

The baseline runs first, with no failure, and shows what to expect. Each
scenario gets a new embedded cluster, unless you specify a cluster and --yes.
The exit code is 1 if a scenario fails or could not be tested.

The proxy's address replaces {bootstrap} in the arguments, and is also set in
KAFKA_BOOTSTRAP_SERVERS and SPRING_KAFKA_BOOTSTRAP_SERVERS. The Schema
Registry's URL replaces {registry}.`,
		Example: `  # Check that a service which reads orders loses none of them.
  batchscope test --in orders -- python billing.py {bootstrap}

  # Check that it also repeats none, and write a report for CI.
  batchscope test --in orders --expect exactly-once --junit report.xml \
    -- java -jar billing.jar

  # Test a service that writes to a database.
  batchscope test --in orders --value '{"order":"{{id}}","total":5}' \
    --done 'sqlite3 shop.db "select id from paid"' -- ./billing`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("test requires the command that runs your service, " +
					"as in: batchscope test --in orders -- python app.py")
			}
			if command.ArgsLenAtDash() != 0 {
				return fmt.Errorf("put -- before the command to run, as in: batchscope test --in TOPIC -- %s", args[0])
			}
			return nil
		},
		RunE: s.action(func(ctx context.Context, args []string) error { return s.runTest(ctx, &f, args) }),
	}
	flags := command.Flags()
	flags.StringVar(&f.topic, "in", "", "send the inputs to `TOPIC`, which the service reads (required)")
	f.inputs.declare(command)
	flags.IntVar(&f.records, "records", delivery.DefaultRecords, "send `N` inputs in each scenario")
	flags.StringVar(&f.done, "done", "", "for work outside Kafka, a shell `COMMAND` that prints a line with an "+
		"input's number for each time that the input was done")
	flags.StringVar(&f.expect, "expect", atLeastOnce,
		"the `GUARANTEE` to test: "+atLeastOnce+", or "+exactlyOnce+", which also fails if an input is repeated")
	flags.StringSliceVar(&f.scenarios, "scenario", nil, "run the scenario `NAME` after the baseline: "+
		strings.Join(scenarioChoices()[1:], ", ")+" (repeatable; default: those that --expect needs)")
	flags.IntVar(&f.parallel, "parallel", 1,
		"run up to `N` scenarios at once, each with its own instance of the service and its own embedded cluster")
	flags.DurationVar(&f.startTimeout, "start-timeout", delivery.DefaultStartTimeout,
		"wait up to `DURATION` for the service to connect, and as long again for it to fetch")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit XML report to `FILE`")
	flags.StringVar(&f.record, "record", "", "keep each scenario's recording and the service's output in `DIR` "+
		"(default: keep those of failures in a temporary folder)")
	flags.BoolVar(&f.yes, "yes", false, "allow the test to write to the cluster that you specify")
	s.completeTestFlags(command)
	return command
}

func (s *shared) completeTestFlags(command *cobra.Command) {
	for name, complete := range map[string]cobra.CompletionFunc{
		"in":       s.onCluster(topicNames),
		"expect":   cobra.FixedCompletions([]string{atLeastOnce, exactlyOnce}, cobra.ShellCompDirectiveNoFileComp),
		"scenario": cobra.FixedCompletions(scenarioChoices(), cobra.ShellCompDirectiveNoFileComp),
		"record":   cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	} {
		// It fails only for a flag that the command lacks.
		_ = command.RegisterFlagCompletionFunc(name, complete)
	}
	command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
}

func scenarioChoices() (names []string) {
	for _, scenario := range delivery.Scenarios {
		names = append(names, string(scenario))
	}
	return append(names, allScenarios)
}

func (f *testFlags) check() error {
	switch {
	case f.topic == "":
		return misuse("test requires --in TOPIC, the topic that your service reads")
	case f.records < delivery.FewestRecords || f.records > delivery.MostRecords:
		return badFlag("records", fmt.Errorf("must be from %d to %d", delivery.FewestRecords, delivery.MostRecords))
	case f.startTimeout <= 0:
		return badFlag("start-timeout", errors.New("must be more than 0"))
	case f.parallel < 1:
		return badFlag("parallel", errors.New("must be at least 1"))
	}
	if err := topics.CheckName(f.topic); err != nil {
		return badFlag("in", err)
	}
	return checkChoice("expect", f.expect, []string{atLeastOnce, exactlyOnce})
}

// chosenScenarios lists the scenarios in the order in which they run. The first is the baseline.
func (f *testFlags) chosenScenarios() ([]delivery.Scenario, error) {
	var named []delivery.Scenario
	if f.scenarios == nil {
		named = delivery.Defaults(f.expect == exactlyOnce)
	}
	for _, name := range f.scenarios {
		name = strings.TrimSpace(name)
		if err := checkChoice("scenario", name, scenarioChoices()); err != nil {
			return nil, err
		}
		named = append(named, delivery.Scenario(name))
	}
	return slices.DeleteFunc(slices.Clone(delivery.Scenarios), func(scenario delivery.Scenario) bool {
		chosen := slices.Contains(named, scenario) || slices.Contains(named, allScenarios)
		return !chosen && scenario != delivery.Baseline
	}), nil
}

// checkProgram refuses a program that cannot be found or run.
func checkProgram(name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return usageError{fmt.Errorf("cannot run %q: %w", name, err)}
}

func (s *shared) runTest(ctx context.Context, f *testFlags, args []string) error {
	if err := f.check(); err != nil {
		return err
	}
	scenarios, err := f.chosenScenarios()
	if err != nil {
		return err
	}
	files, err := openTestFiles(ctx, f.record, f.junit, scenarios)
	if err != nil {
		return err
	}
	defer files.close()
	if err := checkProgram(args[0]); err != nil {
		return err
	}
	sites, err := s.testSites(f, scenarios)
	if err != nil {
		return err
	}
	inputs, err := f.inputs.prepare(s, f.topic, process.Command{Args: args})
	if err != nil {
		return err
	}
	defer inputs.close()
	if err := sites.checkTopic(ctx, f.topic); err != nil {
		return err
	}

	var runner process.Runner
	defer runner.Close()
	task.OnPanic(runner.Close)
	defer task.OnPanic(func() {})
	run := &testRun{
		shared: s, test: f.newTest(&runner, inputs), sites: sites, files: files,
		parallel: f.parallel, inputCaveat: inputs.caveat,
	}
	return run.runAndReport(ctx, scenarios)
}

func (f *testFlags) newTest(runner *process.Runner, inputs *testInputs) *delivery.Test {
	test := &delivery.Test{
		Topic: f.topic, Records: f.records, Input: inputs.next,
		ExactlyOnce: f.expect == exactlyOnce, StartTimeout: f.startTimeout,
	}
	test.Start = func(bootstrap string, output io.Writer) (delivery.Process, error) {
		started, err := runner.Start(inputs.service.WithBootstrap(bootstrap), output)
		if err != nil {
			return nil, err
		}
		return started, nil
	}
	if f.done != "" {
		test.Done = func(ctx context.Context) ([]byte, error) {
			return runner.Shell(ctx, f.done, process.Limits{Time: 30 * time.Second, Output: 64 << 20})
		}
	}
	return test
}
