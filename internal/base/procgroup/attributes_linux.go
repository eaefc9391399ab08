package procgroup

import "syscall"

// attributes also ends the program if the host is killed outright.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
