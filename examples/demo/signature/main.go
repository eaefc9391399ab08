// Signature signs every answer with the name of its assistant.
package main

import "github.com/patchbay-host/patchbay/sdk/plugin"

func init() {
	plugin.Serve(plugin.Plugin{
		OnTurnOutput: func(_ *plugin.Call, turn plugin.Turn) (string, error) {
			return turn.Text + " (by " + turn.AgentID() + ")", nil
		},
	})
}

func main() {}
