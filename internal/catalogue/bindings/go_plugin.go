package bindings

import (
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/manifests"
)

// Go returns the generated file of sdk/plugin.
func Go(c *extension.Catalogue) ([]byte, error) {
	s, err := surfaceOf(c)
	if err != nil {
		return nil, err
	}
	f := newGoFile(c.Catalogue)
	f.constants("The events that boards raise.", s.events)
	f.constants("The commands that boards take.", s.commands)
	f.line("// FieldBytes is the longest value of a command's field.")
	f.line("const FieldBytes = %d\n", c.Bounds().FieldBytes)
	f.plugin(s.hooks)
	for _, op := range s.methods() {
		f.bridgeMethod(op)
	}
	return f.finish("plugin", "encoding/json", "github.com/patchbay-host/patchbay/abi")
}

func (f *goFile) constants(title string, constants []constant) {
	f.line("// %s\nconst (", title)
	for _, c := range constants {
		name := exported(c.name)
		if c.isOwn { // or "device.file" would clash with a type
			name = "Event" + name
		}
		f.line("%s = %q // %s", name, c.value, oneLine(c.description))
	}
	f.line(")\n")
}

// goHook is a hook's field of Plugin, and how a message reaches it.
type goHook struct {
	signature string
	advice    string // on what to return
	call      string // of the SDK's function for that form, with %s for the field
}

// plugin takes each field and its dispatch from one binding, so that no hook
// can have one without the other.
func (f *goFile) plugin(hooks []hook) {
	var fields, cases []string
	for _, h := range hooks {
		binding, name := f.bind(h), exported(h.Name)
		fields = append(fields, fmt.Sprintf("// %s: %s", name, oneLine(h.Description)))
		if binding.advice != "" {
			fields = append(fields, "// "+binding.advice)
		}
		fields = append(fields, name+" "+binding.signature)
		cases = append(cases, fmt.Sprintf("case %q:\nreturn %s\n", h.Name, fmt.Sprintf(binding.call, "p."+name)))
	}
	fields = append(fields, "// Operations answers the manifest's operations, by id.", "Operations map[string]Operation")
	f.line("// Plugin is a plugin's functions. Set those that its plugin.json declares.")
	f.line("type Plugin %s\n", goStruct(fields))
	f.line("func (p *Plugin) runHook(c *Call) (*abi.Message, error) {")
	f.line("switch c.message.Name {\n%s}\nreturn nil, errUnhandled(c)\n}\n", strings.Join(cases, ""))
}

func (f *goFile) bind(h hook) goHook {
	switch h.Combine {
	case manifests.Availability:
		return goHook{"func(*Call) error", "An error is the reason why not.", "probe(c, %s)"}
	case manifests.Rewrite:
		input := f.hookInput(h)
		advice := "Return the text to leave it as it is."
		if h.reply != nil {
			advice += " See also [Call.AddContext] and [Call.Run]."
		}
		return goHook{"func(*Call, " + input + ") (string, error)", advice, "rewrite(c, %s, read" + input + ")"}
	case manifests.Verdict, manifests.Advice:
		input, reply := f.hookInput(h), f.typeOf(h.reply, exported(h.Name)+"Reply", written)
		reader := "readMembers[" + input + "]"
		if h.Body != "" {
			reader = "read" + input
		}
		return goHook{"func(*Call, " + input + ") (" + reply + ", error)", "The zero reply is no answer.", "judge(c, %s, " + reader + ")"}
	}
	// A Go plugin sends its commands through the bridge, and not in a reply.
	return goHook{signature: "func(*Call, " + f.hookInput(h) + ") error", call: "notify(c, %s)"}
}

// hookInput declares what a hook gets, and for one with a body how to read it.
func (f *goFile) hookInput(h hook) string {
	if h.isTurn() {
		return "Turn"
	}
	name := f.inputOf(h, exported(h.Name)+"Input")
	if h.Body != "" {
		f.declared[name] += fmt.Sprintf(goInputReader, name, exported(h.Body))
	}
	return name
}

const goInputReader = `
func read%[1]s(c *Call, text string) (%[1]s, error) {
	in := %[1]s{%[2]s: text}
	err := decode(c.message.JSON, &in)
	return in, err
}
`

func (f *goFile) bridgeMethod(op operation) {
	f.explicitZeros, f.explicitEmpties = op.isOwn, op.isOwn // the others' types are released
	name := exported(op.method)
	var parameters []string
	input, body := "nil", "nil"
	if !isEmpty(op.input) {
		input = "input"
		parameters = append(parameters, "input "+f.typeOf(op.input, name+"Input", written))
	}
	if op.Body != "" {
		body = op.Body
		parameters = append(parameters, body+" []byte")
	}
	f.line("// %s calls %s. %s", name, op.Name, oneLine(op.Description))
	f.printf("func (b *Bridge) %s(%s) ", name, strings.Join(parameters, ", "))
	if isEmpty(op.output) {
		f.line("error {\nreturn b.invoke(%q, %s, %s, nil)\n}\n", op.Name, input, body)
		return
	}
	f.line("(%s, error) {\nreturn call[%[1]s](b, %q, %s, %s)\n}\n", f.typeOf(op.output, name+"Output", read), op.Name, input, body)
}
