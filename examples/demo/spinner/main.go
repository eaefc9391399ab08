// Spinner never returns from its hook, to show the budget at work.
package main

import "github.com/patchbay-host/patchbay/sdk/plugin"

func init() { plugin.Serve(plugin.Plugin{OnTurnInput: spin}) }

func main() {}

func spin(*plugin.Call, plugin.Turn) (string, error) {
	for { //nolint:staticcheck // spinning is its purpose
	}
}
