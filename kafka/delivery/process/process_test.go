//go:build unix

package process_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"batchscope/kafka/delivery/process"
	"batchscope/kafka/kafkatest"
)

// script is a shell script that is running.
type script struct {
	*process.Process
	t   *testing.T
	mu  sync.Mutex
	out bytes.Buffer
}

func (s *script) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Write(data)
}

func (s *script) printed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.String()
}

func newRunner(t *testing.T) *process.Runner {
	t.Parallel()
	runner := &process.Runner{}
	t.Cleanup(runner.Close)
	return runner
}

func run(t *testing.T, runner *process.Runner, text string) *script {
	s := &script{t: t}
	var err error
	s.Process, err = runner.Start(process.Command{Args: []string{"sh", "-c", text}}, s)
	kafkatest.Must(t, err)
	return s
}

// sleeper is a command that prints its process id, and then waits.
const sleeper = `sh -c 'echo pid=$$; exec sleep 600'`

// pids waits until so many process ids have been printed.
func (s *script) pids(count int) (pids []int32) {
	s.t.Helper()
	kafkatest.Eventually(s.t, func() error {
		pids = nil
		for _, found := range regexp.MustCompile(`pid=(\d+)\n`).FindAllStringSubmatch(s.printed(), -1) {
			pid, _ := strconv.Atoi(found[1])
			pids = append(pids, int32(pid))
		}
		if len(pids) != count {
			return errors.New("it printed " + s.printed())
		}
		return nil
	})
	return pids
}

func (s *script) hasEnded() bool {
	select {
	case <-s.Ended():
		return true
	default:
		return false
	}
}

func (s *script) awaitEnd() {
	s.t.Helper()
	kafkatest.Eventually(s.t, func() error {
		if !s.hasEnded() {
			return errors.New("it has not ended, and printed " + s.printed())
		}
		return nil
	})
}

func stateOf(pid int32) string {
	status, err := (&psutil.Process{Pid: pid}).Status()
	switch {
	case err != nil || slices.Contains(status, psutil.Zombie):
		return "ended"
	case slices.Contains(status, psutil.Stop):
		return "frozen"
	}
	return "running"
}

func awaitState(t *testing.T, want string, pids ...int32) {
	t.Helper()
	kafkatest.Eventually(t, func() error {
		for _, pid := range pids {
			if state := stateOf(pid); state != want {
				return fmt.Errorf("process %d is %s, want %s", pid, state, want)
			}
		}
		return nil
	})
}

func needSetsid(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("this system has no setsid command")
	}
}

func TestTheCommandGetsTheAddressAndNoInput(t *testing.T) {
	runner, s := newRunner(t), &script{t: t}
	command := process.Command{Args: []string{
		"sh", "-c", `cat; echo "$1"; echo $KAFKA_BOOTSTRAP_SERVERS >&2; echo $SPRING_KAFKA_BOOTSTRAP_SERVERS; exit 3`,
		"sh", "--to={bootstrap} $HOME",
	}}
	var err error
	s.Process, err = runner.Start(command.WithBootstrap("a:1"), s)
	kafkatest.Must(t, err)
	s.awaitEnd()

	kafkatest.Equal(t, "the output", s.printed(), "--to=a:1 $HOME\na:1\na:1\n")
	kafkatest.Equal(t, "the exit", fmt.Sprint(s.Exit()), "exit status 3")
	kafkatest.Equal(t, "the argument for the next start", command.Args[4], "--to={bootstrap} $HOME")
	kafkatest.Must(t, errors.Join(s.Terminate(), s.Freeze(), s.Thaw()))
	s.Kill()
}

func TestAMissingProgramIsAnError(t *testing.T) {
	_, err := newRunner(t).Start(process.Command{Args: []string{"./no-such-program"}}, &script{})
	kafkatest.Equal(t, "refused", err != nil, true)
}

func TestItHasNotEndedWhileAChildOutlivesItsWrapper(t *testing.T) {
	s := run(t, newRunner(t), `echo pid=$$
		sh -c 'trap "echo flushed; exit" TERM; echo pid=$$; while :; do sleep 0.1; done' 2>/dev/null &`)
	pids := s.pids(2)
	awaitState(t, "ended", pids[0])
	kafkatest.Must(t, s.Freeze())
	awaitState(t, "frozen", pids[1])
	kafkatest.Must(t, s.Thaw())
	awaitState(t, "running", pids[1])
	kafkatest.Equal(t, "ended", s.hasEnded(), false)

	kafkatest.Must(t, s.Terminate())
	s.awaitEnd()
	kafkatest.Equal(t, "the child's last words arrived", strings.HasSuffix(s.printed(), "flushed\n"), true)
	kafkatest.Must(t, s.Exit())
}

