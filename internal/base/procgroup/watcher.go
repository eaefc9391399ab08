package procgroup

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watcherScript reads a group's id, and kills the group when its input ends. Only
// this process holds the other end of that pipe, so it ends however this one dies.
const watcherScript = `read -r group || exit; read -r nothing; kill -s KILL -- "-$group"`

// watcher is a process that ends a group if this process is killed outright. It
// acts at once, while the id is still the group's: by the next start the leader
// may be gone, and nothing would tell its group from a stranger's with that id.
type watcher struct {
	cmd   *exec.Cmd
	input io.Writer
}

// startWatcher returns nil if none can be started, as on a system with no shell.
// A nil watcher does nothing.
func startWatcher() *watcher {
	cmd := exec.Command("/bin/sh", "-c", watcherScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of signals to this process's group
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &watcher{cmd, input}
}

func (w *watcher) watch(group int) {
	if w != nil {
		_, _ = fmt.Fprintln(w.input, group) // fails only if someone has killed the watcher
	}
}

// stop ends the watcher before its input, so that it kills nothing.
func (w *watcher) stop() {
	if w != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
	}
}
