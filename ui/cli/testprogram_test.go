//go:build unix

package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/demo/cluster"
	"batchscope/kafka/kafkatest"
	"batchscope/ui/screentest"
)

// testProgram is `batchscope test` in a process of its own, with its own working and temporary folders.
type testProgram struct {
	*exec.Cmd
	t         *testing.T
	temporary string
	out, err  bytes.Buffer
}

func newTestProgram(t *testing.T, flags string, rest ...string) *testProgram {
	p := &testProgram{t: t, temporary: t.TempDir()}
	args := slices.Concat([]string{"test", "--records", "6"}, strings.Fields(flags), rest)
	p.Cmd = exec.CommandContext(t.Context(), kafkatest.Program(t), args...)
	p.Dir, p.Stdout, p.Stderr = t.TempDir(), &p.out, &p.err
	p.Env = []string{"HOME=" + p.Dir, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + p.temporary, "DONE=done.txt"}
	return p
}

func (p *testProgram) finish() result {
	if p.Process == nil {
		kafkatest.Must(p.t, p.Start())
	}
	// The exit code is in the result.
	_ = p.Wait()
	return result{p.t, p.ProcessState.ExitCode(), p.out.String(), p.err.String()}
}

func (p *testProgram) read(name string) string {
	data, err := os.ReadFile(filepath.Join(p.Dir, name))
	kafkatest.Must(p.t, err)
	return string(data)
}

func namesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	kafkatest.Must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func mustMatch(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("%s is not found in:\n%s", pattern, text)
	}
}

func TestTestKeepsOnlyAFailureAndItsReplayOpensThere(t *testing.T) {
	t.Parallel()
	p := newTestProgram(t, "--in orders --json --junit junit.xml --parallel 2 --scenario lost-ack,crash,lost-ack",
		service("careless", "orders")...)
	scenarios := p.finish().exits(1).objects()
	kafkatest.Equal(t, "stderr", p.err.String(), "")
	kafkatest.Equal(t, "the scenarios", len(scenarios), 3)
	scenarios[0].has(t, `scenario="baseline"`, `verdict="pass"`, "inputs=6", "lost_ids=[]", "recording=null")
	scenarios[1].has(t, `scenario="crash"`, `verdict="fail"`)
	scenarios[2].has(t, `scenario="lost-ack"`, `verdict="pass"`, "output=null")
	kafkatest.Equal(t, "the JUnit counts", junitCounts(t, filepath.Join(p.Dir, "junit.xml")), []int{3, 1, 0, 0})

	var path string
	kafkatest.Must(t, json.Unmarshal(scenarios[1]["recording"], &path))
	kafkatest.Equal(t, "the kept files", namesIn(t, filepath.Dir(path)), []string{"crash.jsonl", "crash.log"})
	folder, err := os.Stat(filepath.Dir(path))
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the folder's mode", folder.Mode().Perm(), 0o700)

	terminal := screentest.New(t, 80, 24)
	replay := exec.CommandContext(t.Context(), kafkatest.Program(t), "replay", path)
	replay.Env = append(p.Env, "TERM=xterm-256color")
	replay.Stdin, replay.Stdout, replay.Stderr = terminal.TTY, terminal.TTY, terminal.TTY
	kafkatest.Must(t, replay.Start())
	terminal.WaitFor("paused", "killed at a commit", " lost", "OffsetCommit", "topic orders").Press("q")
	kafkatest.Must(t, replay.Wait())
}

