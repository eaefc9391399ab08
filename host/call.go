package host

import (
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

// call is one message to a guest, from when it is sent until it is answered.
//
// It runs on two clocks. Its caller waits until a deadline of its own, time in
// the queue included. The guest is killed only if one entry outruns budget, so
// a plugin is never punished for having been kept waiting.
type call struct {
	message abi.Message // its JSON is an object that lacks only callId
	kind    callKind
	budget  time.Duration
	depth   int
	scopes  registry.Scopes
	hook    registry.HookCall
	began   time.Time
	party   party   // in whose line it waits
	payer   *plugin // whose share its entry counts against; nil if no plugin caused it

	// These are for a session's hook. Allowance is how long it may take with its
	// waits behind other hooks, and derivedBytes what the host has added to its input.
	origin       origin
	allowance    time.Duration
	derivedBytes int

	// The mutex of the plugin's calls guards the rest.
	id       int64
	instance *instance // that it entered
	pending  bool
	finished bool
	outcome  outcome
	late     *abi.Error // how its entry failed after its caller had left
	// heldUp is how long other hooks have held the guest while it was pending, and
	// lostToOtherHook means that one of them ended the instance.
	heldUp          time.Duration
	lostToOtherHook bool
	// mayServeSession marks a wake-up that began while a session's hook was pending.
	// If it fails, that hook is lostToWakeUp, and the overrun is its session's.
	mayServeSession, lostToWakeUp bool
	// providedText is its reply if the guest gives none. Only the guest's entries touch it.
	providedText *string
	// completed is from a call.complete during its own entry. It counts only if
	// that entry then returns.
	completed *outcome
	changed   chan struct{} // nil until someone waits; signals the end, or a value
	whenDone  func()        // nil unless it carries on with nobody waiting
	backlog   *backlog      // nil unless a stream
}

type callKind byte

const (
	// pipelineCall is a hook whose reply someone waits for.
	pipelineCall callKind = iota
	eventCall
	wakeUpCall
	operationCall
)

// outcome is a guest's final answer, or the reason why there is none.
type outcome struct {
	replied bool
	json    []byte
	body    string
	err     *abi.Error
	skipped bool // the guest never saw the call
	// providedText is what an operation has made of the hook's text, if one has.
	providedText *string
}

func skip(err *abi.Error) outcome { return outcome{err: err, skipped: true} }

// awaited reports whether another goroutine may still hold c. Only its caller may ask.
func (c *call) awaited() bool { return c.changed != nil }

func (c *call) signal() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// streakKey groups the calls whose success ends each other's streak. Hooks
// stand alone, or a healthy onJob would excuse an onTurnInput that always hangs.
func (c *call) streakKey() string {
	if c.kind == operationCall {
		return abi.OperationPrefix
	}
	return c.message.Name
}

// backlog is the values of a stream that its reader has yet to take, so that a
// guest never waits for a reader.
type backlog struct {
	values [][]byte
	bytes  int
}

// valueOverhead makes small values count against a backlog too.
const valueOverhead = 64

func (b *backlog) add(value []byte, limit int) bool {
	if len(b.values) > 0 && b.bytes+len(value) > limit {
		return false
	}
	b.values = append(b.values, value)
	b.bytes += len(value) + valueOverhead
	return true
}

func (b *backlog) take() [][]byte {
	if b == nil {
		return nil
	}
	values := b.values
	*b = backlog{}
	return values
}
