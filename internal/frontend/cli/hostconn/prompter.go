package hostconn

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

// Prompter puts a request to the owner in place, while anyone else is told how
// the owner can answer. The request may be decided elsewhere meanwhile.
type Prompter struct {
	cmd    *cobra.Command
	client *client.Client
	owner  bool
	cancel context.CancelFunc
	asking sync.WaitGroup
}

// NewPrompter returns a prompter for c, which is the owner's connection or a client's.
func NewPrompter(cmd *cobra.Command, c *client.Client, owner bool) *Prompter {
	return &Prompter{cmd: cmd, client: c, owner: owner}
}

// Ask begins the question about a request, and does not wait for the answer.
func (p *Prompter) Ask(id string) {
	fmt.Fprintf(p.cmd.ErrOrStderr(), "Waiting for the owner: patchbay approve %s\n", id)
	if !p.owner || inBackground() {
		return
	}
	ctx, cancel := context.WithCancel(p.cmd.Context())
	p.cancel = cancel
	p.asking.Go(func() {
		if err := p.decide(ctx, id); err != nil && ctx.Err() == nil {
			cmdio.Warn(p.cmd, err)
		}
	})
}

func (p *Prompter) decide(ctx context.Context, id string) error {
	request, err := FindRequest(ctx, p.client, id)
	if err != nil {
		return err
	}
	return AskAndDecide(ctx, p.cmd, p.client, request)
}

// Stop withdraws the question, if one is open.
func (p *Prompter) Stop() {
	if p.cancel != nil {
		p.cancel()
		p.asking.Wait()
	}
}

// inBackground reports whether reading the terminal would suspend this process.
func inBackground() bool {
	foreground, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground != unix.Getpgrp()
}
