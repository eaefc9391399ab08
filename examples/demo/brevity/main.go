// Brevity asks every assistant for a short answer.
package main

import "github.com/patchbay-host/patchbay/sdk/plugin"

func init() {
	plugin.Serve(plugin.Plugin{
		OnTurnInput: func(_ *plugin.Call, turn plugin.Turn) (string, error) {
			return turn.Text + " Answer in two lines.", nil
		},
	})
}

func main() {}
