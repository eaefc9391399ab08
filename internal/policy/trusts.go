package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// trust is what the owner has let one repository run. It has all that is needed
// for that, so it goes on whatever becomes of the repository's files. Its JSON is stored.
type trust struct {
	// Repository and Mark are those of a [repository]. Name stands in its plugins' names.
	Repository string `json:"repository"`
	Mark       string `json:"mark"`
	Name       string `json:"name"`
	// Digest is that of the [policyfile.Policy].
	Digest   string                      `json:"digest"`
	Commands map[string]pipeline.Command `json:"commands"`
	Plugins  []trustedPlugin             `json:"plugins"`

	isReplaced atomic.Bool
}

type trustedPlugin struct {
	policyfile.Plugin
	ID      string   `json:"id"`
	Version string   `json:"version"`
	Signer  string   `json:"signer,omitempty"`
	Granted []string `json:"granted"`
}

// nameOf has a character that no installed plugin's id can.
func (t *trust) nameOf(p trustedPlugin) string { return p.ID + "@" + t.Name }

// source owns, with a plugin's name, what it stores.
func (t *trust) source() string { return manifests.PolicyID + ":" + t.Repository + ":" + t.Mark }

func (t *trust) principals() (all []*registry.Principal) {
	for _, p := range t.Plugins {
		all = append(all, registry.NewPlugin(t.nameOf(p), t.source(), nil, nil))
	}
	return all
}

// contents is for the audit.
func (t *trust) contents() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t.Commands)) {
		parts = append(parts, fmt.Sprintf("%s = %q", name, t.Commands[name].Run))
	}
	for _, p := range t.Plugins {
		parts = append(parts, fmt.Sprintf("%s %s (%.19s)", t.nameOf(p), p.Version, cmp.Or(p.Digest, "built in")))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to run")
}

func (t *trust) hasHook(hook string) bool {
	return slices.ContainsFunc(t.Plugins, func(p trustedPlugin) bool { return p.holds(manifests.HookGrant + hook) })
}

func (p trustedPlugin) holds(grant string) bool { return slices.Contains(p.Granted, grant) }

func (p trustedPlugin) hooks() (hooks []string) {
	for _, grant := range p.Granted {
		if hook, isHook := strings.CutPrefix(grant, manifests.HookGrant); isHook {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// twin is set only for a plugin that runs commands. A guard runs beside the
// installed one, whose settings a repository must not loosen.
func (p trustedPlugin) twin() string {
	if p.Source.IsBuiltin() && p.holds("project.run") {
		return string(p.Source)
	}
	return ""
}

// nameFor returns that of a repository's folder, with a number if another has it.
func nameFor(path string, trusts map[string]*trust) string {
	if t := trusts[path]; t != nil {
		return t.Name
	}
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, text.CutRunes(filepath.Base(folderOf(path)), 40))
	name, others := plain, slices.Collect(maps.Values(trusts))
	for n := 2; slices.ContainsFunc(others, func(t *trust) bool { return strings.EqualFold(t.Name, name) }); n++ {
		name = fmt.Sprint(plain, "-", n)
	}
	return name
}

func readTrusts(ctx context.Context, s *store.Store) (map[string]*trust, error) {
	rows, err := store.List(ctx, s, store.Column[string], `SELECT trust FROM policy_trusts`)
	trusts := map[string]*trust{}
	for _, row := range rows {
		t := &trust{}
		err = errors.Join(err, json.Unmarshal([]byte(row), t))
		trusts[t.Repository] = t
	}
	return trusts, err
}

// replace makes next the trust of a repository, with its plugins' files. A nil one
// ends it. The caller holds s.changing.
func (s *Service) replace(ctx context.Context, path string, next *trust, packages []Fetched) error {
	trusts := maps.Clone(*s.trusts.Load())
	before := trusts[path]
	delete(trusts, path)
	if next != nil {
		trusts[path] = next
	}
	err := s.config.Store.Do(ctx, func(tx *store.Tx) error {
		var err error
		if before != nil && (next == nil || next.Mark != before.Mark) {
			for _, plugin := range before.principals() {
				err = errors.Join(err, s.config.Erase(tx, plugin))
			}
		}
		return errors.Join(err, writeTrust(tx, path, next), writeFiles(tx, packages, trusts))
	})
	if err != nil {
		return err
	}
	for _, w := range s.workspaces.all() {
		w.forgetRepository()
	}
	s.trusts.Store(&trusts)
	if before != nil {
		s.groups.dismiss(before)
	}
	s.changing.AfterRelease(s.announce)
	return nil
}

func writeTrust(tx *store.Tx, path string, t *trust) error {
	if t == nil {
		return tx.Exec(`DELETE FROM policy_trusts WHERE repository = ?`, path)
	}
	return tx.Exec(`INSERT OR REPLACE INTO policy_trusts VALUES (?, ?)`, path, string(registry.MustEncode(t)))
}

// writeFiles also drops those that no trust pins.
func writeFiles(tx *store.Tx, packages []Fetched, trusts map[string]*trust) error {
	for _, pkg := range packages {
		if pkg.Source.IsBuiltin() {
			continue
		}
		for name, file := range pkg.files {
			if err := tx.Exec(`INSERT OR REPLACE INTO policy_files VALUES (?, ?, coalesce(?, x''))`, pkg.Digest, name, file.Data); err != nil {
				return err
			}
		}
	}
	pinned := []string{}
	for _, t := range trusts {
		for _, p := range t.Plugins {
			pinned = append(pinned, p.Digest)
		}
	}
	return tx.Exec(`DELETE FROM policy_files WHERE digest NOT IN (SELECT value FROM json_each(?))`, string(registry.MustEncode(pinned)))
}

// storedFiles returns nil unless the store has exactly the files of that digest.
func (s *Service) storedFiles(ctx context.Context, digest string) (fstest.MapFS, error) {
	type row struct {
		name    string
		content []byte
	}
	rows, err := store.List(ctx, s.config.Store, func(r *row) []any { return []any{&r.name, &r.content} },
		`SELECT name, content FROM policy_files WHERE digest = ?`, digest)
	files := fstest.MapFS{}
	for _, r := range rows {
		files[r.name] = &fstest.MapFile{Data: r.content}
	}
	if err != nil || len(files) == 0 || digestOf(files) != digest {
		return nil, err
	}
	return files, nil
}
