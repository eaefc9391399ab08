package abi

import "embed"

// Source holds this package's files, which patchbay init copies into a new Go
// plugin so that it builds offline. They may change in any release.
//
//go:embed *.go
var Source embed.FS
