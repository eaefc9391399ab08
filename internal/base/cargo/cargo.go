// Package cargo recognises the folder of a plugin that patchbay init wrote in Rust.
package cargo

import "io/fs"

// SDKManifest is the file that marks such a folder. A Cargo.toml alone does not:
// its author may build it in some other way, and keep the entry under target.
const SDKManifest = "third_party/patchbay/Cargo.toml"

// IsOutput reports whether name, within a plugin's folder, is where Cargo builds.
// That holds thousands of files, and none of them is part of the plugin.
func IsOutput(folder fs.FS, name string) bool {
	if name != "target" {
		return false
	}
	_, err := fs.Stat(folder, SDKManifest)
	return err == nil
}
