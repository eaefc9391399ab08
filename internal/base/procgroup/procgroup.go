// Package procgroup runs a program so that nothing it starts outlives it.
package procgroup

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// pollInterval is how often an ending group is looked at: only a parent can
// wait for a process.
const pollInterval = 10 * time.Millisecond

// Run is [exec.Cmd.Run] in a session of its own, so with no controlling
// terminal. When ctx ends or the program exits, whatever remains of its process
// group gets SIGTERM, and SIGKILL after grace. Run returns after that, with the
// cause of ctx if that ended the program. If this process is killed first, the
// group gets SIGKILL at once.
//
// Make cmd with [exec.Command], not CommandContext. A process that leaves the
// group on purpose is not followed.
func Run(ctx context.Context, cmd *exec.Cmd, grace time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd.SysProcAttr = attributes()
	cmd.WaitDelay = grace // for a child that holds the output open

	watcher := startWatcher()
	defer watcher.stop()
	runtime.LockOSThread() // the death signal follows the thread that forked
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return err
	}
	watcher.watch(cmd.Process.Pid)
	var err error
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()
	select {
	case <-exited:
		end(cmd.Process.Pid, grace)
		if errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		return err
	case <-ctx.Done():
		end(cmd.Process.Pid, grace)
		<-exited
		return context.Cause(ctx)
	}
}

func end(group int, grace time.Duration) {
	for signal, deadline := syscall.SIGTERM, time.Now().Add(grace); syscall.Kill(-group, signal) == nil; signal = 0 {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-group, syscall.SIGKILL) // fails only if the group has just gone
			return
		}
		time.Sleep(pollInterval)
	}
}
