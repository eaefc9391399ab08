// Package sdk carries the sources of the SDKs, which the host evaluates and
// patchbay init copies. Plugins import its subpackages, and not this one.
package sdk

import "embed"

// Sources holds the folders js, plugin and templates. Their files may change
// in any release.
//
//go:embed js/*.ts js/web/*.ts plugin all:templates
var Sources embed.FS
