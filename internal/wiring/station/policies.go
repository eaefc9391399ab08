package station

import (
	"context"
	"errors"
	"io/fs"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/policy"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/registry/install"
)

func (s *Station) openPolicies(ctx context.Context) (err error) {
	s.Policies, err = policy.Open(ctx, s.Registry, policy.Config{
		Store: s.Store, Approvals: s.Approvals, Loader: policyLoader{s},
		Workspace: s.machine().Workspace, Erase: s.erasePlugin, Alert: notify.Alerts(s.Registry, s.Config.Notify),
	})
	if err == nil {
		s.OnClose(s.Policies.Close)
	}
	return err
}

// followsPolicies is false for a rehearsal, whose verdicts must not depend on where it runs.
func (s *Station) followsPolicies() bool { return s.Config.Home != "" && s.Config.Machine == nil }

// policyLoader is the installer and the host as policies see them.
type policyLoader struct{ *Station }

func (l policyLoader) Fetch(ctx context.Context, path, url string) (fstest.MapFS, string, error) {
	return l.plugins.Fetch(ctx, install.Source{Path: path, RepositoryURL: url})
}

func (l policyLoader) Prepare(ctx context.Context, folder fs.FS) (policy.Package, error) {
	prepared, err := l.Host.Prepare(ctx, folder)
	if err != nil {
		return policy.Package{}, err
	}
	if len(prepared) != 1 {
		for _, pkg := range prepared {
			pkg.Close()
		}
		return policy.Package{}, errors.New("the package must hold exactly one plugin")
	}
	pkg := prepared[0]
	return policy.Package{
		Manifest: pkg.Manifest, Rules: pkg.Rules, Close: pkg.Close,
		CheckSettings: func(values map[string]string) error { return l.Host.CheckSettings(pkg.Manifest, values, nil) },
		Start: func(name, source string, withheld []string, settings map[string]string) (pipeline.Running, error) {
			return l.Host.StartConfined(pkg, name, host.Options{Source: source, Withheld: withheld, Settings: settings})
		},
	}, nil
}
