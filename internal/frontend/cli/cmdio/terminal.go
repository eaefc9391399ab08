package cmdio

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Confirm asks a question at the terminal. Only a clear yes is one.
func Confirm(ctx context.Context, cmd *cobra.Command, question string) (bool, error) {
	answer, err := AskLine(ctx, cmd, question+" [y/N] ")
	return SaysYes(answer), err
}

// SaysYes reports whether an answer is y or yes.
func SaysYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// typing is a read of the terminal that an abandoned question left running. The
// next question takes it over, or its answer would be lost.
var typing chan string

// AskLine reads one line from the terminal, which delivers a line to each read.
// The end of input is an empty answer. Questions must not overlap.
func AskLine(ctx context.Context, cmd *cobra.Command, question string) (string, error) {
	fmt.Fprint(cmd.ErrOrStderr(), question)
	if typing == nil || len(typing) > 0 { // what was typed for another question answers nothing
		typed := make(chan string, 1)
		typing = typed
		go func() {
			line := make([]byte, 1024)
			n, _ := cmd.InOrStdin().Read(line)
			typed <- strings.TrimSpace(string(line[:n]))
		}()
	}
	select {
	case answer := <-typing:
		typing = nil
		return answer, nil
	case <-ctx.Done():
		fmt.Fprintln(cmd.ErrOrStderr())
		return "", ctx.Err()
	}
}
