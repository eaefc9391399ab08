// Package program describes this build of patchbay: its version, its catalogue
// and its script engine. Nothing here does any work until it is called.
package program

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/manifests"
)

// release is set by the linker; see the Makefile and scripts/dist.
var release string

// Version is the release, or else the version that Go recorded for the module.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}

// Catalogue returns the built-in catalogue. The first call parses it, which a
// command that only talks to a host should not have to wait for.
func Catalogue() *manifests.Catalogue { return catalogue() }

var catalogue = sync.OnceValue(func() *manifests.Catalogue {
	parsed, err := manifests.ParseCatalogue(patchbay.Capabilities())
	if err != nil {
		panic(err) // it is embedded, and a test parses it
	}
	return parsed
})

// EngineVariable is the environment variable that names a script engine to use
// in place of the built-in one.
const EngineVariable = "PATCHBAY_SCRIPT_ENGINE"

// ScriptEngine reads the engine that [EngineVariable] names. It returns nil if
// that names none.
func ScriptEngine() ([]byte, error) {
	path := os.Getenv(EngineVariable)
	if path == "" {
		return nil, nil
	}
	engine, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name quickjs.wasm there, or unset it", EngineVariable, err)
	}
	return engine, nil
}
