package bindings

import (
	"cmp"
	"fmt"
	"go/format"
	"regexp"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// goFile writes Go source.
type goFile struct {
	source
	*types
	// explicitZeros makes pointers of the optional numbers and booleans that a
	// caller writes, so that 0 and false can be told from nothing.
	explicitZeros bool
	// explicitEmpties does so for strings and structs as well.
	explicitEmpties bool
}

func newGoFile(c *manifests.Catalogue) *goFile {
	f := &goFile{}
	f.types = newTypes(c, f)
	return f
}

// finish returns the file, with those of imports that it uses.
func (f *goFile) finish(pkg string, imports ...string) ([]byte, error) {
	declarations, err := f.declarations()
	if err != nil {
		return nil, err
	}
	code := f.String() + declarations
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

var goScalars = map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}

func (*goFile) list(item string) string { return "[]" + item }

func (*goFile) dictionary(value string) string { return "map[string]" + value }

func (*goFile) nullable(value string) string { return "*" + value }

func (*goFile) plain(s *shape.Shape, _ string, d direction) string {
	switch {
	case goScalars[s.Type] != "":
		return goScalars[s.Type]
	case d == written:
		return "any"
	}
	return "json.RawMessage"
}

func (f *goFile) record(name, description string, members []member, d direction) string {
	var fields []string
	for _, m := range members {
		goType := f.typeOf(m.Shape, name+exported(m.identifier), d)
		if m.Nullable || d == written && f.zeroIsAValue(m) {
			goType = "*" + goType
		}
		fields = append(fields, goField(m, goType))
	}
	return f.alias(name, description, goStruct(fields))
}

func (*goFile) alias(name, description, underlying string) string {
	description = cmp.Or(oneLine(description), "see the function that uses it.")
	return fmt.Sprintf("// %s: %s\ntype %[1]s %[3]s\n", name, description, underlying)
}

func (f *goFile) zeroIsAValue(m member) bool {
	switch {
	case m.Required:
		return false
	case m.Type == "string" || len(m.Properties) > 0:
		return f.explicitEmpties
	}
	return f.explicitZeros && goScalars[m.Type] != ""
}

func goStruct(fields []string) string { return "struct {\n" + strings.Join(fields, "\n") + "\n}" }

// goField declares a member of an object, under its description.
func goField(m member, goType string) string {
	key := m.Name
	if m.isBody {
		key = "-"
	} else if !m.Required {
		key += ",omitzero"
	}
	declaration := fmt.Sprintf("%s %s %#q", exported(m.identifier), goType, "json:"+strconv.Quote(key))
	comment := m.Description
	if texts := choices(m.Shape); len(texts) > 0 {
		comment += fmt.Sprintf(" One of %q.", texts)
	}
	if comment == "" {
		return declaration
	}
	return "// " + oneLine(comment) + "\n" + declaration
}
