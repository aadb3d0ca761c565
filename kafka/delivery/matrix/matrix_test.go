//go:build apache

// Package matrix runs batchscope test on the services in demo/apache/clients, and checks every verdict.
package matrix

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"batchscope/kafka/delivery"
	"batchscope/kafka/kafkatest"
)

var (
	matrixRuns     = flag.Int("matrix-runs", 0, "run the whole matrix of services and scenarios this many times")
	matrixApache   = flag.Bool("matrix-apache", false, "run the matrix on Apache Kafka, not on the embedded cluster")
	matrixServices = flag.String("matrix-services", "", "run only the services whose names match this `regexp`")
	matrixScenario = flag.String("matrix-scenario", "", "run only the baseline and the scenario with this `name`")
	matrixKeep     = flag.String("matrix-keep", "", "keep each run's results, recordings and output in this `folder`")
)

const clients = "../../../demo/apache/clients"

// TestAPartOfTheMatrix is short enough for every change.
func TestAPartOfTheMatrix(t *testing.T) {
	t.Parallel()
	for _, part := range []struct {
		name     string
		only     scenarios
		onApache bool
	}{
		{name: "python-defaults", only: scenarios{crash, refusedWrite}},
		{name: "python-cured", only: scenarios{crash, shutdown, refusedWrite, leaderCrash}},
		{name: "java-defaults", only: scenarios{crash}},
		{name: "java-cured", only: scenarios{leaderCrash}, onApache: true},
		{name: "python-transactional", only: scenarios{crashBeforeCommit, zombie}, onApache: true},
	} {
		s := matrix[slices.IndexFunc(matrix, func(s service) bool { return s.name == part.name })]
		s.only = part.only
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			runService(t, s, part.onApache, t.TempDir())
		})
	}
}

// TestTheWholeMatrix prints a table of all verdicts. The flag -parallel says how many services run at once.
//
//	go test -tags apache ./kafka/delivery/matrix -run WholeMatrix -timeout 0 -parallel 4 -v -matrix-runs 10
func TestTheWholeMatrix(t *testing.T) {
	if *matrixRuns == 0 {
		t.Skip("it is long, and needs -matrix-runs")
	}
	selected, err := regexp.Compile(*matrixServices)
	kafkatest.Must(t, err)
	services := slices.DeleteFunc(slices.Clone(matrix), func(s service) bool { return !selected.MatchString(s.name) })
	if *matrixScenario != "" {
		services = narrowed(services, delivery.Scenario(*matrixScenario))
	}
	if len(services) == 0 {
		t.Fatal("the flags select no service")
	}
	folder := *matrixKeep
	if folder == "" {
		folder = t.TempDir()
	}
	seen := tally{counts: map[cell]map[delivery.Verdict]int{}}
	t.Cleanup(func() { fmt.Print(seen.table(services)) })
	for run := 1; run <= *matrixRuns; run++ {
		for _, s := range services {
			name := fmt.Sprintf("%s.%d", s.name, run)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				seen.add(s, runService(t, s, *matrixApache, filepath.Join(folder, name)))
			})
		}
	}
}

// narrowed returns the services that run a scenario, with that scenario alone.
func narrowed(services []service, scenario delivery.Scenario) []service {
	var kept []service
	for _, s := range services {
		if slices.Contains(s.scenarios()[1:], scenario) {
			s.only = scenarios{scenario}
			kept = append(kept, s)
		}
	}
	return kept
}

// result is a line of batchscope test --json.
type result struct {
	Scenario delivery.Scenario `json:"scenario"`
	Verdict  delivery.Verdict  `json:"verdict"`
	Evidence string            `json:"evidence"`
	Advice   string            `json:"advice"`
}

