// Package sdk carries the sources of the SDKs, which the host evaluates and
// patchbay init copies. Plugins import its subpackages, and not this one.
package sdk

import "embed"

// Sources holds the folders c, js, plugin, rust and templates. Their files may
// change in any release.
//
//go:embed c/*.h js/*.ts js/web/*.ts plugin rust/Cargo.toml rust/src all:templates
var Sources embed.FS
