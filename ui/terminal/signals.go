// Package terminal is the process's side of its terminal and pipes: signals, suspending, pastes, and output that nobody reads.
package terminal

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"batchscope/kafka/task"
)

const (
	// One ctrl+c can arrive twice, from the terminal and through a parent such as timeout or sudo.
	repeatGap = 200 * time.Millisecond
	// lastResort is longer than all the waits of any shutdown together.
	lastResort = 45 * time.Second
)

// UntilSignal gives a context that ends when the program is told to end. After that only a second interrupt
// ends the process at once: a closing terminal sends several hang-ups, and a supervisor may repeat SIGTERM.
func UntilSignal() context.Context {
	// A closed pipe then comes as an error, and a command can finish what it must.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	// Under nohup a hang-up is no reason to end.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	task.Go(func() {
		first := <-signals
		keepRunningInBackground()
		endedBy.Store(&first)
		cancel()
		code := awaitSecondInterrupt(signals)
		time.AfterFunc(time.Second, func() { os.Exit(code) })
		task.Rescue()
		os.Exit(code)
	})
	return ctx
}

var endedBy atomic.Pointer[os.Signal]

// Signal is the one that has told the program to end, or nil.
func Signal() os.Signal {
	if first := endedBy.Load(); first != nil {
		return *first
	}
	return nil
}

// awaitSecondInterrupt returns the exit code, which for a signal is the one that a shell would report.
func awaitSecondInterrupt(signals <-chan os.Signal) int {
	first, giveUp := time.Now(), time.After(lastResort)
	for {
		select {
		case <-giveUp:
			return 1
		case next := <-signals:
			if (next == os.Interrupt || next == syscall.SIGQUIT) && time.Since(first) > repeatGap {
				return 128 + int(next.(syscall.Signal))
			}
		}
	}
}

// InForeground reports whether a ctrl+c at a terminal would reach this process, and its children with it.
func InForeground() bool {
	own, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer io.Closer(own).Close()
	return !InBackground(own)
}