// runService runs batchscope test on a service, and holds its verdicts and its exit code to the service's row.
func runService(t *testing.T, s service, onApache bool, folder string) []result {
	kafkatest.InstallClient(t, s.program)
	kafkatest.Must(t, os.MkdirAll(folder, 0o700))
	command := testCommand(t, s, onApache, folder)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, exit := command.Output()
	kafkatest.Must(t, os.WriteFile(filepath.Join(folder, "results.jsonl"), out, 0o600))

	var results []result
	var ran scenarios
	for line := range bytes.Lines(out) {
		var r result
		kafkatest.Must(t, json.Unmarshal(line, &r))
		results, ran = append(results, r), append(ran, r.Scenario)
		if want := s.expected(r.Scenario); r.Verdict != want {
			t.Errorf("%s: got %s, want %s\n%s\n%s", r.Scenario, r.Verdict, want, r.Evidence, r.Advice)
		}
		if r.Verdict == delivery.Fail && (r.Evidence == "" || r.Advice == "") {
			t.Errorf("%s failed without evidence or a cure: %s", r.Scenario, line)
		}
	}
	if !slices.Equal(ran, s.scenarios()) {
		t.Errorf("ran %v, want %v (%v)\n%s", ran, s.scenarios(), exit, &stderr)
	}
	wantCode := 0
	if slices.ContainsFunc(results, func(r result) bool { return !r.Verdict.Good() }) {
		wantCode = 1
	}
	if code := command.ProcessState.ExitCode(); code != wantCode {
		t.Errorf("exit code %d, want %d (%v)\n%s", code, wantCode, exit, &stderr)
	}
	return results
}

func testCommand(t *testing.T, s service, onApache bool, folder string) *exec.Cmd {
	// Spring Boot can take over a minute to start while other services share the cores.
	args := slices.Concat([]string{"test", "--json", "--record", folder, "--start-timeout", "5m"}, s.flags)
	prefix := ""
	if onApache {
		broker := kafkatest.New(t)
		// With a word such as "retry" from the name of the service, every topic would look like a dead-letter topic.
		prefix = kafkatest.Name("shop") + "-"
		for _, topic := range []string{"orders", "payments", "receipts", "orders.retry", "payments.dlq"} {
			broker.Remake(prefix+topic, 3)
		}
		args = append(args, "-b", broker.Bootstrap(), "--yes")
	}
	args = append(args, "--in", prefix+"orders")
	for _, scenario := range s.scenarios()[1:] {
		args = append(args, "--scenario", string(scenario))
	}
	if s.exactlyOnce {
		args = append(args, "--expect", "exactly-once")
	}
	if s.database {
		args = append(args, "--done", "python3 "+clients+"/delivery/paid.py")
	}
	args = append(args, "--")
	if s.shell {
		// The second command keeps the shell from replacing itself with the service.
		args = append(args, "sh", "-c", `"$@"; exit $?`, "sh")
	}
	args = append(args, clients+"/run", s.program, "{bootstrap}")
	if s.variant != "" {
		args = append(args, s.variant)
	}

	command := exec.CommandContext(t.Context(), kafkatest.Program(t), args...)
	// If the program were killed, it could not end its service.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 30 * time.Second
	home := t.TempDir()
	command.Env = append(os.Environ(),
		"PREFIX="+prefix, "PORT="+freePort(t), "DATABASE="+filepath.Join(home, "paid.db"),
		"XDG_CONFIG_HOME="+home, "XDG_STATE_HOME="+home)
	return command
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	kafkatest.Must(t, err)
	return port
}

type cell struct {
	service  string
	scenario delivery.Scenario
}

// tally counts the verdicts of all runs.
type tally struct {
	mu     sync.Mutex
	counts map[cell]map[delivery.Verdict]int
}

func (t *tally) add(s service, results []result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range results {
		at := cell{s.name, r.Scenario}
		if t.counts[at] == nil {
			t.counts[at] = map[delivery.Verdict]int{}
		}
		t.counts[at][r.Verdict]++
	}
}

func (t *tally) table(services []service) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "service")
	for _, scenario := range delivery.Scenarios {
		fmt.Fprint(table, "\t", scenario)
	}
	for _, s := range services {
		fmt.Fprint(table, "\n", s.name)
		for _, scenario := range delivery.Scenarios {
			fmt.Fprint(table, "\t", t.describe(s, scenario))
		}
	}
	fmt.Fprintf(table, "\n\nRuns: %d. A cell with ! counts its verdicts, since some were unexpected.\n", *matrixRuns)
	// A strings.Builder never fails.
	_ = table.Flush()
	return out.String()
}

func (t *tally) describe(s service, scenario delivery.Scenario) string {
	if !slices.Contains(s.scenarios(), scenario) {
		return "-"
	}
	counts, want := t.counts[cell{s.name, scenario}], s.expected(scenario)
	if counts[want] == *matrixRuns {
		return strings.Replace(string(want), string(delivery.NotApplicable), "n/a", 1)
	}
	described := "!"
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		described += fmt.Sprintf(" %d %s", counts[verdict], verdict)
	}
	return described
}
