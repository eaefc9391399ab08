package cli

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// printLogLine prints a line of a host's log.
func printLogLine(w io.Writer, line client.LogLine) error {
	_, err := fmt.Fprintf(w, "%s %-5s %s: %s\n", line.Time, line.Level, text.Line(line.Plugin), indented(line.Text, "    | "))
	return err
}
