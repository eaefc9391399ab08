package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// printJSONLine prints one value of a stream.
func printJSONLine(w io.Writer, value json.RawMessage) error {
	var line bytes.Buffer
	if err := json.Compact(&line, value); err != nil {
		return err
	}
	return writeInert(w, line.String())
}

// writeInert prints JSON with the controls that it may hold unescaped, such as
// changes of writing direction, escaped. The value stays the same.
func writeInert(w io.Writer, document string) error {
	var inert bytes.Buffer
	for _, r := range document {
		if r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&inert, `\u%04x`, r)
		} else {
			inert.WriteRune(r)
		}
	}
	_, err := w.Write(append(inert.Bytes(), '\n'))
	return err
}

// printAnswer prints a stranger's JSON for people and programs alike.
func printAnswer(w io.Writer, value json.RawMessage) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, value, "", "  "); err != nil {
		return err
	}
	return writeInert(w, indented.String())
}
