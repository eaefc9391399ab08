package sandbox

import (
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/tetratelabs/wazero/sys"
)

// Bounds on a stack trace, whose function names the guest chose.
const (
	traceFrames = 12
	frameBytes  = 160
)

// trap is a failed call in the guest's terms: the cause, then its own frames.
type trap struct {
	text  string
	cause error
}

func (t *trap) Error() string { return t.text }
func (t *trap) Unwrap() error { return t.cause }

func explain(err error) error {
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return &trap{fmt.Sprintf("exited with status %d", exit.ExitCode()), err}
	}
	cause, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:\n")
	lines := []string{strings.TrimSuffix(strings.TrimPrefix(cause, "wasm error: "), " (recovered by wazero)")}
	trace, _, _ = strings.Cut(trace, "\n\n")
	for frame := range strings.Lines(trace) {
		name, _, _ := strings.Cut(strings.TrimLeft(frame, "\t."), "(")
		if len(lines) <= traceFrames && !strings.HasPrefix(name, meter.TickModule) {
			lines = append(lines, fmt.Sprintf("  at %.*s", frameBytes, strings.TrimSpace(name)))
		}
	}
	return &trap{strings.Join(lines, "\n"), err}
}
