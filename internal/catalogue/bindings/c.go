package bindings

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/sdk"
)

// cFile writes C source.
type cFile struct{ source }

// C returns patchbay.h, which is the whole SDK: the files of sdk/c, and the catalogue's part.
func C(c *extension.Catalogue) ([]byte, error) {
	s, err := surfaceOf(c)
	if err != nil {
		return nil, err
	}
	f := &cFile{}
	f.line("// Code generated from capabilities.json by patchbay. DO NOT EDIT.")
	f.line("// The SDK for plugins in C. Names that end in _ are its own.\n\n#ifndef PATCHBAY_H\n#define PATCHBAY_H\n")
	for _, name := range []string{"text.h", "json.h", "abi.h"} {
		if err := f.include(name); err != nil {
			return nil, err
		}
	}
	f.constants("The events that boards raise.", "PB_EVENT_", s.events)
	f.constants("The commands that boards take.", "PB_COMMAND_", s.commands)
	f.line("// The longest value of a command's field.\n#define PB_FIELD_BYTES %d\n", c.Bounds().FieldBytes)
	f.hooks(slices.Concat(s.hooks, s.wakeUps))
	f.line("// The host's operations. Each takes its input as JSON.\n")
	for _, op := range s.operations {
		f.function(op)
	}
	f.line("#endif")
	return []byte(f.String()), nil
}

// include copies a file of sdk/c, less its references to the others.
func (f *cFile) include(name string) error {
	content, err := fs.ReadFile(sdk.Sources, "c/"+name)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n\n") {
		if !strings.HasPrefix(paragraph, `#include "`) {
			f.line("%s\n", paragraph)
		}
	}
	return err
}

// comment is a block, since a backslash would carry a line's comment into the code.
func (f *cFile) comment(lines ...string) {
	escape := strings.NewReplacer("*/", "* /", "/*", "/ *")
	for i, line := range lines {
		lines[i] = escape.Replace(oneLine(line))
	}
	f.line("/* %s */", strings.Join(lines, "\n * "))
}

func (f *cFile) constants(title, prefix string, constants []constant) {
	f.line("// %s\n", title)
	for _, c := range constants {
		f.comment(c.description)
		f.line("#define %s%s %q", prefix, shouted(c.name), c.value)
	}
	f.line("")
}

func (f *cFile) hooks(hooks []hook) {
	f.line("// The hooks. Define those that plugin.json declares.\n")
	for _, h := range hooks {
		lines := []string{h.Description, "JSON: " + h.input.String()}
		if h.Body != "" {
			lines = append(lines, "Text: the "+h.Body)
		}
		if h.reply != nil {
			lines = append(lines, "Reply: "+h.reply.String())
		}
		f.comment(lines...)
		f.line("__attribute__((weak)) pb_status pb_%s(pb_message message);\n", snake(h.Name))
	}
	f.line("static inline pb_status pb_run_hook_(const char *name, pb_message message) {")
	for _, h := range hooks {
		absent := "pb_unhandled_(name)"
		if h.Implicit {
			absent = "PB_DONE"
		}
		f.line("    if (strcmp(name, %q) == 0) return pb_%s ? pb_%[2]s(message) : %s;", h.Name, snake(h.Name), absent)
	}
	f.line("    return pb_unhandled_(name);\n}\n")
}

func (f *cFile) function(op operation) {
	parameters, input, body := "void", `"{}"`, "NULL, 0"
	if !isEmpty(op.input) {
		parameters, input = "const char *input", "input"
	}
	if op.Body != "" {
		parameters, input = "const char *input, const void *"+op.Body+", size_t size", "input"
		body = op.Body + ", size"
	}
	f.comment(op.Name+": "+op.Description, "Input: "+op.input.String(), "Output: "+op.output.String())
	f.line("static inline pb_result pb_%s(%s) { return pb_invoke(%q, %s, %s); }\n", snake(op.method), parameters, op.Name, input, body)
}
