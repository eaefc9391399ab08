package patchbay

import "github.com/patchbay-host/patchbay/internal/base/child"

// UseChildProcesses has every [Host] in this program compile modules and bundle
// scripts in child processes, within the limits compileMs, bundleMs and
// childMemoryMiB. A child is killed when its Load is cancelled, and dies with
// this process. Without them, a plugin that is built to compile slowly can take
// a core and gigabytes for minutes, and nothing can stop it.
//
// Call it first in main, or in TestMain. A child is this same program, started
// again: there the call does the work and exits, so whatever comes before it,
// packages' init functions included, also runs in every child.
func UseChildProcesses() { child.Enable() }