func TestTestFillsTemplatesAndKeepsEverythingInTheFolderThatIsNamed(t *testing.T) {
	t.Parallel()
	p := newTestProgram(t, "--in orders --scenario baseline --record runs/1 -H trace=t-{{id}} -H flag",
		append([]string{"--key", "k{{counter}}", "--value", `{"n":{{ id }}}`}, service("careful", "orders")...)...)
	mustMatch(t, p.finish().exits(0).out,
		`^baseline +pass +[\d.]+ s  6 inputs\n.*orders-out.*\n1 scenario in [\d.]+ s: 1 passed.\n$`)
	mustMatch(t, p.read("runs/1/baseline.log"), `read "k1" "{\\"n\\":\d{12}}" \[{"trace" "t-\d{12}"} {"flag" ""}\]`)
	recorded := openRecording(t, filepath.Join(p.Dir, "runs/1/baseline.jsonl"))
	kafkatest.Equal(t, "the baseline has a mark", recorded.Mark != nil, false)
	snapshot, err := recorded.Fold(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the polled groups", len(snapshot.Topic("orders").Readers()), 1)
	kafkatest.Equal(t, "the polls of the output", len(snapshot.Topic("orders-out").Polls) > 0, true)
}

func TestTestCountsWhatDonePrintsAndShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	p := newTestProgram(t, "--in orders --scenario baseline",
		append([]string{"--done", "touch $DONE && cat $DONE"}, service("printing", "orders")...)...)
	terminal := screentest.New(t, 80, 24)
	p.Stdout, p.Stderr = terminal.TTY, terminal.TTY
	kafkatest.Must(t, p.Start())
	terminal.WaitFor("6/6 done")
	p.finish().exits(0)
	terminal.WaitFor("1 passed").WaitForNo("6/6 done")
	kafkatest.Equal(t, "temporary files", len(namesIn(t, p.temporary)), 0)
}

func TestTestRunsAgainInOneFolderAndShowsNoProgressBesideAPipe(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, run := range []string{"first", "second"} {
		// The service lives long enough for the progress to be drawn.
		p := newTestProgram(t, "--in orders --scenario baseline --record "+folder,
			"--", "sh", "-c", "echo "+run+"; sleep 0.5")
		screen, tty, err := pty.Open()
		kafkatest.Must(t, err)
		p.Stderr = tty
		mustMatch(t, p.finish().exits(1).out, "^baseline +NOT-TESTED")
		_, err = tty.WriteString("end")
		kafkatest.Must(t, err)
		shown := make([]byte, len("end"))
		_, err = io.ReadFull(screen, shown)
		kafkatest.Must(t, errors.Join(err, tty.Close(), screen.Close()))
		kafkatest.Equal(t, "the start of the terminal's text", string(shown), "end")
		output, err := os.ReadFile(filepath.Join(folder, "baseline.log"))
		kafkatest.Must(t, err)
		mustMatch(t, string(output), "^.*Starting.*\n"+run+"\n.*ended.*\n$")
	}
}

const orderSchema = `{"type":"record","name":"Order","fields":[{"name":"id","type":"string"}]}`

func TestTestServesASchemaFileFromAnEmbeddedRegistry(t *testing.T) {
	t.Parallel()
	schema := kafkatest.NewFolder(t).Write("order.avsc", orderSchema)
	flags := "--in orders --scenario baseline --record . --schema " + schema
	p := newTestProgram(t, flags+" --registry", service("avro", "orders")...)
	p.finish().exits(0)
	mustMatch(t, p.read("baseline.log"), `schema .*"Order"`)

	p = newTestProgram(t, flags, service("avro", "orders")...)
	mustMatch(t, p.finish().exits(1).out, "Advice: +The inputs carried no schema id.*add --registry")
}

func TestTestOnlyReadsANamedRegistryAndUsesANamedCluster(t *testing.T) {
	t.Parallel()
	b, registry := kafkatest.EmbeddedWith(t, cluster.Options{CreateTopics: true}), kafkatest.Registry(t)
	registry.SeedSchema("order", 1, 7, sr.Schema{Schema: orderSchema})
	topic := b.Topic(2)
	flags := "--scenario baseline --record . --yes -b " + b.Bootstrap() + " -X schema.registry.url=" + registry.URL() +
		" --in " + topic
	p := newTestProgram(t, flags+" --subject order", service("avro", topic)...)
	p.finish().exits(0)
	mustMatch(t, p.read("baseline.log"), `schema .*"Order"`)
	kafkatest.Equal(t, "the inputs", len(b.Log(topic)), 6)

	schema := kafkatest.NewFolder(t).Write("order.avsc", orderSchema)
	newTestProgram(t, flags+" --registry --schema "+schema, "--", "false").finish().exits(2, "never registers")
	client, err := sr.NewClient(sr.URLs(registry.URL()))
	kafkatest.Must(t, err)
	subjects, err := client.Subjects(t.Context())
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the subjects", subjects, []string{"order"})
}

