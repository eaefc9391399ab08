package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Instance is a running module. One goroutine at a time may use it, and after
// any call fails it must be closed: its state is no longer to be trusted.
type Instance struct {
	// Owner is whatever the imports of this kind of guest need to find again.
	Owner any

	env        Env
	ctx        context.Context // leads imports back to this instance
	module     api.Module
	memory     *mappedMemory
	stackBytes int
	running    *Function
}

type instanceKey struct{}

func instanceOf(ctx context.Context) *Instance { return ctx.Value(instanceKey{}).(*Instance) }

// Instantiate starts an instance, running its start function and _initialize
// under env.Budget.
func (m *Module) Instantiate(env Env, owner any) (*Instance, error) {
	needed := int(m.compiled.ExportedMemories()[abi.ExportMemory].Min()) * pageBytes
	if needed > env.MemoryBytes {
		return nil, fmt.Errorf(`the module starts with %d MiB of memory and may use %d; raise "limits": {"memoryMiB"} in plugin.json`,
			(needed+1<<20-1)>>20, env.MemoryBytes>>20)
	}
	if env.MayGrow != nil && !env.MayGrow(needed) {
		return nil, errors.New("all plugins together have too little memory left for it to start")
	}
	memory, err := mapMemory(env.MemoryBytes, env.MayGrow)
	if err != nil {
		return nil, err
	}
	in := &Instance{Owner: owner, env: env, memory: memory, stackBytes: m.runtime.config.StackBytes}
	in.ctx = context.WithValue(context.Background(), instanceKey{}, in)
	in.module, err = m.runtime.wazero.InstantiateModule(experimental.WithMemoryAllocator(in.ctx, memory), m.compiled, in.wasiConfig())
	if err != nil {
		memory.unmap()
		return nil, fmt.Errorf("instantiate: %w", err)
	}
	for _, name := range []string{meter.StartExport, abi.ExportInitialize} {
		if start := in.Function(name); start != nil {
			if _, err := start.Call(); err != nil {
				in.Close()
				return nil, fmt.Errorf("while starting: %w", err)
			}
		}
	}
	return in, nil
}

// Close frees the instance's memory. No call may be in progress.
func (in *Instance) Close() {
	_ = in.module.Close(context.Background())
	in.memory.unmap()
}

// CheckDeadline ends the guest if its budget is spent. Imports call it.
func (in *Instance) CheckDeadline() {
	if in.env.Budget.overrun() {
		panic(ErrOverrun)
	}
	in.env.Budget.share(in.env.Slice)
}

// Bytes returns a view of guest memory, valid until the guest next runs.
// Imports call it; a range outside the memory ends the guest.
func (in *Instance) Bytes(pointer, length uint32) []byte {
	view, ok := in.module.Memory().Read(pointer, length)
	if !ok {
		panic(fmt.Errorf("bad pointer: %d bytes at %#x lie outside memory", length, pointer))
	}
	return view
}

// Memory is the guest's memory, for use outside imports.
func (in *Instance) Memory() api.Memory { return in.module.Memory() }

// Function is an export of an instance. It must not be called from within
// itself; look the export up again for that.
type Function struct {
	instance *Instance
	export   api.Function
	values   []uint64
	stack    reflect.Value
}

// Function returns the named export, or nil.
func (in *Instance) Function(name string) *Function {
	export := in.module.ExportedFunction(name)
	if export == nil {
		return nil
	}
	definition := export.Definition()
	return &Function{
		instance: in,
		export:   export,
		values:   make([]uint64, max(len(definition.ParamTypes()), len(definition.ResultTypes()), 1)),
		stack:    nativeStack(export),
	}
}

// Call runs f under the instance's budget and returns its first result.
// A call that returns after the deadline has overrun like any other.
func (f *Function) Call(parameters ...uint64) (uint64, error) {
	in := f.instance
	outer := in.running
	in.running = f
	copy(f.values, parameters)
	err := f.export.CallWithStack(in.ctx, f.values)
	in.running = outer
	switch late := in.env.Budget.overrun(); {
	case err != nil:
		return 0, explain(err)
	case late:
		return 0, ErrOverrun
	}
	return f.values[0], nil
}

// nativeStack finds the buffer that wazero's compiler runs export on. wazero
// lets it grow past 50 MB and has no setting for that. Reading its length at
// each tick is exact and free, where counting frames in the guest is neither.
// Without the field (the interpreter has none), wazero's own ceiling applies.
func nativeStack(export api.Function) reflect.Value {
	stack := reflect.ValueOf(export).Elem().FieldByName("stack")
	if stack.IsValid() && stack.Type() == reflect.TypeFor[[]byte]() {
		return stack
	}
	return reflect.Value{}
}

var errStackOverflow = errors.New("stack overflow")

func (in *Instance) checkStack() {
	if stack := in.running.stack; stack.IsValid() && stack.Len() > in.stackBytes {
		panic(errStackOverflow)
	}
}
