package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/bundle"
	"github.com/patchbay-host/patchbay/manifests"
)

// scripts is the state that script plugins share.
type scripts struct {
	once   sync.Once
	engine *js.Engine
	err    error
}

// engine starts the JavaScript engine when a plugin first needs it. No caller's
// context bounds that, since all later callers get the same outcome.
func (h *Host) engine() (*js.Engine, error) {
	s := &h.scripts
	s.once.Do(func() {
		s.engine, s.err = js.NewEngine(context.Background(), h.runtime, h.registry.Catalogue, h.config.ScriptEngine)
	})
	return s.engine, s.err
}

// inspect bundles m's entry, and learns what it exports.
func (h *Host) inspect(ctx context.Context, folder fs.FS, m *manifests.Manifest) (script js.Script, exports js.Exports, err error) {
	if script.Source, err = bundle.Build(ctx, h.registry.Catalogue, folder, m.Entry); err != nil {
		return script, exports, err
	}
	if script.Engine, err = h.engine(); err == nil {
		exports, err = script.Engine.Inspect(script.Source, m.Limits.MemoryMiB<<20)
	}
	if err != nil {
		err = entryProblem(m, err)
	}
	return script, exports, err
}

func (h *Host) prepareScript(ctx context.Context, folder fs.FS, m *manifests.Manifest) ([]*Package, error) {
	script, exports, err := h.inspect(ctx, folder, m)
	if err != nil {
		return nil, err
	}
	if exports.IsArray {
		return nil, entryProblem(m, errors.New("the default export is an array, and plugin.json describes one plugin; export one object"))
	}
	catalogue, export := h.registry.Catalogue, exports.Plugins[0]
	hooks, warnings := exportedHooks(catalogue, export)
	var inferred []string
	for _, list := range []struct {
		key      string
		declared *[]string
		exported []string
	}{{"hooks", &m.Hooks, hooks}, {"events", &m.Events, export.Events}, {"commands", &m.Commands, export.Commands}} {
		if *list.declared == nil {
			*list.declared, inferred = list.exported, append(inferred, list.key)
		} else if extra := missingFrom(*list.declared, list.exported); len(extra) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s exports %.200s, which plugin.json leaves out of %q; add it there", m.Entry, strings.Join(extra, ", "), list.key))
		}
	}
	if err := catalogue.Validate(m); err != nil {
		return nil, inExport(err, m.Entry, inferred...)
	}
	if err := checkAnswers(m, export); err != nil {
		return nil, err
	}
	var declared []string
	script.Role.ID = m.ID
	for _, op := range m.Operations {
		if declared = append(declared, op.ID); op.Kind == manifests.Stream {
			script.Role.Streams = append(script.Role.Streams, op.ID)
		}
	}
	if extra := missingFrom(declared, export.Operations); len(extra) > 0 {
		warnings = append(warnings, fmt.Sprintf(`%s exports %.200s, which plugin.json leaves out of "operations"; add it there`, m.Entry, strings.Join(extra, ", ")))
	}
	return []*Package{{Manifest: m, Files: script.Source.Files, Warnings: warnings, program: script}}, nil
}

func missingFrom(list, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(list, name) })
}

// exportedHooks also warns of functions that only look like hooks.
func exportedHooks(c *manifests.Catalogue, export js.Export) (hooks, warnings []string) {
	var known []string
	for _, hook := range c.Hooks {
		if !hook.Implicit {
			known = append(known, hook.Name)
		}
	}
	for _, name := range export.Functions {
		rest, hookLike := strings.CutPrefix(name, "on")
		if slices.Contains(known, name) {
			hooks = append(hooks, name)
		} else if hookLike && strings.IndexFunc(rest, unicode.IsUpper) == 0 {
			warnings = append(warnings, fmt.Sprintf("the host never calls %.80s, which is not a hook; did you mean %s?", name, text.Nearest(name, known)))
		}
	}
	return hooks, warnings
}

// inExport moves to the script the problems with keys that came from it.
func inExport(err error, entry string, keys ...string) error {
	problems, _ := errors.AsType[manifests.Problems](err)
	for i, p := range problems {
		place := strings.TrimPrefix(p.Place, "$.")
		if key, _, _ := strings.Cut(place, "["); slices.Contains(keys, key) {
			problems[i].File, problems[i].Place = entry, "default export: "+place
		}
	}
	return problems
}

// checkAnswers finds what the manifest declares and the script cannot answer.
func checkAnswers(m *manifests.Manifest, export js.Export) error {
	var problems manifests.Problems
	lacks := func(format, name string) {
		problems = append(problems, manifests.Problem{File: m.Entry, Message: fmt.Sprintf(format, name)})
	}
	for _, hook := range missingFrom(export.Functions, m.Hooks) {
		if !slices.Contains([]string{abi.OnTimer, abi.OnResult, abi.OnCancel}, hook) { // the runtime answers those
			lacks("plugin.json declares the hook %s, and the default export has no such function; add one", hook)
		}
	}
	for _, op := range m.Operations {
		if op.Binding == nil && !slices.Contains(export.Operations, op.ID) {
			lacks("plugin.json declares the operation %q, and the default export has no such function in its operations; add one", op.ID)
		}
	}
	if problems == nil {
		return nil
	}
	return problems
}
