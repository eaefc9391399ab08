package main

import (
	"cmp"
	"fmt"
	"go/format"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// goFile writes Go source, and declares the types that it comes to mention.
type goFile struct {
	catalogue *manifests.Catalogue
	// renamed gives other names to catalogue types whose own are taken.
	renamed map[string]string
	// explicitZeros makes pointers of the optional numbers and booleans that a
	// caller writes, so that 0 and false can be told from nothing.
	explicitZeros bool

	body  strings.Builder
	types map[string]string // declarations, by name
}

func newGoFile(c *manifests.Catalogue) *goFile {
	return &goFile{catalogue: c, types: map[string]string{}}
}

func (f *goFile) printf(format string, args ...any) { fmt.Fprintf(&f.body, format, args...) }

// source returns the file, with those of imports that it uses.
func (f *goFile) source(pkg string, imports ...string) ([]byte, error) {
	code := f.body.String()
	for _, name := range slices.Sorted(maps.Keys(f.types)) {
		code += f.types[name] + "\n"
	}
	var used []string
	for _, path := range imports {
		name := path[strings.LastIndex(path, "/")+1:]
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(code) {
			used = append(used, fmt.Sprintf("%q", path))
		}
	}
	header := "// Code generated from capabilities.json by go generate. DO NOT EDIT.\n\npackage " + pkg + "\n\n"
	if len(used) > 0 {
		header += "import (\n" + strings.Join(used, "\n") + "\n)\n\n"
	}
	return format.Source([]byte(header + code))
}

// direction is whether the user of a type writes its values or reads them.
type direction bool

const (
	read    direction = false
	written direction = true
)

var scalars = map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}

// typeOf returns the Go type of s, declaring it as name if it is a struct.
func (f *goFile) typeOf(s *shape.Shape, name string, d direction) string {
	switch {
	case s.Ref != "":
		return f.namedType(s.Ref)
	case s.Items != nil:
		return "[]" + f.typeOf(s.Items, name+"Item", d)
	case s.Values != nil:
		return "map[string]" + f.typeOf(s.Values, name+"Value", d)
	case len(s.Properties) > 0:
		f.declare(name, s.Description, f.structOf(s, name, d))
		return name
	case scalars[s.Type] != "":
		return scalars[s.Type]
	case d == written:
		return "any"
	}
	return "json.RawMessage"
}

// namedType declares one of the catalogue's types.
func (f *goFile) namedType(ref string) string {
	name := cmp.Or(f.renamed[ref], ref)
	named := shapeOf(f.catalogue.Types[ref])
	if underlying := f.typeOf(named, name, read); underlying != name {
		f.declare(name, named.Description, underlying)
	}
	return name
}

func (f *goFile) structOf(s *shape.Shape, name string, d direction) string {
	var fields []string
	for _, member := range s.Properties {
		goType := f.typeOf(member.Shape, name+exported(member.Name), d)
		if member.Nullable || d == written && f.explicitZeros && zeroIsAValue(member) {
			goType = "*" + goType
		}
		fields = append(fields, field(member, goType))
	}
	return structType(fields)
}

func zeroIsAValue(member shape.Property) bool {
	return !member.Required && member.Type != "string" && scalars[member.Type] != ""
}

func structType(fields []string) string { return "struct {\n" + strings.Join(fields, "\n") + "\n}" }

// field declares a member of an object, under its description.
func field(member shape.Property, goType string) string {
	tag := member.Name
	if !member.Required {
		tag += ",omitzero"
	}
	declaration := fmt.Sprintf("%s %s `json:%q`", exported(member.Name), goType, tag)
	comment := member.Description
	if len(member.Enum) > 0 {
		comment = strings.TrimSpace(fmt.Sprintf("%s One of %q.", comment, member.Enum))
	}
	if comment == "" {
		return declaration
	}
	return "// " + comment + "\n" + declaration
}

func (f *goFile) declare(name, description, underlying string) {
	description = cmp.Or(description, "see the function that uses it.")
	f.types[name] = fmt.Sprintf("// %s: %s\ntype %[1]s %[3]s\n", name, description, underlying)
}

func shapeOf(s *manifests.Schema) *shape.Shape { return shape.Of(s.Source()) }

// isEmpty reports whether s is an object with nothing in it to name.
func isEmpty(s *shape.Shape) bool { return s.String() == "{}" }

var (
	words = regexp.MustCompile(`IDs|[A-Z]?[a-z0-9]+|[A-Z]+`)
	// initialisms are the words that Go does not just capitalise.
	initialisms = []string{"CPU", "ID", "IDs", "URL", "HTTP", "UI", "CLI", "JSON", "UUID", "PID", "MCP"}
)

// exported turns "boot.click" into BootClick, and "deviceId" into DeviceID.
func exported(name string) string {
	var joined strings.Builder
	for _, word := range words.FindAllString(name, -1) {
		for _, initialism := range initialisms {
			if strings.EqualFold(word, initialism) {
				word = initialism
			}
		}
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}
