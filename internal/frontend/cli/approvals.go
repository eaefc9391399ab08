package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

type approvalList struct {
	Approvals []approval.Request `json:"approvals"`
}

func (l approvalList) has(id string) bool {
	return slices.ContainsFunc(l.Approvals, func(r approval.Request) bool { return r.ID == id })
}

// decision is the input of approvals.decide.
type decision struct {
	ID       string   `json:"id"`
	Approve  bool     `json:"approve"`
	Withhold []string `json:"withhold,omitempty"`
	Choice   string   `json:"choice,omitempty"`
}

// eachNew reads approvals.watch, and shows each request once.
func eachNew(show func(approval.Request)) func(approvalList) error {
	var shown approvalList
	return func(list approvalList) error {
		for _, request := range list.Approvals {
			if !shown.has(request.ID) {
				show(request)
			}
		}
		shown = list
		return nil
	}
}

func newApprovals() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "Show the requests that wait for you", Args: cobra.NoArgs}
	watch := cmd.Flags().Bool("watch", false, "keep showing requests as they come")
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		out := cmd.OutOrStdout()
		show := func(request approval.Request) {
			printRequest(out, request)
			fmt.Fprintf(out, "  Answer with: patchbay approve %[1]s, or patchbay deny %[1]s\n\n", request.ID)
		}
		switch {
		case *watch && wantsJSON(cmd):
			return followHost(cmd.Context(), c, "approvals.watch", nil, func(list json.RawMessage) error { return printJSONLine(out, list) })
		case *watch:
			return followHost(cmd.Context(), c, "approvals.watch", nil, eachNew(show))
		}
		return showAnswer(cmd, c, "approvals.list", nil, func(list approvalList) {
			if len(list.Approvals) == 0 {
				fmt.Fprintln(out, "Nothing waits for you.")
			}
			for _, request := range list.Approvals {
				show(request)
			}
		})
	})
}

func newApprove() *cobra.Command {
	cmd := &cobra.Command{Use: "approve ID", Short: "Show a waiting request, and approve it", Args: cobra.ExactArgs(1), ValidArgsFunction: completeApprovals}
	var d decision
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.Flags().StringSliceVar(&d.Withhold, "withhold", nil, "approve an install without this `grant`")
	cmd.Flags().StringVar(&d.Choice, "choice", "", "which of the request's choices to take")
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		request, err := findRequest(cmd.Context(), c, args[0])
		if err != nil {
			return err
		}
		d.ID, d.Approve = request.ID, true
		if printRequest(cmd.ErrOrStderr(), request); !*yes {
			if d, err = interview(cmd.Context(), cmd, request, d); err != nil {
				return err
			}
		}
		if !d.Approve {
			return errors.New("not approved; the request still waits, and patchbay deny " + request.ID + " ends it")
		}
		return decide(cmd, c, d)
	})
}

func newDeny() *cobra.Command {
	cmd := &cobra.Command{Use: "deny ID", Short: "Refuse a waiting request", Args: cobra.ExactArgs(1), ValidArgsFunction: completeApprovals}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return decide(cmd, c, decision{ID: args[0]})
	})
}

func findRequest(ctx context.Context, c *client.Client, id string) (approval.Request, error) {
	list, err := askHost[approvalList](ctx, c, "approvals.list", nil)
	if err != nil {
		return approval.Request{}, err
	}
	for _, request := range list.Approvals {
		if strings.EqualFold(request.ID, id) {
			return request, nil
		}
	}
	return approval.Request{}, registry.NotFound("waiting request", id).Next("patchbay approvals shows those that wait")
}

func decide(cmd *cobra.Command, c *client.Client, d decision) error {
	if _, err := askHost[registry.None](cmd.Context(), c, "approvals.decide", d); err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), map[string]any{"id": d.ID, "approved": d.Approve})
	}
	verdict := "Denied"
	if d.Approve {
		verdict = "Approved"
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verdict, d.ID)
	return err
}

var completeApprovals = completeFirst(dialOwner, func(cmd *cobra.Command, c *client.Client) (ids []string) {
	list, _ := askHost[approvalList](cmd.Context(), c, "approvals.list", nil)
	for _, request := range list.Approvals {
		ids = append(ids, cobra.CompletionWithDesc(request.ID, text.Visible(request.Summary)))
	}
	return ids
})

// completeFirst completes a command's first argument with what a host says.
func completeFirst(dial func(*cobra.Command) (*client.Client, error), list func(*cobra.Command, *client.Client) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		c, err := dial(cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer c.Close()
		return list(cmd, c), cobra.ShellCompDirectiveNoFileComp
	}
}
