// Package patchbay runs other people's control plugins in a WebAssembly
// sandbox, between desk boards and AI assistants.
//
// A plugin gets only what its manifest declares, and no hook holds a turn for
// more than its budget. [Open] a [Host], [Host.Load] plugins into it, and then
// run turns, call operations and raise board events. The embedding program
// acts as the owner. Refusals are of type [*abi.Error], behind which [errors.Is]
// finds a context's error, or that of the embedder's own operation.
package patchbay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// Config describes a Host. The zero value keeps its state in memory, and has
// only the assistant "echo", which answers with its instruction.
type Config struct {
	// Home is the folder for jobs and plugins' storage. One host at a time may
	// use it. Empty means that nothing outlasts Close.
	Home string
	// CacheDir keeps compiled plugins, which takes seconds off a later Load.
	// It holds native code, so only this user may be able to write to it.
	// Empty means $PATCHBAY_CACHE, or else the user's cache folder.
	CacheDir string
	// ScriptEngine is quickjs.wasm, for script plugins in a program that was
	// built without it. Empty means the built-in engine, if there is one.
	ScriptEngine []byte
	// Operations are offered to plugins besides the catalogue's.
	Operations []Operation
	// Assistant, if set, runs the jobs that name no other, as "assistant".
	Assistant Assistant
	// Approver, if set, decides what would wait for the owner: each Load, and
	// each job that its creator does not confirm. Without one, Load grants what
	// a manifest asks for, and such jobs wait for Invoke of "jobs.confirm".
	Approver Approver
	// OnCommand, if set, receives what plugins send to the virtual board, one
	// command at a time. Without it, that board connects at the first Raise.
	OnCommand func(Command)
	// Logger receives the plugins' logs and the host's. Nil discards them.
	Logger *slog.Logger
	// TurnLimit is how long all plugins together may take over one text, and
	// TotalMemoryMiB the memory of them all. Zero means 6 s and 1024.
	TurnLimit      time.Duration
	TotalMemoryMiB int
	// Hooks and Events are offered to plugins besides the catalogue's, like Operations.
	Hooks  []Hook
	Events []Event
	// ShellVariables names the variables of this process that plugins' shell
	// commands get, besides such as HOME, PATH and the locale.
	ShellVariables []string
	// NoCheckpoints keeps a host with a Home from saving a workspace's files there
	// before each job and each call that it lets pass, for "checkpoints.undo".
	NoCheckpoints bool
}

// Host is a set of running plugins. It is safe for concurrent use.
type Host struct {
	station   *station.Station
	catalogue *extension.Catalogue
	approves  bool
	board     func() (*board.Virtual, error)
	commands  *commandSink
	modules   modules

	closed atomic.Bool // from when Close begins
	// calls ends the calls in progress, once the parts have stopped in their own way.
	calls    context.Context
	endCalls context.CancelFunc
}

// Open starts a host with no plugins. The context bounds only the opening.
func Open(ctx context.Context, config Config) (*Host, error) {
	catalogue, err := config.extend()
	if err != nil {
		return nil, err
	}
	if config.Logger != nil {
		config.Logger = station.MaskedLogger(config.Logger)
	}
	parts := station.Config{
		Catalogue: catalogue.Catalogue, Home: config.Home, CacheDir: cmp.Or(config.CacheDir, station.DefaultCacheDir()),
		ScriptEngine: config.ScriptEngine, Log: config.Logger, Online: true, ShellVariables: config.ShellVariables,
		TurnLimit: config.TurnLimit, TotalMemoryMiB: config.TotalMemoryMiB,
	}
	if !config.NoCheckpoints {
		parts.Checkpoints = new(station.Checkpoints)
	}
	if config.Assistant != nil {
		parts.Assistants = []assistant.Assistant{embeddedAssistant{config.Assistant}}
	}
	if config.Logger != nil {
		parts.OnLog = func(line host.LogLine) {
			var level slog.Level
			_ = level.UnmarshalText([]byte(line.Level)) // the catalogue allows only slog's levels
			config.Logger.Log(context.Background(), level, line.Text, "plugin", line.Plugin)
		}
	}
	s, err := station.Open(ctx, parts)
	if err != nil {
		return nil, err
	}

	h := &Host{station: s, catalogue: catalogue, approves: config.Approver != nil, commands: newCommandSink(config.OnCommand)}
	h.calls, h.endCalls = context.WithCancel(context.Background())
	h.board = sync.OnceValues(func() (*board.Virtual, error) {
		return s.ConnectBoard(context.Background(), station.VirtualBoardID, h.commands.receive)
	})
	for _, op := range config.Operations {
		s.Registry.Provide(op.Name, op.handler())
	}
	if h.approves {
		s.OnClose(s.Approvals.Delegate(config.Approver.decide))
	}
	if config.OnCommand != nil {
		if _, err := h.board(); err != nil {
			return nil, errors.Join(err, h.Close())
		}
	}
	return h, nil
}

// Close stops the plugins, fails the jobs that are running, and ends the calls
// in progress. They, and later ones other than Settle, fail with [abi.OperationUnavailable].
// OnCommand is not called again.
func (h *Host) Close() error {
	h.closed.Store(true)
	defer h.endCalls()
	h.commands.close(h.station.Registry.Limits.HookBudget)
	return h.station.Close()
}

func errClosed() error { return abi.Errorf(abi.OperationUnavailable, "the host has closed") }

// whileOpen runs a method's work with a context that Close ends too, and gives
// a failure during or after Close that as its reason.
func (h *Host) whileOpen(ctx context.Context, work func(context.Context) error) error {
	if h.closed.Load() {
		return errClosed()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.calls, cancel)()
	err := work(ctx)
	switch cause := context.Cause(ctx); {
	case err != nil && h.closed.Load():
		return errClosed()
	case cause != nil && errors.Is(err, cause) && !errors.Is(err, ctx.Err()): // a context that was given a cause of its own
		return abi.AsError(errors.Join(ctx.Err(), cause))
	}
	return err
}

// Settle waits until every confirmed job has ended, and every event has been
// delivered with all that it caused. It does not wait for timers.
func (h *Host) Settle(ctx context.Context) error {
	if err := h.station.Registry.Settle(ctx); err != nil {
		return abi.AsError(err)
	}
	return nil
}
