//go:build unix

package process

import (
	"errors"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// The start of a process is worked out from the time of boot, which is known only to a second.
const startPrecision = 2 * time.Second

var signals = map[action]syscall.Signal{
	terminate: syscall.SIGTERM, freeze: syscall.SIGSTOP, thaw: syscall.SIGCONT, kill: syscall.SIGKILL,
}

func shellCommand(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// isolate gives the command a process group of its own.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func groupExists(group int) bool {
	return group != 0 && !errors.Is(syscall.Kill(-group, 0), syscall.ESRCH)
}

func inGroup(pid int32, group int) bool {
	own, err := unix.Getpgid(int(pid))
	return err == nil && group != 0 && own == group
}

func signalGroup(group int, what action) error {
	if group == 0 {
		return nil
	}
	return signalOne(int32(-group), what)
}

func signalOne(pid int32, what action) error {
	if err := syscall.Kill(int(pid), signals[what]); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}

// isZombie reports whether a process has ended and only waits for its parent. In a container that has no init, an
// orphan waits for ever.
func isZombie(pid int32) bool {
	p := &process.Process{Pid: pid}
	if status, err := p.Status(); err != nil || !slices.Contains(status, process.Zombie) {
		return false
	}
	// Linux gives the state of the first thread, and the others keep the sockets open until they end.
	threads, err := p.NumThreads()
	return err != nil || threads <= 1
}
