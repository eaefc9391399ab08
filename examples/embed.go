// Package examples holds the example that patchbay demo runs as it is.
package examples

import "embed"

// SendFolder has the plugin in its folder send-folder.
//
//go:embed send-folder/plugin.json send-folder/plugin.js
var SendFolder embed.FS
