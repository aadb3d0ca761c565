package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const startPrecision time.Duration = 0

var errNoSignals = fmt.Errorf("a process cannot be signalled on Windows: %w", errors.ErrUnsupported)

func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("COMSPEC"), "cmd.exe"))
	// The shell does not read the quoting that Go gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// isolate keeps a ctrl+c at the console from reaching the command.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

// A group cannot be listed or killed, so each process is found by its mark or its parent.

func groupExists(int) bool { return false }

func inGroup(int32, int) bool { return false }

func signalGroup(_ int, what action) error {
	if what != kill {
		return errNoSignals
	}
	return nil
}

// signalOne leaves it to signalGroup to refuse the signals that Windows lacks.
func signalOne(pid int32, what action) error {
	if what != kill {
		return nil
	}
	return (&process.Process{Pid: pid}).Kill()
}

// isZombie reports whether a process has ended, and is kept only because a handle to it is open.
func isZombie(pid int32) bool {
	running, err := process.PidExists(pid)
	return err == nil && !running
}
