package share

import "syscall"

// Descriptors is how many connections of each kind the process can afford.
type Descriptors struct {
	Clients, Boards, Console, Owner int
	// Outgoing is for the HTTP requests of plugins.
	Outgoing int
}

// DivideDescriptors shares out the process's file descriptors, less the spare
// ones. A quarter of those are the owner's, and the rest serve the database,
// files and child processes.
func DivideDescriptors(spare int) Descriptors {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // it fails only for an unknown resource
	all := int(min(limit.Cur, 1<<20))                    // it may be infinite
	spare = min(spare, all/2)
	sixteenth := (all - spare) / 16
	return Descriptors{
		Clients:  8 * sixteenth,
		Boards:   4 * sixteenth,
		Outgoing: 2 * sixteenth,
		Console:  sixteenth,
		Owner:    sixteenth + spare/4,
	}
}
