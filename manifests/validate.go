package manifests

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
)

// form is the shape that a name must have, and how to say so.
type form struct {
	pattern func() *regexp.Regexp
	advice  string
}

func newForm(pattern, advice string) form {
	return form{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }), advice}
}

var (
	idForm      = newForm(`[A-Za-z0-9][A-Za-z0-9._-]{0,99}`, "up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit")
	versionForm = newForm(`[0-9A-Za-z][0-9A-Za-z.+-]{0,63}`, `a version such as "1.0.0"`)
	settingForm = newForm(`[A-Za-z][A-Za-z0-9_]{0,31}`, "up to 32 letters, digits and underscores, starting with a letter")
	commandForm = newForm(`[A-Za-z0-9_.]{1,50}|[a-z.]+\.\*`, `a name such as "action.A1"`)
	hostForm    = newForm(`((\*\.)?[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*`,
		`a host name such as "api.example.com", without a scheme or a path`)
	// A name before an @ could pose as the host.
	homepageForm = newForm(`(?i:https?)://[^/?#@\\\pZ\pC]+([/?#][^\pZ\pC]*)?`, `an http or https address such as "https://example.com/notes", without spaces or a user name`)
)

var effects = []string{"read", "plan", "write", "cancel"}

var entryTypes = []string{".wasm", ".js", ".mjs", ".ts", ".toml"}

// Lengths of the text that the owner reads, in bytes.
const (
	nameBytes        = 200
	descriptionBytes = 4000
	labelBytes       = 64
	helpBytes        = 200
)

// ValidID reports whether id can name a plugin.
func ValidID(id string) bool { return idForm.pattern().MatchString(id) }

// Validate checks m against the catalogue, and fills in its defaults.
// Its error is [Problems].
func (c *Catalogue) Validate(m *Manifest) error { return c.validate(context.Background(), m) }

func (c *Catalogue) validate(ctx context.Context, m *Manifest) error {
	v := validator{c, &report{file: FileName}}
	v.identity(m)
	v.declarations(m)
	v.rules(m)
	v.operations(m.Operations)
	v.schemas(ctx, m.Operations)
	v.settings(m)
	v.files(m)
	v.schedules(m)
	v.calls(m)
	if limit := c.Bounds().MaxMemoryMiB; m.Limits.MemoryMiB < 0 || m.Limits.MemoryMiB > limit {
		v.addf("$.limits.memoryMiB", "%d is out of range; ask for 1 to %d", m.Limits.MemoryMiB, limit)
	}
	c.fillDefaults(m)
	return v.err()
}

// ValidateOperations does for a list of operations what Validate does for a
// manifest's, for providers that have no manifest.
func (c *Catalogue) ValidateOperations(operations []Operation) error {
	v := validator{c, &report{file: "operations"}}
	v.operations(operations)
	v.schemas(context.Background(), operations)
	return v.err()
}

type validator struct {
	*Catalogue
	*report
}

func (v validator) match(place, value string, f form) bool {
	switch {
	case value == "":
		v.addf(place, "this is required; write %s", f.advice)
	case !f.pattern().MatchString(value):
		v.addf(place, "%.80q is not allowed; write %s", value, f.advice)
	default:
		return true
	}
	return false
}

func (v validator) short(place, value string, limit int) {
	if len(value) > limit {
		v.addf(place, "this has %d bytes; shorten it to %d", len(value), limit)
	}
}

func (v validator) identity(m *Manifest) {
	if m.APIVersion == 0 {
		v.addf("$.apiVersion", `this is required; add "apiVersion": %d`, abi.Version)
	} else if m.APIVersion != abi.Version {
		v.addf("$.apiVersion", "this host runs version %d, not %d; write that, or use a newer patchbay", abi.Version, m.APIVersion)
	}
	if v.match("$.id", m.ID, idForm) && strings.EqualFold(m.ID, HostID) {
		v.addf("$.id", "%q is reserved for the host; choose another id", m.ID)
	}
	v.match("$.version", m.Version, versionForm)
	v.entry(m)
	v.short("$.name", m.Name, nameBytes)
	v.short("$.description", m.Description, descriptionBytes)
	v.short("$.author", m.Author, nameBytes)
	v.short("$.license", m.License, nameBytes)
	v.short("$.homepage", m.Homepage, nameBytes)
	if m.Homepage != "" {
		v.match("$.homepage", m.Homepage, homepageForm)
	}
	if m.Kind != "" && m.Kind != "control" {
		v.unknown("$.kind", "kind", m.Kind, []string{"control"})
	}
}

