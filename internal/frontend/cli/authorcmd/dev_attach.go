package authorcmd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/host/watch"
	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/daemon"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// attachment is one run of dev --attach. The host watches and loads the folder;
// this side compiles, and shows what happens.
type attachment struct {
	cmd      *cobra.Command
	dir      string
	question *hostconn.Prompter

	mu  sync.Mutex
	ids []string
}

func developAttached(cmd *cobra.Command, path string) error {
	if cmd.Flags().Changed("set") || cmd.Flags().Changed("agent") {
		return cmdio.Usagef("--set and --agent are for a throwaway host, not --attach; use patchbay plugin set")
	}
	if cmd.Flags().Changed(catalogueFlag) {
		return cmdio.Usagef("--catalogue is for a throwaway host, not --attach; the running host has only its own")
	}
	c, err := hostconn.DialOwner(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	dir, err := filepath.Abs(pluginDir(path))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	build := func() {
		if _, err := project.Compile(ctx, program.Catalogue(), dir); err != nil && ctx.Err() == nil {
			cmdio.Warn(cmd, locate(dir, err))
		}
	}
	build()
	if err := watch.Folder(ctx, dir, build); err != nil {
		return fmt.Errorf("%w; name a plugin's folder", err)
	}
	a := &attachment{cmd: cmd, dir: dir, question: hostconn.NewPrompter(cmd, c, true)}
	defer a.question.Stop()
	// The log begins where it ends now, so that it misses no line of the start.
	past, err := c.LogsList(ctx, client.LogsListInput{Limit: new(int64(1))})
	if err != nil {
		return err
	}
	followLog := sync.OnceFunc(func() {
		go c.LogsFollow(ctx, client.LogsFollowInput{}, func(line client.LogLine) error { //nolint:errcheck // the other stream reports a lost host
			if len(past.Lines) > 0 && line.Sequence <= past.Lines[0].Sequence {
				return nil
			}
			return a.showLine(line)
		})
	})
	return c.PluginsDevelop(ctx, client.PluginsDevelopInput{Path: dir}, func(step client.PluginsDevelopOutput) error {
		if err := a.showStep(step); err != nil {
			return err
		}
		if step.Step == "loaded" {
			followLog()
		}
		return nil
	})
}

func (a *attachment) showStep(step client.PluginsDevelopOutput) (err error) {
	a.question.Stop()
	a.mu.Lock()
	defer a.mu.Unlock()
	if step.Step == "loaded" {
		a.ids = step.PluginIDs
	}
	if cmdio.WantsJSON(a.cmd) {
		err = cmdio.PrintJSONLine(a.cmd.OutOrStdout(), registry.MustEncode(step))
	} else {
		_, err = fmt.Fprintln(a.cmd.OutOrStdout(), text.Plain(daemon.DescribeDevStep(a.dir, step)))
	}
	if step.Step == "waiting" {
		a.question.Ask(step.Approval)
	}
	return err
}

func (a *attachment) showLine(line client.LogLine) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case !slices.Contains(a.ids, line.Plugin):
		return nil
	case cmdio.WantsJSON(a.cmd):
		return cmdio.PrintJSONLine(a.cmd.OutOrStdout(), registry.MustEncode(line))
	}
	return cmdio.PrintLogLine(a.cmd.OutOrStdout(), line)
}
