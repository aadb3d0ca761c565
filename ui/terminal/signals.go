// Package terminal is the process's side of its terminal and pipes: signals, suspending, pastes, and output that nobody reads.
package terminal

import (
	"context"
	"os"
	"os/signal"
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
		<-signals
		keepRunningInBackground()
		cancel()
		code := awaitSecondInterrupt(signals)
		time.AfterFunc(time.Second, func() { os.Exit(code) })
		task.Rescue()
		os.Exit(code)
	})
	return ctx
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
