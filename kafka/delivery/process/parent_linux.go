package process

import "syscall"

// dieWithParent has the command's own process killed even if this one is killed.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
