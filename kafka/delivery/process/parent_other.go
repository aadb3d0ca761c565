//go:build unix && !linux

package process

import "syscall"

// dieWithParent does nothing, because this system has no signal for the death of a parent.
func dieWithParent(*syscall.SysProcAttr) {}
