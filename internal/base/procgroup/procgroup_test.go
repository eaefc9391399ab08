package procgroup_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/procgroup"
)

func TestNothingOutlivesRun(t *testing.T) {
	stopped := errors.New("stopped")
	for name, c := range map[string]struct {
		script, last string
		grace        time.Duration
		want         error
	}{
		"a child is left behind": {script: "sleep 600 & echo up", grace: 200 * time.Millisecond},
		"SIGTERM comes first":    {script: "trap 'echo bye; exit' TERM; echo up; while :; do sleep 0.05; done", last: "bye\n", grace: 5 * time.Second, want: stopped},
		"SIGTERM is ignored":     {script: "trap '' TERM; sleep 600 & echo up; wait", grace: 200 * time.Millisecond, want: stopped},
	} {
		t.Run(name, func(t *testing.T) {
			// Every process of the group inherits the pipe, so its end is theirs.
			read, write, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer read.Close()
			_ = read.SetDeadline(time.Now().Add(time.Minute))
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			cmd := exec.Command("sh", "-c", c.script)
			cmd.Stdout = write
			ran := make(chan error, 1)
			go func() {
				defer write.Close()
				ran <- procgroup.Run(ctx, cmd, c.grace)
			}()
			output := bufio.NewReader(read)
			if _, err := output.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			if c.want != nil {
				cancel(c.want)
			}
			if rest, err := io.ReadAll(output); err != nil || string(rest) != c.last {
				t.Errorf("the output ended with %q, %v", rest, err)
			}
			if err := <-ran; !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestAChildThatHoldsTheOutputDoesNotHoldRun(t *testing.T) {
	var output strings.Builder
	cmd := exec.Command("sh", "-c", "sleep 600 & echo done")
	cmd.Stdout = &output
	if err := procgroup.Run(t.Context(), cmd, time.Second); err != nil || output.String() != "done\n" {
		t.Errorf("got %q, %v", output.String(), err)
	}
}

func TestExitStatus(t *testing.T) {
	err := procgroup.Run(t.Context(), exec.Command("sh", "-c", "exit 7"), time.Second)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
		t.Errorf("got %v", err)
	}
}
