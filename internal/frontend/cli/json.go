package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"github.com/spf13/cobra"
)

// jsonFlag adds --json to a command.
func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// wantsJSON reports whether the command was given --json.
func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json")
	return asJSON
}

// printJSON prints a command's own result, indented.
func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printAnswer prints a stranger's JSON for people and programs alike.
func printAnswer(w io.Writer, value json.RawMessage) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, value, "", "  "); err != nil {
		return err
	}
	return writeInert(w, indented.String())
}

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
