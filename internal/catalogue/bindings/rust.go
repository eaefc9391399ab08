package bindings

import (
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/manifests"
)

// rustFile writes Rust source.
type rustFile struct {
	source
	*types
}

const rustHeader = `// Code generated from capabilities.json by patchbay. DO NOT EDIT.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::hooks::{self, Turn};
use crate::message::Reply;
use crate::{Bridge, Call, Json, Operations, Result};
`

// Rust returns the generated module of the Rust SDK.
func Rust(c *extension.Catalogue) ([]byte, error) {
	s, err := surfaceOf(c)
	if err != nil {
		return nil, err
	}
	f := &rustFile{}
	f.types = newTypes(c.Catalogue, f)
	f.line(rustHeader)
	f.constants("events", "The events that boards raise.", s.events)
	f.constants("commands", "The commands that boards take.", s.commands)
	f.line("/// The longest value of a command's field, in bytes.\npub const FIELD_BYTES: usize = %d;\n", c.Bounds().FieldBytes)
	f.plugin(s.hooks)
	f.line("impl Bridge {")
	for _, op := range s.methods() {
		f.bridgeMethod(op)
	}
	f.line("}\n")
	declarations, err := f.declarations()
	return []byte(strings.TrimSuffix(f.String()+declarations, "\n")), err
}

func (f *rustFile) constants(module, title string, constants []constant) {
	f.line("/// %s\npub mod %s {", title, module)
	for _, c := range constants {
		f.line("%s    pub const %s: &str = %s;", rustDoc("    ", c.description), shouted(c.name), rustString(c.value))
	}
	f.line("}\n")
}

// rustHook is a hook's method of Plugin, and how a message reaches it.
type rustHook struct {
	input, output string
	advice        string // on what to return
	form          string // the function of the module hooks
}

// plugin takes each method and its dispatch from one binding.
func (f *rustFile) plugin(hooks []hook) {
	var arms source
	f.line("/// A plugin's state and functions. Implement those that its plugin.json declares.")
	f.line("#[allow(unused_variables)]\npub trait Plugin: Sized + 'static {")
	for _, h := range hooks {
		binding, method := f.bind(h), snake(h.Name)
		parameters, arguments := "&mut self, call: &mut Call<Self>", "plugin, call, P::"+method
		if binding.input != "" {
			parameters += ", input: " + binding.input
		}
		if h.Body != "" {
			arguments += ", |input, text| input." + f.bodyField(h) + " = text"
		} else if h.IsAwaited() {
			arguments += ", |_, _| {}"
		}
		f.printf("%s", rustDoc("    ", h.Description+" "+binding.advice))
		f.line("    fn %s(%s) -> Result<%s> {\n        Err(call.unhandled())\n    }\n", method, parameters, binding.output)
		arms.line("        %s => hooks::%s(%s),", rustString(h.Name), binding.form, arguments)
	}
	f.line("    /// The functions that answer the manifest's operations.")
	f.line("    fn operations() -> Operations<Self> {\n        Operations::new()\n    }\n}\n")
	f.line("pub(crate) fn run_hook<P: Plugin>(plugin: &mut P, call: &mut Call<P>) -> Result<Reply> {")
	f.line("    match call.name() {\n%s        _ => Err(call.unhandled()),\n    }\n}\n", &arms)
}

func (f *rustFile) bind(h hook) rustHook {
	if h.Combine == manifests.Availability {
		return rustHook{output: "()", advice: "An error is the reason why not.", form: "probe"}
	}
	input := "Turn"
	if !h.isTurn() {
		input = f.inputOf(h, camel(h.Name)+"Input")
	}
	switch h.Combine {
	case manifests.Rewrite:
		return rustHook{input, "Option<String>", "`None` leaves the text as it is.", "rewrite"}
	case manifests.Verdict, manifests.Advice:
		return rustHook{input, f.verdict(h), "The default reply is no answer.", "judge"}
	}
	// A Rust plugin sends its commands through the bridge, and not in a reply.
	return rustHook{input: input, output: "()", form: "notify"}
}

func (*rustFile) bodyField(h hook) string {
	if h.isTurn() {
		return "text"
	}
	return rustField(h.Body)
}

// verdict declares a hook's reply, with a constructor for each decision.
func (f *rustFile) verdict(h hook) string {
	name := f.typeOf(h.reply, camel(h.Name)+"Reply", written)
	var constructors source
	for _, p := range h.reply.Properties {
		if p.Name != "decision" {
			continue
		}
		for _, decision := range choices(p.Shape) {
			constructors.printf(rustVerdict, name, decision, camel(decision), rustField(decision))
		}
	}
	if constructors.Len() > 0 {
		f.declared[name] += fmt.Sprintf("\nimpl %s {\n%s}\n", name, &constructors)
	}
	return name
}

const rustVerdict = `    /// The decision to %[2]s, with a reason for the model or the owner.
    pub fn %[4]s(reason: impl Into<String>) -> Self {
        Self { decision: Some(%[1]sDecision::%[3]s), reason: Some(reason.into()), ..Self::default() }
    }
`

func (f *rustFile) bridgeMethod(op operation) {
	name := camel(op.method)
	parameters, input, body := "&self", "&Json::object()", "&[]"
	if !isEmpty(op.input) {
		input = "&input"
		parameters += ", input: " + f.typeOf(op.input, name+"Input", written)
	}
	if op.Body != "" {
		body = op.Body
		parameters += ", " + body + ": &[u8]"
	}
	output, send := "()", "perform"
	if !isEmpty(op.output) {
		output, send = f.typeOf(op.output, name+"Output", read), "exchange"
	}
	f.printf("%s", rustDoc("    ", "Calls `"+op.Name+"`. "+op.Description))
	f.line("    pub fn %s(%s) -> Result<%s> {", snake(op.method), parameters, output)
	f.line("        self.%s(%s, %s, %s)\n    }", send, rustString(op.Name), input, body)
}
