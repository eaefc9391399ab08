package cmdio

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// PrintLogLine prints a line of a host's log.
func PrintLogLine(w io.Writer, line client.LogLine) error {
	_, err := fmt.Fprintf(w, "%s %-5s %s: %s\n", line.Time, line.Level, text.Line(line.Plugin), Indented(line.Text, "    | "))
	return err
}
