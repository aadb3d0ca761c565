package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"batchscope/kafka/delivery/process"
	"batchscope/ui/terminal"
)

// runApplication runs a command against the proxy, with no shell. Its output goes to stderr, so that stdout has the report alone.
func (s *shared) runApplication(ctx context.Context, args []string, bootstrap string) error {
	application := process.Command{Args: args}.WithBootstrap(bootstrap)
	command := exec.CommandContext(ctx, application.Args[0], application.Args[1:]...)
	command.Env = application.Environ()
	command.Stdin, command.Stdout, command.Stderr = s.In, s.childErr, s.childErr
	const ownSignal, windDown = 10 * time.Second, 25 * time.Second
	command.Cancel = func() error {
		signal := cmp.Or[os.Signal](terminal.Signal(), syscall.SIGTERM)
		// A ctrl+c has reached it too, and a second signal would cut its shutdown short.
		if signal != os.Interrupt || !terminal.InForeground() {
			_ = command.Process.Signal(signal)
		}
		if signal != syscall.SIGTERM {
			time.AfterFunc(ownSignal, func() { _ = command.Process.Signal(syscall.SIGTERM) })
		}
		return nil
	}
	command.WaitDelay = windDown
	if err := command.Start(); err != nil {
		return fmt.Errorf("failed to start the command: %w", err)
	}
	// Its own exit code counts, even after an interrupt.
	if err := command.Wait(); command.ProcessState == nil || !command.ProcessState.Success() {
		return fmt.Errorf("%s failed: %w", args[0], err)
	}
	return nil
}