func TestKillEndsThoseThatLeftTheGroupAndNoOthers(t *testing.T) {
	needSetsid(t)
	runner := newRunner(t)
	other := run(t, runner, "setsid "+sleeper+" & "+sleeper)
	// The first has lost its parent, and the second its environment. The third ignores SIGTERM.
	s := run(t, runner, "(setsid "+sleeper+" &); env -i PATH=\"$PATH\" setsid "+sleeper+" & trap '' TERM; "+sleeper)
	others, pids := other.pids(2), s.pids(3)
	kafkatest.Must(t, s.Freeze())
	awaitState(t, "frozen", pids...)

	s.Kill()
	for _, pid := range pids {
		kafkatest.Equal(t, "the state when Kill returns", stateOf(pid), "ended")
	}
	kafkatest.Equal(t, "the exit", fmt.Sprint(s.Exit()), "signal: killed")
	awaitState(t, "running", others...)
}

func TestAServiceThatDetachesItselfIsStillSignalled(t *testing.T) {
	needSetsid(t)
	s := run(t, newRunner(t), "echo pid=$$; setsid "+sleeper+" &")
	pids := s.pids(2)
	awaitState(t, "ended", pids[0])
	kafkatest.Must(t, s.Terminate())
	s.awaitEnd()
	kafkatest.Equal(t, "the state", stateOf(pids[1]), "ended")
}

func TestAPipeThatAnUntraceableProcessHoldsDoesNotKeepItFromEnding(t *testing.T) {
	needSetsid(t)
	// The wrapper waits, so that the other has left the group before anybody looks.
	flag := t.TempDir() + "/detached"
	s := run(t, newRunner(t), `(env -i PATH="$PATH" setsid sh -c 'echo pid=$$; : >`+flag+`; exec sleep 600' &)
		until [ -e `+flag+` ]; do sleep 0.01; done`)
	untraceable := &psutil.Process{Pid: s.pids(1)[0]}
	defer func() { kafkatest.Must(t, untraceable.Kill()) }()
	s.awaitEnd()
}

func TestClosingARunnerKillsEvenFrozenProcessesAndStartsNoMore(t *testing.T) {
	runner := newRunner(t)
	frozen, running := run(t, runner, sleeper+" & "+sleeper), run(t, runner, sleeper)
	pids := append(frozen.pids(2), running.pids(1)...)
	kafkatest.Must(t, frozen.Freeze())

	runner.Close()
	awaitState(t, "ended", pids...)
	_, err := runner.Start(process.Command{Args: []string{"true"}}, &script{})
	kafkatest.Equal(t, "a later start is refused", err != nil, true)
}

func TestAShellCommandIsBounded(t *testing.T) {
	runner, limits := newRunner(t), process.Limits{Time: time.Minute, Output: 100}
	out, err := runner.Shell(t.Context(), "echo noise >&2; echo a | tr a b", limits)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "the output", string(out), "b\n")

	_, err = runner.Shell(t.Context(), "echo 1; echo no such >&2; echo table >&2; exit 4", limits)
	kafkatest.Equal(t, "a failure", fmt.Sprint(err), "exit status 4: no such table")
	_, err = runner.Shell(t.Context(), "yes", limits)
	kafkatest.Equal(t, "a flood", fmt.Sprint(err), "it printed more than 100 bytes")
	_, err = runner.Shell(t.Context(), "sleep 600", process.Limits{Time: time.Millisecond})
	kafkatest.Equal(t, "a hang", fmt.Sprint(err), "it did not finish within 1ms")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = runner.Shell(ended, "sleep 600", limits)
	kafkatest.Equal(t, "an interrupt", errors.Is(err, context.Canceled), true)

	out, err = runner.Shell(t.Context(), "sleep 600 & printf %s $!", limits)
	kafkatest.Must(t, err)
	left, err := strconv.Atoi(string(out))
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "what it left running", stateOf(int32(left)), "ended")
}
