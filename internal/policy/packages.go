package policy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/manifests"
)

// Fetched is a plugin of a policy, which has been read and loads.
type Fetched struct {
	policyfile.Plugin
	Manifest *manifests.Manifest
	Signer   string
	// Asks is what it may be granted, and Denied what no policy's plugin gets.
	Asks   []manifests.Capability
	Denied []string

	rules *rules.Set
	files fstest.MapFS
}

// Pin fetches a plugin, and returns the entry that a policy would have for it.
func (s *Service) Pin(ctx context.Context, workspace string, source policyfile.Source) (Fetched, error) {
	files, tag, err := s.fetch(ctx, workspace, source)
	if err != nil {
		return Fetched{}, err
	}
	entry := policyfile.Plugin{Source: source.At(tag)}
	if !source.IsBuiltin() {
		entry.Digest = digestOf(files)
	}
	return s.examine(ctx, entry, files)
}

// Check fetches a policy's plugins, and refuses one that is not as it is pinned. Unless
// it may download, it returns a release without a manifest. A failure names its line.
func (s *Service) Check(ctx context.Context, workspace string, entries []policyfile.Plugin, mayDownload bool) (all []Fetched, _ error) {
	size := 0
	for _, entry := range entries {
		f, err := s.check(ctx, workspace, entry, mayDownload)
		for _, file := range f.files {
			size += len(file.Data)
		}
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
		case size > s.limits.PackageBytes:
			err = fmt.Errorf("the plugins together have more than %s", text.Size(int64(s.limits.PackageBytes)))
		case slices.ContainsFunc(all, f.isNamesake):
			err = fmt.Errorf("an earlier plugin has the id %s too; keep one", f.Manifest.ID)
		}
		if err != nil {
			return nil, rules.InFile(policyfile.Path(workspace), &rules.Mistake{Line: entry.Line, Message: fmt.Sprintf("%.200s: %v", entry.Source, err)})
		}
		all = append(all, f)
	}
	return all, nil
}

func (f Fetched) isNamesake(other Fetched) bool {
	return f.Manifest != nil && other.Manifest != nil && strings.EqualFold(f.Manifest.ID, other.Manifest.ID)
}

func (s *Service) check(ctx context.Context, workspace string, entry policyfile.Plugin, mayDownload bool) (_ Fetched, err error) {
	if !entry.Source.IsBuiltin() && !entry.IsPinned() {
		return Fetched{}, errors.New("it has no SHA-256 digest; patchbay policy add with this source writes one")
	}
	var files fstest.MapFS
	if entry.Source.IsRelease() {
		files, err = s.storedFiles(ctx, entry.Digest)
		if err != nil || files == nil && !mayDownload {
			return Fetched{Plugin: entry}, err
		}
	}
	if files == nil {
		files, _, err = s.fetch(ctx, workspace, entry.Source)
	}
	if err != nil {
		return Fetched{}, err
	}
	if found := digestOf(files); !entry.Source.IsBuiltin() && found != entry.Digest {
		return Fetched{}, fmt.Errorf("its files do not match the policy's digest, and have %s; if that change is meant, patchbay policy add with this source pins it", found)
	}
	f, err := s.examine(ctx, entry, files)
	if err != nil {
		return Fetched{}, err
	}
	return f, f.checkRequiredSettings()
}

// checkRequiredSettings comes before any trust, since only the file can give them.
func (f Fetched) checkRequiredSettings() error {
	for _, setting := range f.Manifest.Settings {
		switch {
		case !setting.Required || cmp.Or(f.Settings[setting.Key], setting.Default) != "":
		case setting.Type == "secret":
			return fmt.Errorf("it needs the secret %s, which has no place in a repository; let each person install this plugin", setting.Key)
		default:
			return fmt.Errorf(`it needs the setting %[1]s; add settings = { %[1]q = "VALUE" }`, setting.Key)
		}
	}
	return nil
}

func (s *Service) fetch(ctx context.Context, workspace string, source policyfile.Source) (files fstest.MapFS, tag string, _ error) {
	switch {
	case source.IsBuiltin():
		return s.config.Loader.Fetch(ctx, string(source), "")
	case source.IsRelease():
		return s.config.Loader.Fetch(ctx, "", string(source))
	}
	path, err := source.Locate(workspace)
	if err != nil {
		return nil, "", err
	}
	files, _, err = s.config.Loader.Fetch(ctx, path, "")
	if signer, _ := signing.Verify(s.registry.Catalogue, files); signer == "" { // a signed one is as its author made it
		useUnixLineEnds(files)
	}
	return files, "", err
}

// useUnixLineEnds undoes what Git does to a checkout on Windows, so that every
// checkout has the same digest, and runs the same bytes.
func useUnixLineEnds(files fstest.MapFS) {
	for _, file := range files {
		if utf8.Valid(file.Data) && !bytes.Contains(file.Data, []byte{0}) {
			file.Data = bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))
		}
	}
}

func digestOf(files fstest.MapFS) string {
	var digest pluginfiles.Digest
	for name, file := range files {
		digest.Add(name, file.Data)
	}
	return policyfile.DigestPrefix + digest.String()
}

func (s *Service) examine(ctx context.Context, entry policyfile.Plugin, files fstest.MapFS) (Fetched, error) {
	signer, err := signing.Verify(s.registry.Catalogue, files)
	if err != nil {
		return Fetched{}, err
	}
	pkg, err := s.config.Loader.Prepare(ctx, files)
	if err != nil {
		return Fetched{}, err
	}
	defer pkg.Close()
	f := Fetched{Plugin: entry, Manifest: pkg.Manifest, Signer: signer, rules: pkg.Rules, files: files}
	for _, c := range s.registry.Catalogue.Capabilities(pkg.Manifest) {
		if staysInRepository(s.registry.Catalogue, c.Grant) {
			f.Asks = append(f.Asks, c)
		} else {
			f.Denied = append(f.Denied, c.Grant)
		}
	}
	return f, pkg.CheckSettings(entry.Settings)
}

// start runs a trusted plugin from the home's copy. A built-in one is this
// patchbay's own, and gets no more than the one that was trusted.
func (s *Service) start(ctx context.Context, t *trust, p trustedPlugin) (pipeline.Running, error) {
	files, err := s.storedFiles(ctx, p.Digest)
	if p.Source.IsBuiltin() {
		files, _, err = s.fetch(ctx, "", p.Source)
	}
	if err != nil || files == nil {
		return nil, cmp.Or(err, errors.New("its trusted files are damaged; run patchbay policy trust again"))
	}
	pkg, err := s.config.Loader.Prepare(ctx, files)
	if err != nil {
		return nil, err
	}
	defer pkg.Close()
	defer context.AfterFunc(ctx, pkg.Close)()
	var withheld []string
	for _, c := range s.registry.Catalogue.Capabilities(pkg.Manifest) {
		if !p.holds(c.Grant) {
			withheld = append(withheld, c.Grant)
		}
	}
	return pkg.Start(t.nameOf(p), t.source(), withheld, p.Settings)
}
