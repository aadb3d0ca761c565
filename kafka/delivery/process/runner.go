package process

import (
	"errors"
	"io"
	"os/exec"
	"slices"
	"sync"

	"batchscope/kafka/task"
)

var errClosed = errors.New("the program is ending, so no process is started")

// Runner starts processes, and can end all of them at once. The zero Runner is ready to use.
type Runner struct {
	mu      sync.Mutex
	running []*Process
	closed  bool
}

// Start runs a command in a process group of its own, with no standard input. All that it prints goes to output.
func (r *Runner) Start(command Command, output io.Writer) (*Process, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Env = command.Environ()
	return r.start(cmd, output, nil)
}

func (r *Runner) start(cmd *exec.Cmd, stdout, stderr io.Writer) (*Process, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errClosed
	}
	p, err := start(cmd, stdout, stderr)
	if err == nil {
		r.running = append(slices.DeleteFunc(r.running, hasEnded), p)
	}
	return p, err
}

func hasEnded(p *Process) bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Close kills every process that is still running, and refuses to start more. It does not wait for them to end, so it
// can be called during a panic.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	var killing sync.WaitGroup
	for _, p := range r.running {
		killing.Go(func() {
			defer task.Guard()
			p.family.kill()
		})
	}
	killing.Wait()
}
