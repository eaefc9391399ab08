package assistant

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/procgroup"
	"github.com/patchbay-host/patchbay/internal/base/text"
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
		l.broken = l.broken || len(l.partial)+len(piece) > l.limit
		if l.broken {
			l.partial = nil
			l.tooLong()
			break
		}
		l.partial = append(l.partial, piece...)
		if piece[len(piece)-1] == '\n' {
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

// lastWords is the end of what a program has printed. Programs say why they
// failed on either stream.
type lastWords struct{ output, diagnostics text.Tail }

func (w *lastWords) keepOutput(line []byte) { _, _ = w.output.Write(line) }

func (w *lastWords) explain(err error) error {
	said := slices.DeleteFunc([]string{w.output.String(), w.diagnostics.String()}, func(text string) bool { return text == "" })
	if len(said) == 0 {
		return err
	}
	return fmt.Errorf("%s (%w)", strings.Join(said, "; "), err)
}

// supervise runs cmd, gives each line of its output to read, and says in the
// owner's terms why it failed. If set, diagnostics gets its standard error.
func (p *program) supervise(ctx context.Context, cmd *exec.Cmd, words *lastWords, read, diagnostics func(line []byte)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := p.limits.AssistantLineBytes
	tooLong := func() { cancel(fmt.Errorf("the assistant printed a line of more than %d bytes", limit)) }
	if diagnostics == nil {
		diagnostics = func([]byte) {}
	}
	output := &lines{limit: limit, each: read, tooLong: tooLong}
	cmd.Stdout, cmd.Stderr = output, io.MultiWriter(&words.diagnostics, &lines{limit: limit, each: diagnostics, tooLong: tooLong})
	err := procgroup.Run(ctx, cmd, p.limits.AssistantGrace)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	output.flush()
	if isExit(err) {
		return words.explain(err)
	}
	return err
}

// isExit reports whether err is a program's own bad ending, and not the host's doing.
func isExit(err error) bool { return errors.As(err, new(*exec.ExitError)) }
