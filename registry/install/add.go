package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Source is the input of plugins.install.
type Source struct {
	Path          string `json:"path,omitempty"`
	RepositoryURL string `json:"repositoryURL,omitempty"`
}

// Step is an event of plugins.installSteps or plugins.develop.
type Step struct {
	Step      string            `json:"step"`
	Name      string            `json:"name,omitempty"`
	Bytes     int64             `json:"bytes,omitempty"`
	Total     int64             `json:"total,omitempty"`
	Approval  string            `json:"approval,omitempty"`
	Result    *client.Installed `json:"result,omitempty"`
	PluginIDs []string          `json:"pluginIDs,omitempty"`
	Error     string            `json:"error,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
}

// candidate is a package on its way to being installed.
type candidate struct {
	files *snapshot
	// origin is where it was found, and source is who it counts as.
	origin, source, tag string
	digest              string
	signer              string // the fingerprint of its key, if it is signed
	packages            []Package
	facts               []approval.Fact
	warnings            []string
	// restored has those of its plugins that come back from the trash.
	restored []trashed
	// approvedAt is set when it is committed.
	approvedAt string
}

func (m *Manager) installQuietly(ctx context.Context, call *registry.Call, from Source) (client.Installed, error) {
	return m.install(ctx, call.Caller, from, func(Step) error { return nil })
}

func (m *Manager) installInSteps(ctx context.Context, call *registry.Call, from Source, report func(Step) error) error {
	result, err := m.install(ctx, call.Caller, from, report)
	if err != nil {
		return err
	}
	return report(Step{Step: "installed", Result: &result})
}

func (m *Manager) install(ctx context.Context, caller *registry.Principal, from Source, report func(Step) error) (result client.Installed, err error) {
	switch {
	case (from.Path == "") == (from.RepositoryURL == ""):
		return result, abi.Errorf(abi.InvalidInput, `an install needs either a "path" or a "repositoryURL"`)
	case m.config.Dir == "":
		return result, abi.Errorf(abi.OperationUnavailable, "this host has no home to install into")
	}
	if caller.Kind != manifests.Owner { // each may hold a package in memory, and a compiler
		defer m.installs.Add(-1)
		if limit := m.registry.Limits.InstallsAtOnce; m.installs.Add(1) > int64(limit) {
			return result, abi.Errorf(abi.RateLimited, "%d installs are in progress, or wait for the owner", limit).Next("try again when one has ended")
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.open, func() { cancel(context.Cause(m.open)) })()

	c, err := m.fetch(ctx, from, report)
	if err != nil {
		return result, err
	}
	if err := report(Step{Step: "checking"}); err != nil {
		return result, err
	}
	c.signer, err = signing.Verify(m.catalogue, c.files.MapFS)
	if err != nil {
		return result, invalid(fmt.Errorf("%s: %w", c.origin, err))
	}
	c.packages, err = m.config.Loader.Prepare(ctx, c.files.MapFS)
	if err != nil {
		return result, invalid(fmt.Errorf("%s: %w", c.origin, err))
	}
	defer closeAll(c.packages)
	c.identify()

	t := task{what: "install", ids: append(idsOf(c.packages), c.displaced(m.current()).ids()...)}
	replacement, err := m.claimReplacement(ctx, t)
	if err != nil {
		return result, err
	}
	defer m.replacing.leave(replacement)
	if err := c.refuse(caller, m.current(), replacement); err != nil {
		return result, err
	}
	if err := m.refuseSigner(ctx, c.signer, idsOf(c.packages)...); err != nil {
		return result, err
	}
	stillWithheld := c.stillWithheld(m.current())
	decision, err := m.ask(replacement.ctx, m.question(c, caller), report)
	if err != nil {
		return result, err
	}

	// From here on it is the owner's install, and finishes without its caller.
	t.stops = len(m.current().holders(c.source, t.ids, decision.Withhold)) > 0
	err = m.hold(context.WithoutCancel(ctx), t, func(ctx context.Context) (err error) {
		if err := m.revoke(c.source, t.ids, decision.Withhold); err != nil {
			return err
		}
		allowed := func(rs records) error { return c.refuse(caller, rs, replacement) }
		inherited, err := m.inheritance(ctx, c, decision.KeepStorage)
		if err != nil {
			return err
		}
		result, err = m.commit(ctx, c, union(decision.Withhold, stillWithheld), inherited, allowed)
		return err
	})
	decision.Conclude(fmt.Sprintf("%s %s is installed", strings.Join(result.PluginIDs, ", "), result.Version), err)
	return result, err
}

func idsOf(packages []Package) (ids []string) {
	for _, pkg := range packages {
		ids = append(ids, pkg.Manifest.ID)
	}
	return ids
}

// refuse says why the candidate cannot be installed over rs, under the claim that it holds.
func (c *candidate) refuse(caller *registry.Principal, rs records, replacement *place) error {
	for _, id := range append(idsOf(c.packages), c.displaced(rs).ids()...) {
		if !replacement.concerns(id) {
			return abi.Errorf(abi.OperationUnavailable, "plugin %s changed during this install", id).Next("try again")
		}
		if err := refuseDeveloped(rs.find(id)); err != nil {
			return err
		}
	}
	isKnown := func(id string) bool { return c.predecessor(rs, id) != nil || c.trashedAs(id) != nil }
	return cmp.Or(refuseReservedIDs(c.packages, isKnown), c.refuseRestoring(rs), c.refuseReplacing(caller, rs))
}

func (m *Manager) fetch(ctx context.Context, from Source, report func(Step) error) (*candidate, error) {
	if from.RepositoryURL != "" {
		return m.fetchRelease(ctx, from.RepositoryURL, report)
	}
	if name, isBuiltin := strings.CutPrefix(from.Path, plugins.Prefix); isBuiltin {
		return m.fetchBuiltin(name)
	}
	if name, isTrashed := strings.CutPrefix(from.Path, trashPrefix); isTrashed {
		return m.fetchTrashed(ctx, name)
	}
	path, err := realPath(from.Path)
	if err != nil {
		return nil, err
	}
	files, err := m.readPackage(ctx, path)
	if err != nil {
		return nil, invalid(fmt.Errorf("%s: %w", path, err))
	}
	return &candidate{files: files, origin: path}, nil
}

func (m *Manager) fetchBuiltin(name string) (*candidate, error) {
	name = strings.ToLower(name)
	folder, err := plugins.Open(name)
	if err != nil {
		return nil, invalid(err)
	}
	files, err := capture(m.catalogue, folder)
	return &candidate{files: files, origin: plugins.Prefix + name}, err
}

func (c *candidate) isBuiltin() bool { return strings.HasPrefix(c.origin, plugins.Prefix) }

// realPath resolves links, so that a source has one name. A plugin.json stands
// for its folder.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", abi.Errorf(abi.InvalidInput, "the path %.200q is relative, and the host has its own working folder", path).Next("give an absolute path")
	}
	if filepath.Base(path) == manifests.FileName {
		path = filepath.Dir(path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", abi.Errorf(abi.InvalidInput, "%.500s: %v", path, errors.Unwrap(err))
	}
	return resolved, nil
}

// identify completes a prepared candidate. Side by side, notes-1.0.0.zip and
// notes-1.1.0.zip are one source.
func (c *candidate) identify() {
	c.digest = c.files.digest()
	if c.source != "" {
		return
	}
	c.source = c.origin
	m := c.packages[0].Manifest
	if dir, file := filepath.Split(c.origin); file == m.ID+"-"+m.Version+".zip" {
		c.source = dir + m.ID + packedSuffix
	}
}

func refuseDeveloped(r *record) error {
	if r == nil || !r.Development {
		return nil
	}
	return abi.Errorf(abi.OperationUnavailable, "plugin %s runs from the folder %s, which is under development", r.ID, r.Current.Origin).
		Next("stop the dev --attach or serve --dev that loaded it")
}

// ask waits for the owner's yes. The request ends when ctx does.
func (m *Manager) ask(ctx context.Context, request approval.Request, report func(Step) error) (approval.Decision, error) {
	d, err := m.config.Approvals.AskReportingID(ctx, request, func(id string) {
		_ = report(Step{Step: "waiting", Approval: id}) // a failure ends ctx
	})
	if err == nil && !d.Approved {
		err = abi.Errorf(abi.PermissionDenied, "the owner denied the install")
	}
	return d, err
}

// predecessor returns the installed plugin that a candidate's plugin updates.
func (c *candidate) predecessor(rs records, id string) *record {
	if r := rs.find(id); r != nil && r.Source == c.source {
		return r
	}
	return nil
}

// displaced returns the installed plugins that end with this install: namesakes
// from elsewhere, and those that the package no longer holds.
func (c *candidate) displaced(rs records) (displaced records) {
	var held, folders []string
	for _, pkg := range c.packages {
		held = append(held, strings.ToLower(pkg.Manifest.ID))
		if r := c.predecessor(rs, pkg.Manifest.ID); r != nil {
			folders = append(folders, r.Current.Folder)
		}
	}
	for _, r := range rs.active() {
		isHeld := slices.Contains(held, strings.ToLower(r.ID))
		if isHeld && r.Source != c.source || !isHeld && !r.Development && slices.Contains(folders, r.Current.Folder) {
			displaced = append(displaced, r)
		}
	}
	return displaced
}
