// Package process runs a command so that it can be signalled and killed together with every process that it starts.
package process

import (
	"crypto/rand"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"batchscope/kafka/task"
)

const (
	// lookEvery is how often the processes that have outlived the command's own are looked at.
	lookEvery = 25 * time.Millisecond
	// killPatience is how long killed processes may take to end. Those of another user never do.
	killPatience = 10 * time.Second
)

var errSurvived = errors.New("a process could not be killed, and may still be running")

// Process is a running command with all of its descendants.
type Process struct {
	family *family
	// exited is closed when the command's own process has ended, and ended when all have.
	exited, ended chan struct{}
	// abandoned is closed when Kill gives up.
	abandoned chan struct{}
	abandon   func()
	// ownExit is valid once exited is closed, and exit once ended is.
	ownExit, exit error
}

// start runs cmd with no standard input. If stderr is nil, both streams go to stdout in the order of their writes.
func start(cmd *exec.Cmd, stdout, stderr io.Writer) (*Process, error) {
	streams, err := openStreams(cmd, stdout, stderr)
	if err != nil {
		return nil, err
	}
	mark := markVariable + "=" + rand.Text()
	cmd.Env = append(cmd.Environ(), mark)
	isolate(cmd)
	p := &Process{exited: make(chan struct{}), ended: make(chan struct{}), abandoned: make(chan struct{})}
	p.abandon = sync.OnceFunc(func() { close(p.abandoned) })
	began, started := time.Now(), make(chan error)
	task.Go(func() {
		// Linux sends the signal for a parent's death when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if err == nil {
			p.family = newFamily(cmd.Process.Pid, mark, began)
		}
		started <- err
		if err == nil {
			p.ownExit = cmd.Wait()
			close(p.exited)
		}
	})
	err = <-started
	streams.handedOver()
	if err != nil {
		streams.finish()
		return nil, err
	}
	task.Go(func() {
		p.exit = p.awaitAll()
		streams.finish()
		close(p.ended)
	})
	return p, nil
}

// awaitAll returns the exit of the command's own process, once no process is left.
func (p *Process) awaitAll() error {
	select {
	case <-p.exited:
	case <-p.abandoned:
		return errSurvived
	}
	for p.family.alive() {
		select {
		case <-time.After(lookEvery):
		case <-p.abandoned:
			return errSurvived
		}
	}
	return p.ownExit
}

// Terminate sends SIGTERM to all of the processes.
func (p *Process) Terminate() error { return p.family.signal(terminate) }

// Freeze stops all of the processes from running until Thaw is called.
func (p *Process) Freeze() error { return p.family.signal(freeze) }

// Thaw lets frozen processes run again.
func (p *Process) Thaw() error { return p.family.signal(thaw) }

// Kill ends all of the processes, and returns when they have ended. If one cannot be killed, Exit says so.
func (p *Process) Kill() {
	defer time.AfterFunc(killPatience, p.abandon).Stop()
	for {
		p.family.kill()
		select {
		case <-p.ended:
			return
		// A process outside the group may have started another just before it was killed.
		case <-time.After(4 * lookEvery):
		}
	}
}

// Ended is closed when all of the processes have ended and their output has been written.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Exit says how the command's own process ended. It is nil after exit code 0, and valid once Ended is closed.
func (p *Process) Exit() error { return p.exit }
