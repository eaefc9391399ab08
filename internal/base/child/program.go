package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
)

// program is the file that this process runs.
type program struct {
	path string
	info fs.FileInfo
	err  error
}

func findProgram() *program {
	p := &program{path: "/proc/self/exe"} // which outlasts an upgrade that replaces the file
	if runtime.GOOS != "linux" {
		p.path, p.err = os.Executable()
	}
	if p.err == nil {
		p.info, p.err = os.Stat(p.path)
	}
	return p
}

// command refuses to run another version, which might meter otherwise.
func (p *program) command(task string) (*exec.Cmd, error) {
	if p.err != nil {
		return nil, p.err
	}
	if now, err := os.Stat(p.path); err != nil || !os.SameFile(now, p.info) {
		return nil, errors.New("this program's file has been replaced or removed; restart it")
	}
	return &exec.Cmd{Path: p.path, Args: []string{os.Args[0], flag, task}}, nil
}

// Build tells this build of the program from others, for the key of a cached
// result that depends on a task's code. It is "" before Enable.
func Build() string {
	p := self.Load()
	if p == nil || p.err != nil {
		return ""
	}
	return fmt.Sprint(p.info.Size(), " ", p.info.ModTime().UnixNano())
}
