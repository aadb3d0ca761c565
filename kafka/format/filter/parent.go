package filter

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// child is a process of this program that runs one expression. gojq can be stopped only between
// builtins, and a single builtin can take any time and memory, so those limits need a process to end.
type child struct {
	// life is the context of the matcher that started it.
	life     context.Context
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   firstBytes
	// watchdog is for a child that fails to end itself at a limit: one long copy can hold up all its goroutines.
	watchdog           *watchdog
	overdue, overgrown atomic.Bool
	// end kills the process and waits for it.
	end func()
}

// children has a place for each child that a filter may have at once. An unused place is nil.
type children chan *child

func newChildren() children {
	// Each child may reach memoryLimit, so a machine with many cores does not get one for each.
	most := min(runtime.GOMAXPROCS(0), 4)
	places := make(children, most)
	for range most {
		places <- nil
	}
	return places
}

// program is what a child runs: an expression, in the way that the argument names.
type program struct{ argument, expression string }

func (m *Matcher) runInChild(request []byte, count int) ([]reply, error) {
	return m.children.run(m.ctx, program{childArgument, m.spec.JQ}, request, count)
}

// run returns a reply for each of count inputs. With an error, it returns the replies that came before it.
func (places children) run(ctx context.Context, p program, request []byte, count int) ([]reply, error) {
	var c *child
	select {
	case c = <-places:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { places <- c }()
	for ctx.Err() == nil {
		if c == nil {
			var err error
			if c, err = startChild(ctx, p); err != nil {
				return nil, fmt.Errorf("%w: %w", errChildFailed, err)
			}
		}
		replies, err := c.ask(request, count)
		if err == nil {
			return replies, nil
		}
		ended := c
		c = nil
		ended.end()
		// A child that ended with the matcher that started it says nothing about these records.
		if ended.life.Err() == nil {
			return replies, ended.whyEnded()
		}
	}
	return nil, context.Cause(ctx)
}

func startChild(ctx context.Context, p program) (*child, error) {
	path, err := os.Executable()
	// This name still works after the file has been replaced by another version.
	if runtime.GOOS == "linux" {
		path, err = "/proc/self/exe", nil
	}
	if err != nil {
		return nil, err
	}
	c := &child{life: ctx, command: &exec.Cmd{Path: path, Args: []string{os.Args[0], p.argument}}}
	c.command.Stderr = &c.stderr
	if c.requests, err = c.command.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := c.command.StdoutPipe()
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		return nil, err
	}
	c.replies = bufio.NewReader(replies)
	c.end = sync.OnceFunc(func() {
		// It may have ended already, and whyEnded reads how.
		_ = c.command.Process.Kill()
		_ = c.command.Wait()
	})
	// This also covers starting, and parsing a large record.
	const patience = 10 * time.Second
	c.watchdog = newWatchdog(patience, func(expired bool) {
		if expired {
			c.overdue.Store(true)
			c.end()
		} else if residentBytes(c.command.Process.Pid) > memoryLimit*5/4 {
			c.overgrown.Store(true)
			c.end()
		}
	})
	context.AfterFunc(ctx, c.end)
	// A failure shows again in the first request.
	_ = writeFrame(c.requests, []byte(p.expression))
	return c, nil
}

// residentBytes is 0 on a system without Linux's /proc.
func residentBytes(pid int) int {
	var mapped, resident int
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(pages), &mapped, &resident)
	return resident * os.Getpagesize()
}

// ask sends a request of count inputs. With an error, it returns the replies that came before it.
func (c *child) ask(request []byte, count int) ([]reply, error) {
	c.watchdog.start()
	defer c.watchdog.stop()
	if err := writeFrame(c.requests, request); err != nil {
		return nil, err
	}
	replies := make([]reply, 0, count)
	for range count {
		next, err := readReply(c.replies)
		if err != nil {
			return replies, err
		}
		replies = append(replies, next)
		c.watchdog.extend()
	}
	return replies, nil
}

func (c *child) whyEnded() error {
	said, _, _ := strings.Cut(string(c.stderr), "\n")
	switch {
	case said == ErrTooSlow.Error() || c.overdue.Load():
		return ErrTooSlow
	// The Go runtime says "out of memory" when the system refuses an allocation outright.
	case said == errTooLarge.Error() || c.overgrown.Load() || bytes.Contains(c.stderr, []byte("out of memory")):
		return errTooLarge
	}
	return fmt.Errorf("%w: %s", errChildFailed, strings.TrimSpace(fmt.Sprint(c.command.ProcessState, " ", said)))
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (f *firstBytes) Write(data []byte) (int, error) {
	const most = 500
	*f = append(*f, data[:min(len(data), most-len(*f))]...)
	return len(data), nil
}
