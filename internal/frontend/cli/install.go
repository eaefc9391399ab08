package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/install"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/sys/unix"
)

func newInstall() *cobra.Command {
	cmd := &cobra.Command{
		Use: "install SOURCE", Short: "Install or update a plugin, once the owner approves", Args: cobra.ExactArgs(1),
		Example: `  patchbay install owner/repo
  patchbay install https://github.com/owner/repo/releases/tag/v1.2.0
  patchbay install ./my-plugin --local
  patchbay install dist/my-plugin-0.1.0.zip --local`,
	}
	local := cmd.Flags().Bool("local", false, "SOURCE is a folder, a ZIP, a .tgz or a script")
	remote := cmd.Flags().Bool("remote", false, "SOURCE is OWNER/REPO, or the URL of a repository or a release (the default)")
	socketFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *local && *remote {
			return usagef("give --local or --remote, not both")
		}
		source, err := installSource(args[0], *local)
		if err != nil {
			return err
		}
		c, owner, err := dialAsEither(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		if _, err := os.Stat(args[0]); err == nil && !*local && !*remote { // dist/notes-1.0.0.zip reads as OWNER/REPO too
			warn(cmd, fmt.Errorf("asking GitHub for the repository %q; for the local path, add --local", args[0]))
		}
		result, err := followInstall(cmd, c, owner, source)
		if err != nil {
			return err
		}
		if wantsJSON(cmd) {
			return printAnswer(cmd.OutOrStdout(), registry.MustEncode(result))
		}
		printInstalled(cmd.OutOrStdout(), result)
		return nil
	}
	return cmd
}

func installSource(name string, local bool) (install.Source, error) {
	if local {
		path, err := filepath.Abs(name)
		return install.Source{Path: path}, err
	}
	if strings.Contains(name, "://") {
		return install.Source{RepositoryURL: name}, nil
	}
	if owner, repo, _ := strings.Cut(name, "/"); owner == "" || repo == "" || strings.ContainsAny(owner, ".~") || strings.Contains(repo, "/") {
		return install.Source{}, usagef("%q is neither OWNER/REPO nor an https:// URL; for a folder or a file, add --local", name)
	}
	return install.Source{RepositoryURL: "https://github.com/" + name}, nil
}

func followInstall(cmd *cobra.Command, c *client.Client, owner bool, source install.Source) (result install.Installed, err error) {
	bar, question := &downloadBar{to: cmd.ErrOrStderr()}, &prompter{cmd: cmd, client: c, owner: owner}
	defer bar.finish()
	defer question.stop()
	err = followHost(cmd.Context(), c, "plugins.installSteps", source, func(step install.Step) error {
		if question.stop(); step.Step == "downloading" {
			bar.show(step)
			return nil
		}
		if bar.finish(); step.Step == "waiting" {
			question.ask(step.Approval)
		} else if step.Result != nil {
			result = *step.Result
		}
		return nil
	})
	return result, err
}

func printInstalled(w io.Writer, result install.Installed) {
	fmt.Fprintf(w, "Installed %s %s.\n", strings.Join(result.PluginIDs, ", "), result.Version)
	if len(result.Withheld) > 0 {
		fmt.Fprintf(w, "Withheld: %s\n", text.Line(strings.Join(result.Withheld, ", ")))
	}
	if !result.Enabled {
		fmt.Fprintf(w, "It stays disabled until: patchbay plugin enable %s\n", result.PluginID)
	}
}

// prompter puts a request to the owner in place, while anyone else is told how
// the owner can answer. The request may be decided elsewhere meanwhile.
type prompter struct {
	cmd    *cobra.Command
	client *client.Client
	owner  bool
	cancel context.CancelFunc
	asking sync.WaitGroup
}

func (p *prompter) ask(id string) {
	fmt.Fprintf(p.cmd.ErrOrStderr(), "Waiting for the owner: patchbay approve %s\n", id)
	// Reading the terminal would suspend a job in the background.
	if foreground, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP); !p.owner || err == nil && foreground != unix.Getpgrp() {
		return
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(p.cmd.Context())
	p.asking.Go(func() {
		if err := p.interview(ctx, id); err != nil && ctx.Err() == nil {
			warn(p.cmd, err)
		}
	})
}

func (p *prompter) interview(ctx context.Context, id string) error {
	request, err := findRequest(ctx, p.client, id)
	if err != nil {
		return err
	}
	printRequest(p.cmd.ErrOrStderr(), request)
	d, err := interview(ctx, p.cmd, request, decision{ID: id})
	if err == nil {
		_, err = askHost[registry.None](ctx, p.client, "approvals.decide", d)
	}
	return err
}

func (p *prompter) stop() {
	if p.cancel != nil {
		p.cancel()
		p.asking.Wait()
	}
}

// downloadBar is a progress bar at a terminal, and one line elsewhere.
type downloadBar struct {
	to       io.Writer
	began    bool
	progress *mpb.Progress
	bar      *mpb.Bar
}

func (d *downloadBar) show(step install.Step) {
	if name := text.Line(step.Name); !d.began && isTerminal(d.to) {
		d.progress = mpb.New(mpb.WithOutput(d.to), mpb.WithWidth(40))
		d.bar = d.progress.AddBar(step.Total, mpb.PrependDecorators(decor.Name(name)), mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f")))
	} else if !d.began {
		fmt.Fprintf(d.to, "Downloading %s (%d bytes)\n", name, step.Total)
	}
	if d.began = true; d.bar != nil {
		d.bar.SetCurrent(step.Bytes)
	}
}

func (d *downloadBar) finish() {
	if d.bar != nil {
		d.bar.Abort(false) // which does nothing to a full one
		d.progress.Wait()
		d.bar = nil
	}
}

func newDelete() *cobra.Command {
	cmd := &cobra.Command{Use: "delete PLUGIN", Short: "Move an installed plugin to the trash, and revoke all that it has", Args: cobra.ExactArgs(1), ValidArgsFunction: completeInstalled}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "plugins.delete", map[string]string{"id": args[0]}, func(gone install.Removed) {
			if fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s.\n", gone.PluginID); gone.Trash != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Its files are in %s\nAnything that it had stored is in the trash too.\n", text.Line(gone.Trash))
			}
		})
	})
}
