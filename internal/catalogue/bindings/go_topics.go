package bindings

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
)

// providerTypes are the catalogue's types that have a Go type in some provider.
// Package topics lies below the providers, so a payload takes one of these as
// a type parameter.
var providerTypes = []string{"Job", "MediaDevice", "Transfer", "Failure"}

// GoPayloads writes, for each hook, the type of what the host sends it.
func GoPayloads(c *manifests.Catalogue) ([]byte, error) {
	f := newGoFile(c)
	for _, hook := range c.Hooks {
		writePayload(f, hook)
	}
	return f.finish("topics", "encoding/json")
}

func writePayload(f *goFile, hook manifests.Hook) {
	name := exported(hook.Name)
	var fields, parameters []string
	members := membersOf(shapeOf(hook.Input), "")
	for i, member := range members {
		if slices.Contains(providerTypes, member.Ref) {
			parameters = append(parameters, member.Ref)
			members[i].Required = false // a turn outside any job has none, and must not say null
			fields = append(fields, goField(members[i], member.Ref))
		} else {
			fields = append(fields, goField(member, f.typeOf(member.Shape, name+exported(member.Name), read)))
		}
	}
	declared, used := name, name
	if len(parameters) > 0 {
		declared += "[" + strings.Join(parameters, ", ") + " any]"
		used += "[" + strings.Join(parameters, ", ") + "]"
	}
	f.printf("// %s is the input of %s: %s\ntype %s %s\n\n", name, hook.Name, hook.Description, declared, goStruct(fields))
	f.printf("// Topic is the hook's name.\nfunc (%s) Topic() string { return %q }\n\n", used, hook.Name)
	if hook.IsAwaited() {
		writeAppendJSON(f, used, members)
	}
}

// writeAppendJSON spares a pipeline's hook the reflection of encoding/json.
func writeAppendJSON(f *goFile, receiver string, members []member) {
	f.printf("// AppendJSON appends what json.Marshal would return.\n")
	f.printf("func (in %s) AppendJSON(to []byte) []byte {\nto = append(to, '{')\n", receiver)
	for _, member := range members {
		appender := "appendValue"
		switch {
		case !member.Required:
			appender = "appendUnlessZero"
		case member.Type == "string":
			appender = "appendString"
		}
		f.printf("to = %s(to, `%q:`, in.%s)\n", appender, member.Name, exported(member.Name))
	}
	f.printf("return append(to, '}')\n}\n\n")
}
