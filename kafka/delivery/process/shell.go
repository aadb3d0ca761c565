package process

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Limits bound a shell command.
type Limits struct {
	Time time.Duration
	// Output is the most bytes that it may print on its standard output.
	Output int
}

// Shell runs a command line with the system's shell, and returns its standard output. An error includes the start of
// its standard error. Whatever it leaves running is killed.
func (r *Runner) Shell(ctx context.Context, line string, limits Limits) ([]byte, error) {
	const mostStderr = 1 << 10
	stdout, stderr := newCapture(limits.Output), newCapture(mostStderr)
	p, err := r.start(shellCommand(line), stdout, stderr)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.exited:
		// Killing costs a search of all processes, which is rarely needed.
		select {
		case <-p.ended:
		case <-time.After(4 * lookEvery):
		}
	case <-stdout.full:
	case <-time.After(limits.Time):
		err = fmt.Errorf("it did not finish within %s", limits.Time)
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.Kill()
	switch {
	case err != nil:
	case stdout.overflowed:
		err = fmt.Errorf("it printed more than %d bytes", limits.Output)
	case p.Exit() != nil:
		err = p.Exit()
	default:
		return stdout.data, nil
	}
	if said := strings.Join(strings.Fields(string(stderr.data)), " "); said != "" {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return nil, err
}

// capture keeps the first bytes that are written to it, and closes full if there are more.
type capture struct {
	most       int
	data       []byte
	overflowed bool
	full       chan struct{}
}

func newCapture(most int) *capture { return &capture{most: most, full: make(chan struct{})} }

func (c *capture) Write(data []byte) (int, error) {
	room := c.most - len(c.data)
	c.data = append(c.data, data[:min(room, len(data))]...)
	if len(data) > room && !c.overflowed {
		c.overflowed = true
		close(c.full)
	}
	return len(data), nil
}
