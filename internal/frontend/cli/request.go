package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/spf13/cobra"
)

// printRequest shows all that there is to know about a request of any kind.
func printRequest(w io.Writer, r approval.Request) {
	fmt.Fprintf(w, "%s  %s: %s\n", r.ID, r.Kind, text.Visible(r.Summary))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, fact := range r.Facts {
		// The bar keeps a value's further lines from posing as facts.
		for i, line := range strings.Split(fact.Value, "\n") {
			if i == 0 {
				fmt.Fprintf(table, "  %s\t%s\n", text.Visible(fact.Label), text.Visible(line))
			} else {
				fmt.Fprintf(table, "  \t| %s\n", text.Visible(line))
			}
		}
	}
	if len(r.Grants) > 0 {
		fmt.Fprintln(table, "  It asks to:")
	}
	for _, g := range r.Grants {
		mark := ""
		if g.New {
			mark = " (new)"
		}
		fmt.Fprintf(table, "    %s risk\t%s%s\t%s\n", g.Risk, text.Visible(g.Grant), mark, text.Visible(g.Description))
	}
	_ = table.Flush()
	for i, choice := range r.Choices {
		fmt.Fprintf(w, "  Choice %d: %s\n", i+1, text.Visible(choice))
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "  Warning: %s\n", text.Visible(warning))
	}
}

// interview asks the owner about a request that they have been shown, and
// completes d. Only a clear yes approves.
func interview(ctx context.Context, cmd *cobra.Command, r approval.Request, d decision) (decision, error) {
	d.Approve = false
	if len(r.Choices) > 0 && d.Choice == "" {
		answer, err := askLine(ctx, cmd, fmt.Sprintf("Which one? [1-%d, or none] ", len(r.Choices)))
		if n, _ := strconv.Atoi(answer); n >= 1 && n <= len(r.Choices) {
			d.Choice, d.Approve = r.Choices[n-1], true
		} else if slices.Contains(r.Choices, answer) {
			d.Choice, d.Approve = answer, true
		}
		return d, err
	}
	question := "Approve? [y/N] "
	if len(r.Grants) > 0 {
		question = "Approve? [y/N, or s to select grants] "
	}
	answer, err := askLine(ctx, cmd, question)
	if err == nil && strings.EqualFold(answer, "s") && len(r.Grants) > 0 {
		for _, g := range r.Grants {
			if answer, err = askLine(ctx, cmd, "  Grant "+text.Visible(g.Grant)+"? [y/N] "); err != nil {
				return d, err
			} else if !saysYes(answer) {
				d.Withhold = append(d.Withhold, g.Grant)
			}
		}
		answer, err = askLine(ctx, cmd, fmt.Sprintf("Approve, with %d withheld? [y/N] ", len(d.Withhold)))
	}
	d.Approve = saysYes(answer)
	return d, err
}

func saysYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// typing is a read of the terminal that an abandoned question left running. The
// next question takes it over, or its answer would be lost.
var typing chan string

// askLine reads one line from the terminal, which delivers a line to each read.
// The end of input is an empty answer. Questions must not overlap.
func askLine(ctx context.Context, cmd *cobra.Command, question string) (string, error) {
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
