package filter

import (
	"bufio"
	"bytes"
	"context"
	"errors"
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
	// Each may reach memoryLimit.
	const most = 2
	places := make(children, most)
	for range most {
		places <- nil
	}
	return places
}

func (m *Matcher) runInChild(in *input) (bool, error) {
	var c *child
	select {
	case c = <-m.children:
	case <-m.ctx.Done():
		return false, context.Cause(m.ctx)
	}
	defer func() { m.children <- c }()
	m.buffer = appendRequest(m.buffer[:0], in)
	for m.ctx.Err() == nil {
		if c == nil {
			var err error
			if c, err = startChild(m.ctx, m.spec.JQ); err != nil {
				return false, fmt.Errorf("%w: %w", errChildFailed, err)
			}
		}
		reply, err := c.ask(m.buffer)
		if err == nil {
			return readReply(reply)
		}
		ended := c
		c = nil
		ended.end()
		// A child that ended with the matcher that started it says nothing about this record.
		if ended.life.Err() == nil {
			return false, ended.whyEnded()
		}
	}
	return false, context.Cause(m.ctx)
}

func startChild(ctx context.Context, expression string) (*child, error) {
	program, err := os.Executable()
	// This name still works after the file has been replaced by another version.
	if runtime.GOOS == "linux" {
		program, err = "/proc/self/exe", nil
	}
	if err != nil {
		return nil, err
	}
	c := &child{life: ctx, command: &exec.Cmd{Path: program, Args: []string{os.Args[0], childArgument}}}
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
	_ = writeFrame(c.requests, []byte(expression))
	return c, nil
}

// residentBytes is 0 on a system without Linux's /proc.
func residentBytes(pid int) int {
	var mapped, resident int
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(pages), &mapped, &resident)
	return resident * os.Getpagesize()
}

func (c *child) ask(request []byte) ([]byte, error) {
	c.watchdog.start()
	defer c.watchdog.stop()
	if _, err := c.requests.Write(request); err != nil {
		return nil, err
	}
	return readFrame(c.replies, nil)
}

func readReply(reply []byte) (matched bool, err error) {
	if message, failed := bytes.CutPrefix(reply, []byte{replyFailed}); failed {
		return false, errors.New(string(message))
	}
	return bytes.Equal(reply, []byte{replyMatched}), nil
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
