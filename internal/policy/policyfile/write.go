package policyfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay-host/patchbay/internal/base/atomicfile"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/registry"
)

// Create gives a workspace its first policy.
func Create(workspace string, content []byte) error {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(pipeline.PolicyFile), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(pipeline.PolicyFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already, and was left as it is", Path(workspace))
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Pin adds a plugin to a workspace's policy, or renews the entry that has its source
// or another release of it. The rest of the file stays as it is.
func Pin(ctx context.Context, workspace string, source Source, digest string, bounds *limits.Limits) error {
	file, err := Read(workspace, bounds)
	if errors.Is(err, ErrNone) {
		return Create(workspace, []byte(entryOf(source, digest)))
	}
	if err == nil {
		file, err = withPin(ctx, file, source, digest, bounds)
	}
	if err != nil {
		return rules.InFile(Path(workspace), err)
	}
	real, err := filepath.EvalSymlinks(Path(workspace)) // inside the workspace, since it was read
	if err != nil {
		return err
	}
	info, err := os.Stat(real)
	if err != nil {
		return err
	}
	return atomicfile.Write(real, file, info.Mode().Perm())
}

func withPin(ctx context.Context, file []byte, source Source, digest string, bounds *limits.Limits) ([]byte, error) {
	before, err := Parse(ctx, file, bounds)
	if err != nil {
		return nil, err
	}
	file, _ = text.Decode(file) // it has parsed
	newline := "\n"
	if bytes.Contains(file, []byte("\r\n")) {
		newline = "\r\n"
	}
	at := slices.IndexFunc(before.Plugins, func(p Plugin) bool { return p.Source.origin() == source.origin() })
	switch {
	case at < 0:
		at = len(before.Plugins)
		file = slices.Concat(bytes.TrimRight(file, "\r\n"), []byte(strings.ReplaceAll("\n\n"+entryOf(source, digest), "\n", newline)))
	case !source.IsBuiltin():
		file = renewed(file, fmt.Sprint(".plugin.", at), source, digest, newline)
	}
	after, err := Parse(ctx, file, bounds)
	if err != nil || len(after.Plugins) <= at || after.Plugins[at].Source != source || after.Plugins[at].Digest != digest {
		return nil, &rules.Mistake{Message: "it cannot take this as it is written; add it by hand: " + strings.ReplaceAll(entryOf(source, digest), "\n", " ")}
	}
	return file, nil
}

// origin is the same for all the releases of one repository.
func (s Source) origin() string {
	if !s.IsRelease() {
		return string(s)
	}
	parts := strings.Split(strings.ToLower(string(s)), "/")
	return strings.TrimSuffix(strings.Join(parts[:min(len(parts), 5)], "/"), ".git") // https://HOST/OWNER/REPO
}

// At returns one release of a source, since the latest does not stay the same.
func (s Source) At(tag string) Source {
	if !s.IsRelease() || strings.Contains(string(s), "/releases/tag/") {
		return s
	}
	return Source(s.origin() + "/releases/tag/" + tag)
}

func entryOf(source Source, digest string) string {
	entry := "[[plugin]]\nsource = " + quoted(string(source)) + "\n"
	if digest != "" {
		entry += "digest = " + quoted(digest) + "\n"
	}
	return entry
}

// renewed leaves an entry that is no [[plugin]] of its own as it is.
func renewed(file []byte, entry string, source Source, digest, newline string) []byte {
	written := placesIn(file)[entry+".source"].value
	if written.Length == 0 {
		return file
	}
	file = replaced(file, written, quoted(string(source)))
	if old := placesIn(file)[entry+".digest"].value; old.Length > 0 {
		return replaced(file, old, quoted(digest))
	}
	line, _, _ := bytes.Cut(file[written.Offset:], []byte(newline))
	return slices.Insert(file, int(written.Offset)+len(line), []byte(newline+"digest = "+quoted(digest))...)
}

func replaced(file []byte, old unstable.Range, with string) []byte {
	return slices.Concat(file[:old.Offset], []byte(with), file[old.Offset+old.Length:])
}

// quoted relies on JSON's escapes being TOML's too.
func quoted(s string) string { return string(registry.MustEncode(s)) }
