// Command patchbay runs control plugins in a WebAssembly sandbox.
package main

import (
	"os"

	"github.com/patchbay-host/patchbay/internal/frontend/cli"
)

func main() { os.Exit(cli.Main()) }
