package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
)

// pluginBindings writes the Go SDK's side of the catalogue.
func pluginBindings(c *manifests.Catalogue) ([]byte, error) {
	f := newGoFile(c)
	writeBoardConstants(f)
	if err := writePlugin(f); err != nil {
		return nil, err
	}
	for _, op := range c.Operations {
		if !op.OpenTo(manifests.Plugin) || slices.Contains(wrappedByHand, op.Name) {
			continue
		}
		if op.Kind == manifests.Stream {
			return nil, fmt.Errorf("%s is a stream, which no plugin can read; take plugin out of its callers", op.Name)
		}
		writeBridgeMethod(f, op)
	}
	return f.source("plugin", "encoding/json", "github.com/patchbay-host/patchbay/abi")
}

// wrappedByHand are the operations behind the SDK's own forms, such as
// Bridge.After and Pending.Complete.
var wrappedByHand = []string{"log", "settings.get", "timers.set", "timers.clear", "call.start", "call.complete", "stream.emit", "stream.end"}

func writeBoardConstants(f *goFile) {
	f.printf("// The events that boards raise.\nconst (\n")
	for _, event := range f.catalogue.Events {
		f.printf("%s = %q // %s\n", exported(event.Name), event.Name, event.Description)
	}
	f.printf(")\n\n// The commands that boards take.\nconst (\n")
	for _, command := range f.catalogue.Commands {
		name, isPattern := strings.CutSuffix(command.Name, "*")
		constant := exported(name)
		if isPattern {
			constant += "Prefix"
		}
		f.printf("%s = %q // %s\n", constant, name, command.Description)
	}
	f.printf(")\n\n// FieldBytes is the longest value of a command's field.\n")
	f.printf("const FieldBytes = %d\n\n", f.catalogue.Bounds().FieldBytes)
}

// hookBinding is a hook's field of Plugin, and how a message reaches it.
type hookBinding struct {
	signature string
	advice    string // on what to return
	call      string // of the SDK's function for that form, with %s for the field
}

// writePlugin takes each field and its dispatch from one binding, so that no
// hook can have one without the other.
func writePlugin(f *goFile) error {
	var fields, cases []string
	for _, hook := range f.catalogue.Hooks {
		if hook.Implicit {
			continue
		}
		binding, err := bindHook(f, hook)
		if err != nil {
			return err
		}
		name := exported(hook.Name)
		fields = append(fields, fmt.Sprintf("// %s: %s", name, hook.Description))
		if binding.advice != "" {
			fields = append(fields, "// "+binding.advice)
		}
		fields = append(fields, name+" "+binding.signature)
		cases = append(cases, fmt.Sprintf("case %q:\nreturn %s\n", hook.Name, fmt.Sprintf(binding.call, "p."+name)))
	}
	fields = append(fields, "// Operations answers the manifest's operations, by id.", "Operations map[string]Operation")
	f.printf("// Plugin is a plugin's functions. Set those that its plugin.json declares.\n")
	f.printf("type Plugin %s\n\n", structType(fields))
	f.printf("func (p *Plugin) runHook(c *Call) (*abi.Message, error) {\n")
	f.printf("switch c.message.Name {\n%s}\nreturn nil, errUnhandled(c)\n}\n\n", strings.Join(cases, ""))
	return nil
}

func bindHook(f *goFile, hook manifests.Hook) (hookBinding, error) {
	if hook.Reply != nil && hook.Combine == "" {
		return hookBinding{}, fmt.Errorf(`%s has a "reply", which would be ignored; say how replies "combine"`, hook.Name)
	}
	switch hook.Combine {
	case "", manifests.SendCommands: // a Go plugin sends its commands through the bridge
		return hookBinding{signature: "func(*Call, " + hookInput(f, hook) + ") error", call: "notify(c, %s)"}, nil
	case manifests.Availability:
		return hookBinding{"func(*Call) error", "An error is the reason why not.", "probe(c, %s)"}, nil
	case manifests.Rewrite:
		input := hookInput(f, hook)
		return hookBinding{"func(*Call, " + input + ") (string, error)", "Return the text to leave it as it is.", "rewrite(c, %s, read" + input + ")"}, nil
	case manifests.Verdict:
		input, reply := hookInput(f, hook), f.typeOf(shapeOf(hook.Reply), exported(hook.Name)+"Reply", written)
		reader := "readMembers[" + input + "]"
		if hook.Body != "" {
			reader = "read" + input
		}
		return hookBinding{"func(*Call, " + input + ") (" + reply + ", error)", "The zero reply is no answer.", "judge(c, %s, " + reader + ")"}, nil
	}
	return hookBinding{}, fmt.Errorf("the Go SDK has no form for %s, whose replies combine by %q", hook.Name, hook.Combine)
}

// hookInput declares what a hook gets: its members and, as a field, its body.
func hookInput(f *goFile, hook manifests.Hook) string {
	if hook.Name == abi.OnTurnInput || hook.Name == abi.OnTurnOutput {
		return "Turn" // which is released, and written by hand
	}
	name, input := exported(hook.Name)+"Input", shapeOf(hook.Input)
	if hook.Body == "" {
		return f.typeOf(input, name, read)
	}
	body := exported(hook.Body)
	fields := []string{"// The message's body.\n" + body + " string `json:\"-\"`"}
	for _, member := range input.Properties {
		fields = append(fields, field(member, f.typeOf(member.Shape, name+exported(member.Name), read)))
	}
	f.declare(name, "what "+hook.Name+" gets.", structType(fields))
	f.types[name] += fmt.Sprintf(inputReader, name, body)
	return name
}

const inputReader = `
func read%[1]s(c *Call, text string) (%[1]s, error) {
	in := %[1]s{%[2]s: text}
	err := decode(c.message.JSON, &in)
	return in, err
}
`

func writeBridgeMethod(f *goFile, op *manifests.HostOperation) {
	name := exported(cmp.Or(op.Handle, op.Name))
	var parameters []string
	input, body := "nil", "nil"
	if in := shapeOf(op.Input); !isEmpty(in) {
		input = "input"
		parameters = append(parameters, "input "+f.typeOf(in, name+"Input", written))
	}
	if op.Body != "" {
		body = op.Body
		parameters = append(parameters, body+" []byte")
	}
	f.printf("// %s calls %s. %s\n", name, op.Name, op.Description)
	f.printf("func (b *Bridge) %s(%s) ", name, strings.Join(parameters, ", "))
	out := shapeOf(op.Output)
	if isEmpty(out) {
		f.printf("error {\nreturn b.invoke(%q, %s, %s, nil)\n}\n\n", op.Name, input, body)
		return
	}
	f.printf("(%s, error) {\nreturn call[%[1]s](b, %q, %s, %s)\n}\n\n", f.typeOf(out, name+"Output", read), op.Name, input, body)
}
