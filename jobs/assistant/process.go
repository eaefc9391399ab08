package assistant

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/procgroup"
)

// lines is a writer that hands on whole lines, each valid only during the call.
type lines struct {
	limit   int
	each    func(line []byte) // with its newline, unless it is the last
	tooLong func()
	partial []byte
	broken  bool
}

func (l *lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if l.broken = l.broken || len(l.partial)+len(piece) > l.limit; l.broken {
			l.partial = nil
			l.tooLong()
			break
		}
		if l.partial = append(l.partial, piece...); piece[len(piece)-1] == '\n' {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.partial) > 0 {
		l.each(l.partial)
		l.partial = l.partial[:0]
	}
}

// supervise runs cmd, gives each line of its output to read, and says in the
// owner's terms why it failed. If set, diagnostics gets its standard error.
func (p *program) supervise(ctx context.Context, cmd *exec.Cmd, read, diagnostics func(line []byte)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := p.limits.AssistantLineBytes
	tooLong := func() { cancel(fmt.Errorf("the assistant printed a line of more than %d bytes", limit)) }
	if diagnostics == nil {
		diagnostics = func([]byte) {}
	}
	var tail procgroup.Tail
	output := &lines{limit: limit, each: read, tooLong: tooLong}
	cmd.Stdout, cmd.Stderr = output, io.MultiWriter(&tail, &lines{limit: limit, each: diagnostics, tooLong: tooLong})
	err := procgroup.Run(ctx, cmd, p.limits.AssistantGrace)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	output.flush()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return tail.Explain(err)
	}
	return err
}

// errNoAnswer is the failure of a program that exits well, having said too little.
var errNoAnswer = errors.New("the assistant ended without an answer")

// follow runs a program that takes the instruction as its input and prints a
// JSON object on each line. Lines of any other shape are skipped.
func follow[Event any](ctx context.Context, p *program, cmd *exec.Cmd, task Task, read func(Event)) error {
	cmd.Stdin = strings.NewReader(task.Instruction)
	return p.supervise(ctx, cmd, func(line []byte) {
		task.Progress("")
		var event Event
		// A member of an unexpected type must not hide the rest of its event.
		if _, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &event)); !malformed {
			read(event)
		}
	}, nil)
}

// verdict prefers the program's own reason to its exit status, unless the host
// ended the run.
func verdict(ctx context.Context, exit, reported error) error {
	if _, exited := errors.AsType[*exec.ExitError](exit); ctx.Err() == nil && exited && reported != nil && !errors.Is(reported, errNoAnswer) {
		return reported
	}
	if exit != nil {
		return exit
	}
	return reported
}

// The phrases of progress. They never quote a tool's arguments, which may hold
// secrets, and which every board and onJob hook would see.
const (
	thinking  = "Thinking"
	reading   = "Reading files"
	editing   = "Editing files"
	executing = "Running a command"
	browsing  = "Searching the web"
	planning  = "Planning"
	usingTool = "Using a tool"
)
