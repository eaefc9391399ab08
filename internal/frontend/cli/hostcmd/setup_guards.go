package hostcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// installGuards leaves alone those that are there, whatever the owner has made of them.
func (s *setup) installGuards(ctx context.Context, owner *client.Client) error {
	status, err := owner.HostStatus(ctx)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(plugins.DefaultGuards(), func(name string) bool {
		at := slices.IndexFunc(status.Plugins, func(p client.PluginStatus) bool { return strings.EqualFold(p.ID, name) })
		if at >= 0 {
			fmt.Fprintf(s.out, "%s: already installed%s\n", name, cmp.Or(unlessWorking(status.Plugins[at]), unlessCurrent(name, status.Plugins[at])))
		}
		return at >= 0
	})
	if len(missing) == 0 {
		return nil
	}
	if !s.mayApprove {
		return abi.Errorf(abi.PermissionDenied, "this home is not new, so only its owner can approve %s", strings.Join(missing, " and ")).
			Next("run patchbay setup in a terminal")
	}
	ctx, withdraw := context.WithCancel(ctx)
	installs := beginInstalls(ctx, owner, missing)
	defer installs.running.Wait()
	defer withdraw()
	if err := s.approveTogether(ctx, owner, installs); err != nil {
		return err
	}
	installs.running.Wait()
	for i, name := range missing {
		if installs.errs[i] == nil {
			fmt.Fprintf(s.out, "%s: installed\n", name)
		}
	}
	return errors.Join(installs.errs...)
}

func unlessWorking(p client.PluginStatus) string {
	if p.State == "active" || p.State == "loading" {
		return ""
	}
	return ", but " + cmdio.WithReason(p.State, p.Reason)
}

func unlessCurrent(name string, p client.PluginStatus) string {
	var builtIn struct{ Version string }
	files, _ := plugins.Open(name) // these are embedded, and tested
	manifest, _ := fs.ReadFile(files, "plugin.json")
	_ = json.Unmarshal(manifest, &builtIn)
	if p.Version == builtIn.Version {
		return ""
	}
	return fmt.Sprintf(", as %s; patchbay plugin update gives you %s", text.Line(p.Version), builtIn.Version)
}

// installs are some that run at once.
type installs struct {
	running sync.WaitGroup
	// requests has a channel for each. It gets the id of its request, and is closed at its end.
	requests []chan string
	errs     []error // each may be read once its channel is closed
}

func beginInstalls(ctx context.Context, owner *client.Client, names []string) *installs {
	all := &installs{errs: make([]error, len(names))}
	for i, name := range names {
		request := make(chan string, 1)
		all.requests = append(all.requests, request)
		all.running.Go(func() {
			defer close(request)
			all.errs[i] = owner.PluginsInstallSteps(ctx, client.PluginsInstallStepsInput{Path: plugins.Prefix + name}, func(step client.PluginsInstallStepsOutput) error {
				if step.Step == "waiting" {
					request <- step.Approval
				}
				return nil
			})
		})
	}
	return all
}

// approveTogether shows every request, and asks once.
func (s *setup) approveTogether(ctx context.Context, owner *client.Client, all *installs) error {
	var ids []string
	for i, requests := range all.requests {
		id, waits := <-requests
		if !waits {
			return cmp.Or(all.errs[i], errors.New("an install ended without asking"))
		}
		request, err := hostconn.FindRequest(ctx, owner, id)
		if err != nil {
			return err
		}
		hostconn.PrintRequest(s.cmd.ErrOrStderr(), request)
		ids = append(ids, id)
	}
	if !s.yes {
		approved, err := cmdio.Confirm(ctx, s.cmd, "Approve?")
		if err != nil {
			return err
		}
		if !approved {
			return errors.New("the guards were not approved, so no assistant was connected")
		}
	}
	for _, id := range ids {
		if err := owner.ApprovalsDecide(ctx, client.ApprovalsDecideInput{ID: id, Approve: true}); err != nil {
			return err
		}
	}
	return nil
}
