package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// A host call is never cut short, so no single one may be large.
const (
	chunkBytes = 64 << 10
	errnoInval = 28
)

// wasiCounts caps the parameters, by name, that set how much a call does.
var wasiCounts = map[string]uint32{
	"iovs_len":       1024,
	"nsubscriptions": 1024,
	"ri_data_len":    1024,
	"si_data_len":    1024,
	"path_len":       4096,
	"old_path_len":   4096,
	"new_path_len":   4096,
}

// linkWASI offers wazero's WASI preview 1 behind the deadline and the caps.
func (r *Runtime) linkWASI(ctx context.Context) error {
	stock, err := wasi_snapshot_preview1.NewBuilder(r.wazero).Compile(ctx)
	if err != nil {
		return fmt.Errorf("compile WASI: %w", err)
	}
	defer stock.Close(ctx)

	var imports []Import
	for name, definition := range stock.ExportedFunctions() {
		call := definition.GoFunction().(api.GoModuleFunction)
		caps := make([]uint32, len(definition.ParamNames()))
		for i, parameter := range definition.ParamNames() {
			caps[i] = wasiCounts[parameter]
		}
		imports = append(imports, Import{
			Name:       name,
			Parameters: slices.Clone(definition.ParamTypes()),
			Results:    slices.Clone(definition.ResultTypes()),
			Call: func(guest *Instance, stack []uint64) {
				for i, limit := range caps {
					if limit > 0 && uint32(stack[i]) > limit {
						stack[0] = errnoInval
						return
					}
				}
				call.Call(guest.ctx, guest.module, stack)
			},
		})
	}
	return r.Link(ctx, wasi_snapshot_preview1.ModuleName, imports)
}

// wasiConfig grants clocks, randomness and output. With nothing else
// configured there are no files, sockets, arguments or environment.
func (in *Instance) wasiConfig() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithWalltime(func() (int64, int32) {
			now := in.env.Now()
			return now.Unix(), int32(now.Nanosecond())
		}, 1000).
		WithSysNanotime().
		WithNanosleep(func(ns int64) {
			in.env.Budget.sleep(time.Duration(ns))
			in.CheckDeadline()
		}).
		WithOsyield(runtime.Gosched).
		WithRandSource(randomness{in}).
		WithStdout(output{in, Stdout}).
		WithStderr(output{in, Stderr})
}

type randomness struct{ guest *Instance }

func (r randomness) Read(p []byte) (int, error) {
	r.guest.CheckDeadline()
	return rand.Read(p[:min(len(p), chunkBytes)])
}

type output struct {
	guest  *Instance
	stream Stream
}

func (o output) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, chunkBytes) {
		o.guest.CheckDeadline()
		o.guest.env.Print(o.stream, piece)
	}
	return len(p), nil
}
