package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/procgroup"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The policy's commands run here, as an assistant's own hook would run them.

// The exit codes that a shell gives.
const (
	exitTimedOut    = 124
	exitCannotStart = 127
	exitSignalled   = 128
)

var (
	errTimedOut      = errors.New("it timed out")
	errAssistantLeft = errors.New("the assistant has left")
)

// runner runs the commands of one event.
type runner struct {
	socket string
	reach  func(stage)
	// end is when they must all be over, even if a second host asks for them again. It is zero before the first.
	end              time.Time
	hasLostAssistant bool
}

// follow runs a command, and tells the host how it ended.
func (r *runner) follow(ctx context.Context, order client.RunOrder) error {
	if r.end.IsZero() {
		r.end = time.Now().Add(limits.RunsTogether)
	}
	timeout := min(time.Duration(order.TimeoutMs)*time.Millisecond, time.Until(r.end))
	r.reach(stage{patience: max(timeout, 0) + 2*limits.RunGrace + limits.GuardPatience})
	report, err := execute(ctx, order, timeout)
	if err != nil {
		r.hasLostAssistant = true
		return err
	}
	r.reach(stage{patience: limits.GuardPatience})
	host, err := client.Dial(ctx, r.socket)
	if err != nil {
		return fmt.Errorf("the host stopped while %s ran: %w", order.Name, err)
	}
	defer host.Close()
	return host.GuardRan(ctx, report)
}

// followMessage takes the order as the socket has it.
func (r *runner) followMessage(ctx context.Context, message []byte) error {
	var event struct{ Value client.GuardEventOutput }
	if err := json.Unmarshal(message, &event); err != nil {
		return err
	}
	return r.follow(ctx, event.Value.Run)
}

func execute(ctx context.Context, order client.RunOrder, timeout time.Duration) (client.GuardRanInput, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimedOut)
	defer cancel()
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	go watchAssistant(ctx, func() { leave(errAssistantLeft) })

	var output outputEnd
	cmd := exec.Command(order.Argv[0], order.Argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = order.Cwd, &output, &output
	err := procgroup.Run(ctx, cmd, limits.RunGrace)

	report := client.GuardRanInput{ID: order.ID, Output: output.String()}
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
	case errors.Is(err, errTimedOut):
		report.ExitCode, report.TimedOut = exitTimedOut, true
	case errors.Is(err, errAssistantLeft), errors.Is(err, context.Canceled):
		return report, err
	case hasExited:
		report.ExitCode = exitCodeOf(exit)
	default:
		report.ExitCode, report.Output = exitCannotStart, "it could not start: "+err.Error()
	}
	return report, nil
}

func exitCodeOf(exit *exec.ExitError) int64 {
	if status, known := exit.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return exitSignalled + int64(status.Signal())
	}
	return int64(exit.ExitCode())
}

// firstParent is read at the start, since the assistant may leave before a command begins.
var firstParent = os.Getppid()

// watchAssistant calls left once this process has lost its parent, or the reader of
// its output. It needs both, since a shell between the two may outlive the assistant.
func watchAssistant(ctx context.Context, left func()) {
	const interval = 100 * time.Millisecond
	for {
		output := []unix.PollFd{{Fd: int32(syscall.Stdout), Events: unix.POLLHUP}}
		_, _ = unix.Poll(output, 0) // at a failure it reports nothing
		if os.Getppid() != firstParent || output[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
			left()
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// outputEnd keeps the last bytes that are written to it.
type outputEnd struct{ kept []byte }

func (o *outputEnd) Write(p []byte) (int, error) {
	o.kept = append(o.kept, p...)
	if len(o.kept) > 2*limits.RunSearchedBytes {
		o.kept = o.kept[:copy(o.kept, o.end())]
	}
	return len(p), nil
}

func (o *outputEnd) end() []byte { return o.kept[max(len(o.kept)-limits.RunSearchedBytes, 0):] }

func (o *outputEnd) String() string { return strings.ToValidUTF8(string(o.end()), "\uFFFD") }
