// Package policyfile reads and writes a repository's .patchbay/policy.toml. The
// file may be a stranger's, so nothing here runs it or leaves its workspace.
package policyfile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/registry"
)

// ErrNone is for a workspace that has no policy.
var ErrNone = errors.New("there is no " + pipeline.PolicyFile)

// Policy is a file's content. It never changes, and the zero value is an empty one.
type Policy struct {
	Rules    *rules.Set
	Commands map[string]pipeline.Command
	Plugins  []Plugin
	// Digest covers all that needs trust. It is "" if nothing does.
	Digest string
}

// Path is that of a workspace's policy.
func Path(workspace string) string { return filepath.Join(workspace, pipeline.PolicyFile) }

// Load is Read and Parse. A mistake is then a problem that names the file.
func Load(ctx context.Context, workspace string, bounds *limits.Limits) (Policy, error) {
	file, err := Read(workspace, bounds)
	if errors.Is(err, ErrNone) {
		return Policy{}, fmt.Errorf("%w in %s; patchbay policy init writes one", err, workspace)
	}
	var p Policy
	if err == nil {
		p, err = Parse(ctx, file, bounds)
	}
	return p, rules.InFile(Path(workspace), err)
}

// Read fails with [ErrNone] or a [*rules.Mistake].
func Read(workspace string, limits *limits.Limits) ([]byte, error) {
	root, err := os.OpenRoot(workspace + "/.") // which a named pipe fails, without waiting
	if err == nil {
		defer root.Close()
		_, err = root.Lstat(pipeline.PolicyFile)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, ErrNone
	case err != nil:
		return nil, &rules.Mistake{Message: errUnreadable(err).Error()}
	}
	file, err := readInside(root, pipeline.PolicyFile, limits.PolicyBytes)
	if err != nil {
		return nil, &rules.Mistake{Message: err.Error()}
	}
	return file, nil
}

func readInside(root *os.Root, name string, limit int) ([]byte, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, errUnreadable(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("this is not a regular file")
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a named pipe
	if err != nil {
		return nil, errUnreadable(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, fmt.Errorf("the file is larger than %s; move some rules to a plugin", text.Size(int64(limit)))
	}
	return content, err
}

func errUnreadable(err error) error {
	return fmt.Errorf("it cannot be read (%w); a link must be relative, and stay inside the repository", cmp.Or(errors.Unwrap(err), err))
}

// Parse fails with a [*rules.Mistake], and then still returns the rules if those are sound.
// If ctx ends before all the examples are checked, it returns the policy with that error.
func Parse(ctx context.Context, file []byte, bounds *limits.Limits) (Policy, error) {
	document, err := rules.Decode(file)
	if err != nil {
		return Policy{}, err
	}
	r := reader{limits: bounds, places: placesIn(document.Text)}
	top, topErr := r.members("", "a policy", document.Values, "rule", "commands", "plugin")
	commands, commandsErr := r.commands(top["commands"])
	plugins, pluginsErr := r.plugins(top["plugin"])

	document.Values = nil
	if top["rule"] != nil {
		document.Values = map[string]any{"rule": top["rule"]}
	}
	ruleBounds := *bounds
	ruleBounds.Rules, ruleBounds.RulePatternSize = r.limits.PolicyRules, r.limits.PolicyPatternSize
	set, rulesErr := document.Rules(ctx, &ruleBounds)
	if err := cmp.Or(topErr, commandsErr, pluginsErr); err != nil {
		return Policy{Rules: set}, err
	}
	if set == nil {
		return Policy{}, rulesErr
	}
	return Policy{Rules: set, Commands: commands, Plugins: plugins, Digest: digestOf(commands, plugins)}, rulesErr
}

func digestOf(commands map[string]pipeline.Command, plugins []Plugin) string {
	if len(commands)+len(plugins) == 0 {
		return ""
	}
	sum := sha256.Sum256(registry.MustEncode([]any{commands, plugins}))
	return hex.EncodeToString(sum[:])
}
