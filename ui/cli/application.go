package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// runApplication runs a command against the proxy, with no shell. Its output goes to stderr, so that stdout has the report alone.
func (s *shared) runApplication(ctx context.Context, args []string, bootstrap string) error {
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "{bootstrap}", bootstrap)
	}
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Env = append(os.Environ(), "KAFKA_BOOTSTRAP_SERVERS="+bootstrap, "SPRING_KAFKA_BOOTSTRAP_SERVERS="+bootstrap)
	command.Stdin, command.Stdout, command.Stderr = s.In, s.childErr, s.childErr
	// A ctrl+c at the terminal has reached it too, and it gets a moment to act on that before it is told again.
	const ownSignal, windDown = 500 * time.Millisecond, 15 * time.Second
	command.Cancel = func() error {
		time.AfterFunc(ownSignal, func() { _ = command.Process.Signal(syscall.SIGTERM) })
		return nil
	}
	command.WaitDelay = windDown
	if err := command.Start(); err != nil {
		return fmt.Errorf("the command did not start: %w", err)
	}
	// Its own exit code counts, even after an interrupt.
	if err := command.Wait(); command.ProcessState == nil || !command.ProcessState.Success() {
		return fmt.Errorf("%s failed: %w", args[0], err)
	}
	return nil
}
