package hostconn

import (
	"encoding/json"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// ShowAnswer invokes a host operation. With --json it prints the answer as it
// came, and otherwise has show print it for people. A typed method of the client
// would not do: it drops the members that it does not know, and their order.
func ShowAnswer[Out any](cmd *cobra.Command, c *client.Client, operation string, input any, show func(Out)) error {
	var answer json.RawMessage
	if err := c.Invoke(cmd.Context(), client.Desktop(), client.Host, operation, input, &answer); err != nil {
		return err
	}
	if cmdio.WantsJSON(cmd) {
		return cmdio.PrintAnswer(cmd.OutOrStdout(), answer)
	}
	var out Out
	if err := json.Unmarshal(answer, &out); err != nil {
		return err
	}
	show(out)
	return nil
}

// PrintStream follows one of the host's streams, and prints each value as it
// came, on a line of its own.
func PrintStream(cmd *cobra.Command, c *client.Client, operation string, input any) error {
	return c.Subscribe(cmd.Context(), client.Desktop(), client.Host, operation, input, func(value json.RawMessage) error {
		return cmdio.PrintJSONLine(cmd.OutOrStdout(), value)
	})
}
