package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/base/procgroup"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/base/tomlfile"
)

// probe is the last answer to whether a program can work. Only the first is
// waited for; a stale one stands while the next is found.
type probe struct {
	first chan struct{} // closed once there is an answer

	mu      sync.Mutex
	reason  string
	at      time.Time
	running bool
}

// unavailable says why the program cannot work, or "".
func (p *program) unavailable(ctx context.Context) string {
	select {
	case <-p.probe.first:
	case <-ctx.Done():
		return "its probe has not answered yet"
	}
	p.refreshProbe()
	p.probe.mu.Lock()
	defer p.probe.mu.Unlock()
	return p.probe.reason
}

func (p *program) refreshProbe() {
	state := &p.probe
	state.mu.Lock()
	defer state.mu.Unlock()
	first := state.at.IsZero()
	if state.running || !first && p.clock.Now().Sub(state.at) < p.limits.AssistantProbeCache {
		return
	}
	state.running = true
	go func() {
		reason := ""
		if err := p.runProbe(); err != nil {
			reason = err.Error()
		}
		state.mu.Lock()
		defer state.mu.Unlock()
		state.reason, state.at, state.running = reason, p.clock.Now(), false
		if first {
			close(state.first)
		}
	}()
}

func (p *program) runProbe() error {
	if _, err := exec.LookPath(p.Command[0]); err != nil {
		return fmt.Errorf("%s cannot be run (%w); install it, or correct its command", p.Command[0], cmp.Or(errors.Unwrap(err), err))
	}
	words := p.Probe
	if len(words) == 0 && p.job.Stream != nil {
		words = slices.Concat(p.Command, p.job.Stream.Probe(assistants.Launch{Words: p.ownersWords(), Getenv: p.getenv, ReadTOML: tomlfile.Overlay}))
	}
	if len(words) == 0 {
		return nil
	}
	limit := p.limits.AssistantProbe
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("no answer within %s", limit))
	defer cancel()
	var output text.Tail
	cmd := p.command("", words)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := procgroup.Run(ctx, cmd, probeGrace); err != nil {
		return fmt.Errorf("its probe failed: %w", output.Explain(err))
	}
	if said := output.String(); strings.Contains(strings.ToLower(said), "not logged in") {
		return fmt.Errorf("its probe says: %s", said)
	}
	return nil
}

// probeGrace is short because a probe has no work to save.
const probeGrace = 500 * time.Millisecond
