package hostconn

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// PrintRequest shows all that there is to know about a request of any kind.
func PrintRequest(w io.Writer, r client.Approval) {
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

// FindRequest returns the waiting request with this id.
func FindRequest(ctx context.Context, c *client.Client, id string) (client.Approval, error) {
	list, err := c.ApprovalsList(ctx)
	if err != nil {
		return client.Approval{}, err
	}
	for _, request := range list.Approvals {
		if strings.EqualFold(request.ID, id) {
			return request, nil
		}
	}
	return client.Approval{}, registry.NotFound("waiting request", id).Next("patchbay approvals shows those that wait")
}

// HasRequest reports whether one of requests has this id.
func HasRequest(requests []client.Approval, id string) bool {
	return slices.ContainsFunc(requests, func(r client.Approval) bool { return r.ID == id })
}

// EachNewRequest returns a reader of approvals.watch that shows each request once.
func EachNewRequest(show func(client.Approval)) func(client.ApprovalsWatchOutput) error {
	var shown []client.Approval
	return func(list client.ApprovalsWatchOutput) error {
		for _, request := range list.Approvals {
			if !HasRequest(shown, request.ID) {
				show(request)
			}
		}
		shown = list.Approvals
		return nil
	}
}