func (v validator) entry(m *Manifest) {
	switch entry := path.Clean(strings.ReplaceAll(m.Entry, `\`, "/")); {
	case m.Entry == "":
		v.addf("$.entry", `this is required; name the plugin's code, such as "plugin.wasm"`)
	case len(entry) > v.Bounds().PackagePathBytes:
		v.short("$.entry", entry, v.Bounds().PackagePathBytes)
	case !fs.ValidPath(entry):
		v.addf("$.entry", "%.80q lies outside the plugin's folder; write a path inside it", m.Entry)
	case !slices.Contains(entryTypes, strings.ToLower(path.Ext(entry))):
		v.addf("$.entry", "%.80q is not a kind of file that can run; name one that ends in %s", m.Entry, strings.Join(entryTypes, ", "))
	default:
		m.Entry = entry
	}
}

// each checks the names of a list, which may not repeat.
func (v validator) each(key string, names []string, check func(place, name string)) {
	seen := map[string]bool{}
	for i, name := range names {
		place := fmt.Sprintf("$.%s[%d]", key, i)
		if seen[name] {
			v.addf(place, "%.80q is listed twice; remove one", name)
		} else {
			check(place, name)
		}
		seen[name] = true
	}
}

func names[T any](entries []T, name func(T) string) []string {
	all := make([]string, len(entries))
	for i, entry := range entries {
		all[i] = name(entry)
	}
	return all
}

func (v validator) declarations(m *Manifest) {
	v.each("hooks", m.Hooks, func(place, name string) {
		if v.Hook(name) == nil {
			v.unknown(place, "hook", name, names(v.Hooks, func(h Hook) string { return h.Name }))
		}
	})
	v.each("events", m.Events, func(place, name string) {
		if v.Event(name) == nil {
			v.unknown(place, "event", name, names(v.Events, func(e Event) string { return e.Name }))
		}
	})
	v.each("commands", m.Commands, func(place, name string) {
		if v.Command(name) == nil {
			v.unknown(place, "command", name, names(v.Commands, func(c Command) string { return c.Name }))
		} else {
			v.match(place, name, commandForm)
		}
	})
	v.each("uses", m.Uses, v.use)
	v.each("hosts", m.Hosts, func(place, name string) { v.match(place, name, hostForm) })
}

func (v validator) use(place, name string) {
	if plugin, operation, ok := strings.Cut(name, "/"); ok {
		if strings.EqualFold(plugin, HostID) {
			v.addf(place, "host operations take no prefix; write %.80q", operation)
		} else if !ValidID(plugin) || !ValidID(operation) {
			v.addf(place, `%.80q does not name another plugin's operation; write "plugin.id/operation"`, name)
		}
		return
	}
	usable := append(v.Usable(), names(v.Grants, func(g Grant) string { return g.Name })...)
	if op := v.Operation(name); op != nil && !op.OpenTo(Plugin) {
		v.addf(place, "%q is not open to plugins; remove it", name)
	} else if !slices.Contains(usable, name) {
		v.unknown(place, "operation", name, usable)
	}
}

// Usable lists the operations that may stand in a manifest's "uses", other
// plugins' aside. So may the catalogue's Grants.
func (c *Catalogue) Usable() []string {
	var usable []string
	for _, op := range c.Operations {
		if op.OpenTo(Plugin) {
			usable = append(usable, op.Name)
			if op.Any != nil {
				usable = append(usable, op.Name+AnySuffix)
			}
		}
	}
	return usable
}

func (v validator) operations(operations []Operation) {
	seen := map[string]bool{}
	for i := range operations {
		op, place := &operations[i], fmt.Sprintf("$.operations[%d]", i)
		if v.match(place+".id", op.ID, idForm) && seen[op.ID] {
			v.addf(place+".id", "%q is defined twice; rename one", op.ID)
		}
		seen[op.ID] = true
		v.short(place+".title", op.Title, nameBytes)
		v.short(place+".description", op.Description, descriptionBytes)
		if op.Kind == "" {
			v.addf(place+".kind", `this is required; write "once" or "stream"`)
		} else if op.Kind != Once && op.Kind != Stream {
			v.unknown(place+".kind", "kind", string(op.Kind), []string{string(Once), string(Stream)})
		} else if op.Binding != nil {
			v.binding(place, op)
		}
		if op.Effect != "" && !slices.Contains(effects, op.Effect) {
			v.unknown(place+".effect", "effect", op.Effect, effects)
		}
		if t := op.TimeoutMs; t != nil && (*t < 0 || *t > math.MaxInt32) {
			v.addf(place+".timeoutMs", "%d is out of range; write 1 to %d, or 0 for no limit", *t, math.MaxInt32)
		}
		v.fillOperationDefaults(op)
	}
}

func (v validator) binding(place string, op *Operation) {
	switch bound := v.Operation(op.Binding.Name); {
	case bound == nil:
		bindable := slices.DeleteFunc(v.Usable(), func(name string) bool { return v.Operation(name) == nil })
		v.unknown(place+".binding.name", "operation", op.Binding.Name, bindable)
	case !bound.OpenTo(Plugin), bound.Always && bound.Effect != "read":
		v.addf(place+".binding.name", "%q cannot be bound; remove the binding and answer in the plugin", bound.Name)
	case op.Binding.Version != 0 && op.Binding.Version != v.APIVersion:
		v.addf(place+".binding.version", "there is no version %d of %q; write %d", op.Binding.Version, bound.Name, v.APIVersion)
	case op.Kind != bound.Kind:
		v.addf(place+".kind", "%q is not of this kind; write %q", bound.Name, bound.Kind)
	}
}

func (v validator) schemas(ctx context.Context, operations []Operation) {
	if err := v.checkCompileCost(ctx, operations); err != nil {
		v.addf("$.operations", "%v", err)
		return
	}
	for i, op := range operations {
		v.schema(fmt.Sprintf("$.operations[%d].inputSchema", i), op.InputSchema)
		v.schema(fmt.Sprintf("$.operations[%d].outputSchema", i), op.OutputSchema)
	}
}

func (v validator) schema(place string, s *Schema) {
	if err := s.Compile(); err != nil {
		v.addf(place, "invalid JSON Schema: %v", err)
	} else if err := s.weigh(); err != nil {
		v.addf(place, "%v", err)
	}
}
