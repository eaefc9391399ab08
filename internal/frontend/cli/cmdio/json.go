package cmdio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"github.com/spf13/cobra"
)

// JSONFlag adds --json to a command.
func JSONFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// WantsJSON reports whether the command was given --json.
func WantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json")
	return asJSON
}

// PrintJSON prints a command's own result, indented.
func PrintJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// PrintAnswer prints a stranger's JSON for people and programs alike.
func PrintAnswer(w io.Writer, value json.RawMessage) error {
	var Indented bytes.Buffer
	if err := json.Indent(&Indented, value, "", "  "); err != nil {
		return err
	}
	return writeInert(w, Indented.String())
}

// PrintJSONLine prints one value of a stream.
func PrintJSONLine(w io.Writer, value json.RawMessage) error {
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
