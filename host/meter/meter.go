// Package meter rewrites a WebAssembly 2.0 module so that it cannot run for
// long without calling the host.
//
// The rewritten module keeps a fuel counter in a new global. A checkpoint
// subtracts the most work that can happen before the next one, and calls the
// imported tick function when the fuel runs out. Tick is ordinary Go code: the
// garbage collector can stop the goroutine there, and the host ends a guest by
// panicking from it. docs/architecture.md says where checkpoints go and why.
package meter

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// Version changes whenever the same input would be rewritten differently.
// Caches of rewritten modules must be keyed on it.
const Version = 2

// What a rewritten module imports and exports besides its own.
const (
	// TickModule and TickName name a function without parameters or results.
	TickModule = "patchbay.meter"
	TickName   = "tick"
	// StartExport is the former start function, if there was one. The host
	// must call it first, which puts it under a deadline like any other entry.
	StartExport = "patchbay.start"
)

// Features is the instruction set that the meter knows.
const Features = api.CoreFeaturesV2

// Rewrite validates module and returns it metered, with its tables limited to
// tableEntries in all. Function names survive; other custom sections do not,
// because offsets in them would be stale.
func Rewrite(ctx context.Context, module []byte, tableEntries int) ([]byte, error) {
	// Decoding comes first because it bounds every count by the bytes that
	// back it, and wazero allocates whatever a count claims.
	decoded, err := decode(module, uint32(tableEntries))
	if err != nil {
		return nil, err
	}
	if err := validate(ctx, decoded.withoutCustomSections()); err != nil {
		return nil, err
	}
	return decoded.encode(), nil
}

// validate is what keeps a guest away from the fuel: an index past the
// module's own globals, functions or types is invalid until the rewrite.
func validate(ctx context.Context, module []byte) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("invalid module: %v", crash)
		}
	}()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(Features))
	defer runtime.Close(ctx)
	if _, err := runtime.CompileModule(ctx, module); err != nil {
		return fmt.Errorf("invalid module: %w", err)
	}
	return nil
}
