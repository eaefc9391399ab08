package cli

import (
	"encoding/json"

	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// showAnswer invokes a host operation. With --json it prints the answer as it
// came, and otherwise has show print it for people. A typed method of the client
// would not do: it drops the members that it does not know, and their order.
func showAnswer[Out any](cmd *cobra.Command, c *client.Client, operation string, input any, show func(Out)) error {
	var answer json.RawMessage
	if err := c.Invoke(cmd.Context(), client.Desktop(), client.Host, operation, input, &answer); err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printAnswer(cmd.OutOrStdout(), answer)
	}
	var out Out
	if err := json.Unmarshal(answer, &out); err != nil {
		return err
	}
	show(out)
	return nil
}

// printStream follows one of the host's streams, and prints each value as it
// came, on a line of its own.
func printStream(cmd *cobra.Command, c *client.Client, operation string, input any) error {
	return c.Subscribe(cmd.Context(), client.Desktop(), client.Host, operation, input, func(value json.RawMessage) error {
		return printJSONLine(cmd.OutOrStdout(), value)
	})
}
