package main

import (
	"cmp"
	"fmt"
	"go/format"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// bindings writes Go source. Only the types that plugins can meet are declared.
type bindings struct {
	strings.Builder
	catalogue *manifests.Catalogue
	types     map[string]string // declarations, by name
}

func goBindings(c *manifests.Catalogue) ([]byte, error) {
	b := &bindings{catalogue: c, types: map[string]string{}}
	b.printf("// Code generated from capabilities.json by go generate. DO NOT EDIT.\n\npackage plugin\n\nimport \"encoding/json\"\n\n")
	b.constants()
	b.hooks()
	for _, op := range c.Operations {
		// The operations that are always allowed have hand-written forms.
		if op.OpenTo(manifests.Plugin) && !op.Always && op.Kind == manifests.Once {
			b.method(op)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.types)) {
		b.printf("%s\n", b.types[name])
	}
	return format.Source([]byte(b.String()))
}

func (b *bindings) printf(format string, args ...any) { fmt.Fprintf(b, format, args...) }

func (b *bindings) constants() {
	b.printf("// The events that boards raise.\nconst (\n")
	for _, event := range b.catalogue.Events {
		b.printf("%s = %q // %s\n", exported(event.Name), event.Name, event.Description)
	}
	b.printf(")\n\n// The commands that boards take.\nconst (\n")
	for _, command := range b.catalogue.Commands {
		name, isPattern := strings.CutSuffix(command.Name, "*")
		if isPattern {
			b.printf("%sPrefix = %q // %s\n", exported(name), name, command.Description)
		} else {
			b.printf("%s = %q // %s\n", exported(name), name, command.Description)
		}
	}
	b.printf(")\n\n// FieldBytes is the longest value of a command's field.\nconst FieldBytes = %d\n\n", b.catalogue.Limit("fieldBytes"))
}

func (b *bindings) hooks() {
	var cases strings.Builder
	b.printf("// Plugin is a plugin's functions. Set those that its plugin.json declares.\ntype Plugin struct {\n")
	for _, hook := range b.catalogue.Hooks {
		switch name := exported(hook.Name); {
		case hook.Implicit:
		case hook.Name == abi.Probe:
			b.printf("// %s: %s\n// An error is the reason why not.\n%[1]s func(*Call) error\n", name, hook.Description)
		case hook.Body != "":
			b.printf("// %s: %s\n// Return the turn's text to leave it as it is.\n%[1]s func(*Call, Turn) (string, error)\n", name, hook.Description)
		default:
			input := b.goType(shape.Of(hook.Input.Source()), name+"Input", false)
			b.printf("// %s: %s\n%[1]s func(*Call, %[3]s) error\n", name, hook.Description, input)
			fmt.Fprintf(&cases, "case %q:\nreturn notify(c, p.%s)\n", hook.Name, name)
		}
	}
	b.printf("// Operations answers the manifest's operations, by id.\nOperations map[string]Operation\n}\n\n")
	b.printf("func (p *Plugin) notify(c *Call) error {\nswitch c.message.Name {\n%s}\nreturn errUnhandled(c)\n}\n\n", &cases)
}

func (b *bindings) method(op *manifests.HostOperation) {
	name := exported(cmp.Or(op.Handle, op.Name))
	var parameters []string
	input, body := "nil", "nil"
	if in := shape.Of(op.Input.Source()); in.String() != "{}" {
		parameters, input = append(parameters, "input "+b.goType(in, name+"Input", true)), "input"
	}
	if op.Body != "" {
		parameters, body = append(parameters, op.Body+" []byte"), op.Body
	}
	b.printf("// %s calls %s. %s\nfunc (b *Bridge) %[1]s(%[4]s) ", name, op.Name, op.Description, strings.Join(parameters, ", "))
	if out := shape.Of(op.Output.Source()); out.String() == "{}" {
		b.printf("error {\nreturn b.invoke(%q, %s, %s, nil)\n}\n\n", op.Name, input, body)
	} else {
		b.printf("(%s, error) {\nreturn call[%[1]s](b, %q, %s, %s)\n}\n\n", b.goType(out, name+"Output", false), op.Name, input, body)
	}
}

// goType returns the Go type of s, declaring it as name if it is a struct.
// A value of any shape is easiest written as any, and read as raw JSON.
func (b *bindings) goType(s *shape.Shape, name string, written bool) string {
	switch {
	case s.Ref != "":
		named := shape.Of(b.catalogue.Types[s.Ref].Source())
		if underlying := b.goType(named, s.Ref, false); underlying != s.Ref {
			b.declare(s.Ref, named, underlying)
		}
		return s.Ref
	case s.Items != nil:
		return "[]" + b.goType(s.Items, name+"Item", written)
	case s.Values != nil:
		return "map[string]" + b.goType(s.Values, name+"Value", written)
	case len(s.Properties) > 0:
		b.declare(name, s, b.structType(s, name, written))
		return name
	}
	scalars := map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}
	if written {
		return cmp.Or(scalars[s.Type], "any")
	}
	return cmp.Or(scalars[s.Type], "json.RawMessage")
}

func (b *bindings) structType(s *shape.Shape, name string, written bool) string {
	fields := []string{"struct {"}
	for _, p := range s.Properties {
		field, tag, pointer := exported(p.Name), p.Name, ""
		if !p.Required {
			tag += ",omitzero"
		}
		if p.Nullable {
			pointer = "*"
		}
		comment := p.Description
		if len(p.Enum) > 0 {
			comment = strings.TrimSpace(fmt.Sprintf("%s One of %q.", comment, p.Enum))
		}
		if comment != "" {
			fields = append(fields, "// "+comment)
		}
		fields = append(fields, fmt.Sprintf("%s %s%s `json:%q`", field, pointer, b.goType(p.Shape, name+field, written), tag))
	}
	return strings.Join(fields, "\n") + "\n}"
}

func (b *bindings) declare(name string, s *shape.Shape, underlying string) {
	b.types[name] = fmt.Sprintf("// %s: %s\ntype %[1]s %[3]s\n", name, cmp.Or(s.Description, "see the function that uses it."), underlying)
}

var (
	words      = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)
	initialism = []string{"id", "url", "http", "ui", "cli", "json", "uuid"}
)

// exported turns "boot.click" into BootClick, and "deviceId" into DeviceID.
func exported(name string) string {
	var joined strings.Builder
	for _, word := range words.FindAllString(name, -1) {
		if slices.Contains(initialism, strings.ToLower(word)) {
			word = strings.ToUpper(word)
		}
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}
