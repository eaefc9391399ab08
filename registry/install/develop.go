package install

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// developPrefix keeps a folder's storage apart from that of an install from it.
const developPrefix = "dev:"

// session is a folder under development. Only its own goroutine uses it.
type session struct {
	*Manager
	dir, source string
	report      func(Step) error
	// decided holds every grant that needs no question, and withheld those of
	// them that the owner refused.
	decided, withheld []string
	// waiting is a save that asks for more, if there is one.
	waiting   []Package
	withdraw  func()
	decisions chan approval.Decision
}

func (m *Manager) develop(ctx context.Context, _ *registry.Call, in struct{ Path string }, report func(Step) error) error {
	dir, err := realPath(in.Path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return abi.Errorf(abi.InvalidInput, "%s is not a folder", dir).Next("name the plugin's folder")
	}
	saved := make(chan struct{}, 1)
	err = m.config.Watch(ctx, dir, func() {
		select {
		case saved <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	s := &session{Manager: m, dir: dir, source: developPrefix + dir, report: report}
	if err := s.open(ctx); err != nil {
		return err
	}
	defer s.close()
	err = report(Step{Step: "loading"})
	if err == nil {
		err = s.reload(ctx, true)
	}
	for err == nil {
		select {
		case <-saved:
			err = s.reload(ctx, false)
		case d := <-s.decisions:
			err = s.settle(ctx, d)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

func (m *Manager) prepareFolder(ctx context.Context, dir string) ([]Package, error) {
	root, err := os.OpenRoot(dir) // links may not lead out of the folder
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return m.config.Loader.Prepare(ctx, root.FS())
}

// open shows the folder as loading before anything is compiled. Without a
// manifest to read, it goes by its name until then.
func (s *session) open(ctx context.Context) error {
	manifest, err := s.catalogue.Read(os.DirFS(s.dir))
	if err != nil {
		manifest = &manifests.Manifest{ID: filepath.Base(s.dir), Name: filepath.Base(s.dir)}
	}
	s.decided = s.asks(manifest)
	enter := func(next records) (records, error) {
		for _, r := range next.active() {
			if r.Source == s.source {
				return nil, refuseDeveloped(&r)
			}
		}
		return s.enter(next, []*manifests.Manifest{manifest})
	}
	if _, err := enter(slices.Clone(s.current())); err != nil { // before anything is interrupted
		return err
	}
	return s.hold(ctx, task{what: "dev", ids: []string{manifest.ID}, stops: true, brief: true}, func(ctx context.Context) error {
		err := s.change(ctx, enter)
		if err == nil {
			s.unload(manifest.ID) // an installed namesake, if one runs
		}
		return err
	})
}

// ids returns the plugins that the folder holds now.
func (s *session) ids() []string {
	return slices.DeleteFunc(s.current().active(), func(r record) bool { return r.Source != s.source }).ids()
}

// enter makes the folder's records those of plugins.
func (s *session) enter(next records, plugins []*manifests.Manifest) (records, error) {
	for i, r := range next {
		if r.Source == s.source {
			next[i].Current = nil
		}
	}
	for _, p := range plugins {
		namesake := next.find(p.ID)
		if err := cmp.Or(refuseDeveloped(namesake), refuseShadowing(namesake)); err != nil {
			return nil, err
		}
		if namesake != nil {
			namesake.forgetFailure() // so that it is started afresh when the folder goes
		}
		at := slices.IndexFunc(next, func(r record) bool { return r.Source == s.source && strings.EqualFold(r.ID, p.ID) })
		if at < 0 {
			at, next = len(next), append(next, record{Source: s.source, Development: true, Enabled: true})
		}
		next[at].ID = p.ID
		next[at].forgetFailure()
		next[at].Current = &version{Origin: s.dir, Manifest: p, Granted: without(s.asks(p), s.withheld), Withheld: s.withheld}
	}
	return next, nil
}

// close stops the folder's plugins, and brings back any that they stood in front of.
func (s *session) close() {
	s.dropWaiting()
	ids := s.ids()
	// It fails only once the host is closing.
	_ = s.hold(context.Background(), task{what: "dev", ids: ids, stops: true, brief: true}, func(ctx context.Context) error {
		s.unload(ids...)
		return s.change(ctx, func(next records) (records, error) { return s.enter(next, nil) })
	})
}

func (s *session) dropWaiting() {
	if s.waiting != nil {
		s.withdraw()
		closeAll(s.waiting)
		s.waiting, s.decisions = nil, nil
	}
}

// reload runs what the folder holds now, or asks first. A script's hooks are
// known only once it is prepared, so the first load settles what is asked at the start.
func (s *session) reload(ctx context.Context, first bool) error {
	s.dropWaiting()
	packages, err := s.prepareFolder(ctx, s.dir)
	if err != nil {
		return s.fail(ctx, err)
	}
	isInstalled := func(id string) bool {
		return slices.ContainsFunc(s.current(), func(r record) bool { return !r.Development && strings.EqualFold(r.ID, id) })
	}
	if err := refuseReservedIDs(packages, isInstalled); err != nil {
		closeAll(packages)
		return s.fail(ctx, err)
	}
	q := approval.Request{Kind: approval.Install, Facts: []approval.Fact{{Label: "Source", Value: s.dir}}}
	for _, pkg := range packages {
		if first {
			s.decided = union(s.decided, s.asks(pkg.Manifest))
		}
		s.addGrants(&q, pkg.Manifest, s.decided, s.withheld)
	}
	if !slices.ContainsFunc(q.Grants, func(g approval.Grant) bool { return g.New }) {
		loaded, failure := s.run(ctx, packages, nil)
		return s.tell(ctx, loaded, failure)
	}

	q.Summary = "Grant more to " + packages[0].Manifest.ID + ", under development in " + s.dir
	q.Warnings = append(q.Warnings, s.absentUses(packages)...)
	q.Details = registry.MustEncode(map[string]any{"source": s.dir, "development": true})
	decisions := make(chan approval.Decision, 1) // the queue decides a request once
	var id string
	s.waiting, s.decisions = packages, decisions
	id, s.withdraw = s.config.Approvals.Submit(q, func(d approval.Decision) error {
		decisions <- d
		return nil
	})
	return s.report(Step{Step: "waiting", Approval: id})
}

func (s *session) settle(ctx context.Context, d approval.Decision) error {
	packages := s.waiting
	s.waiting, s.decisions = nil, nil
	if !d.Approved {
		closeAll(packages)
		return s.fail(ctx, abi.Errorf(abi.PermissionDenied, "the owner denied the new grants"))
	}
	s.withheld = union(s.withheld, d.Withhold)
	for _, pkg := range packages {
		s.decided = union(s.decided, s.asks(pkg.Manifest))
	}
	loaded, failure := s.run(ctx, packages, d.Withhold)
	d.Conclude("it runs with those grants", failure)
	return s.tell(ctx, loaded, failure)
}

// run starts a save. Withhold is what the owner has just refused it.
func (s *session) run(ctx context.Context, packages []Package, withhold []string) (Step, error) {
	defer closeAll(packages)
	var plugins []*manifests.Manifest
	for _, pkg := range packages {
		plugins = append(plugins, pkg.Manifest)
	}
	before, ids := s.ids(), idsOf(packages)
	t := task{what: "reload", ids: union(before, ids), stops: len(s.current().holders(s.source, before, withhold)) > 0}
	err := s.hold(ctx, t, func(ctx context.Context) error {
		if err := s.revoke(s.source, before, withhold); err != nil {
			return err
		}
		enter := func(next records) (records, error) { return s.enter(next, plugins) }
		recorded, err := s.apply(ctx, update{edit: enter, packages: packages, starting: ids})
		if err != nil {
			return err
		}
		for _, id := range before {
			if r := recorded.find(id); r == nil || r.Source != s.source {
				s.unload(id)
			}
		}
		return nil
	})
	if err != nil {
		return Step{}, err
	}
	warnings := append(s.absentUses(packages), s.current().lackingSettings(ids)...)
	return Step{Step: "loaded", PluginIDs: ids, Warnings: warnings}, nil
}

func (s *session) tell(ctx context.Context, loaded Step, failure error) error {
	if failure != nil {
		return s.fail(ctx, failure)
	}
	return s.report(loaded)
}

// fail reports a save that does not run. What ran before it still does.
func (s *session) fail(ctx context.Context, cause error) error {
	reason := abi.AsError(cause).Message
	err := s.hold(ctx, task{what: "reload", ids: s.ids(), brief: true}, func(ctx context.Context) error {
		return s.change(ctx, func(next records) (records, error) {
			for i, r := range next {
				if r.Source == s.source {
					next[i].failure = reason
				}
			}
			return next, nil
		})
	})
	return cmp.Or(err, s.report(Step{Step: "failed", Error: reason}))
}