func TestTestRunsNothingAfterABaselineThatFails(t *testing.T) {
	t.Parallel()
	p := newTestProgram(t, "--in orders --scenario all --junit junit.xml",
		"--", "sh", "-c", `echo started >>starts; printf 'no \033[2J<database>\n'; exit 3`, "")
	out := p.finish().exits(1).out
	mustMatch(t, out, `(?s)^baseline +NOT-TESTED.*exit status 3.*no .*<database>.*\nbad-record +NOT-TESTED +Not run`)
	kafkatest.Equal(t, "the output has an escape sequence", strings.Contains(out, "\x1b"), false)
	kafkatest.Equal(t, "the starts", p.read("starts"), "started\n")
	kafkatest.Equal(t, "the JUnit counts", junitCounts(t, filepath.Join(p.Dir, "junit.xml")), []int{12, 0, 12, 0})
}

// stubborn is a service that ignores signals, and has a frozen child. It writes the ids of both to the file pids.
var stubborn = []string{"--", "sh", "-c", `trap '' INT TERM HUP; sleep 600 & kill -STOP $!; echo $$ $! >pids; wait`}

func (p *testProgram) awaitPIDs(count int) (pids []int32) {
	kafkatest.Eventually(p.t, func() error {
		data, err := os.ReadFile(filepath.Join(p.Dir, "pids"))
		pids = nil
		for field := range strings.FieldsSeq(string(data)) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, int32(pid))
		}
		if len(pids) < count {
			return errors.Join(err, errors.New("the service has not started"))
		}
		return nil
	})
	return pids
}

func awaitEnded(t *testing.T, pids []int32) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		for _, pid := range pids {
			if status, err := (&process.Process{Pid: pid}).Status(); err == nil && status[0] != process.Zombie {
				return fmt.Errorf("process %d is left, in the state %s", pid, status[0])
			}
		}
		return nil
	})
}

func TestTestLeavesNoProcessAfterASignalAndStillReports(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		p := newTestProgram(t, "--in orders --json --junit junit.xml", stubborn...)
		kafkatest.Must(t, p.Start())
		pids := p.awaitPIDs(2)
		kafkatest.Must(t, p.Process.Signal(signal))
		scenarios := p.finish().exits(1, "interrupted").objects()
		awaitEnded(t, pids)
		kafkatest.Equal(t, "the scenarios", len(scenarios), 5)
		scenarios[4].has(t, `verdict="not-tested"`, `evidence="Not run, because the test was interrupted."`)
		kafkatest.Equal(t, "the JUnit counts", junitCounts(t, filepath.Join(p.Dir, "junit.xml")), []int{5, 0, 5, 0})
	}
}

func TestTheServiceEndsWhenTestIsKilled(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux signals a process when its parent dies")
	}
	p := newTestProgram(t, "--in orders", "--", "sh", "-c", "echo $$ >pids; exec sleep 600")
	kafkatest.Must(t, p.Start())
	pids := p.awaitPIDs(1)
	kafkatest.Must(t, p.Process.Kill())
	p.finish()
	awaitEnded(t, pids)
}

func TestTestFailsAndLeavesNoProcessIfNobodyReadsItsResults(t *testing.T) {
	t.Parallel()
	wrapped := append([]string{"--", "sh", "-c", `echo $$ >>pids; exec "$@"`, "sh"},
		service("careful", "orders")[1:]...)
	p := newTestProgram(t, "--in orders --junit junit.xml", wrapped...)
	reader, writer, err := os.Pipe()
	kafkatest.Must(t, err)
	p.Stdout = writer
	kafkatest.Must(t, errors.Join(reader.Close(), p.Start(), writer.Close()))
	p.finish().exits(1, "cannot be printed")
	awaitEnded(t, p.awaitPIDs(1))
	kafkatest.Equal(t, "the JUnit counts", junitCounts(t, filepath.Join(p.Dir, "junit.xml")), []int{5, 0, 4, 0})
}
