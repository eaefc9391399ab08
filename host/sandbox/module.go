package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const pageBytes = 64 << 10

// Module is metered, compiled code, from which instances start.
type Module struct {
	runtime  *Runtime
	compiled wazero.CompiledModule
}

// CompileModule meters and compiles binary, which may import from WASI and
// from the linked module named host, and from nothing else.
func (r *Runtime) CompileModule(ctx context.Context, binary []byte, host string) (*Module, error) {
	if len(binary) > r.config.ModuleBytes {
		return nil, fmt.Errorf("the module has %d bytes and the limit is %d MiB; build a smaller one", len(binary), r.config.ModuleBytes>>20)
	}
	compiled, err := r.load(ctx, binary)
	if err != nil {
		return nil, err
	}
	m := &Module{runtime: r, compiled: compiled}
	if err := m.checkLinkage(host); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close releases the compiled code once its instances have closed too.
func (m *Module) Close() { _ = m.compiled.Close(context.Background()) }

func (m *Module) checkLinkage(host string) error {
	for _, wanted := range m.compiled.ImportedFunctions() {
		from, name, _ := wanted.Import()
		var offered api.FunctionDefinition
		if from == host || from == wasi_snapshot_preview1.ModuleName || from == meter.TickModule {
			offered = m.runtime.wazero.Module(from).ExportedFunctionDefinitions()[name]
		}
		if offered == nil && from == "env" && name == "abort" {
			return errors.New(`import "env"."abort" does not exist; in AssemblyScript, build with --use abort=`)
		}
		if offered == nil {
			return fmt.Errorf("import %q.%q does not exist; import only from %q and %q", from, name, host, wasi_snapshot_preview1.ModuleName)
		}
		if signature(wanted) != signature(offered) {
			return fmt.Errorf("import %q.%q is declared as %s; declare it as %s", from, name, signature(wanted), signature(offered))
		}
	}
	if m.compiled.ExportedMemories()[abi.ExportMemory] == nil {
		return fmt.Errorf("export %q is missing; export the module's memory under that name", abi.ExportMemory)
	}
	if _, ok := m.compiled.ExportedFunctions()[abi.ExportInitialize]; ok {
		return m.requireExport(abi.ExportInitialize, "() -> ()")
	}
	return nil
}

func (m *Module) requireExport(name, want string) error {
	exports := m.compiled.ExportedFunctions()
	switch export := exports[name]; {
	case export == nil:
		return fmt.Errorf("export %q is missing; export a function %s (in Go, import sdk/plugin)", name, want)
	case signature(export) != want:
		return fmt.Errorf("export %q is declared as %s; declare it as %s", name, signature(export), want)
	case exports["_start"] != nil && exports[abi.ExportInitialize] == nil:
		return fmt.Errorf(`export "_start" makes this a command, not a library; build a reactor (in Go, with -buildmode=c-shared)`)
	}
	return nil
}

func signature(f api.FunctionDefinition) string {
	list := func(types []api.ValueType) string {
		var names []string
		for _, t := range types {
			names = append(names, api.ValueTypeName(t))
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(f.ParamTypes()) + " -> " + list(f.ResultTypes())
}
