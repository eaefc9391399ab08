package patchbay_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func load(t *testing.T, host *patchbay.Host, id string, script map[string]string, keys guests.Keys) {
	t.Helper()
	_, err := host.Load(t.Context(), guests.Puppet(t, id, script, keys), nil)
	check(t, err)
}

func TestAnOperationDecodesWhatWasValidated(t *testing.T) {
	const level = `{"type": "object", "properties": {"level": {"maximum": 10}}}`
	host := open(t, patchbay.Config{Operations: []patchbay.Operation{{
		Name: "lights.set",
		InputSchema: `{"$defs": {"light": ` + level + `}, "allOf": [{"$ref": "#/$defs/light"}], "properties": {"kelvin": {"maximum": 10},
			"spot": {"$ref": "#/$defs/light"}, "row": {"items": {"$ref": "#/$defs/light"}},
			"rooms": {"additionalProperties": {"$ref": "#/$defs/light"}}, "notes": {},
			"env": {"patternProperties": {"^[a-z]+$": {"maximum": 10}}}, "user": {"not": {"required": ["admin"]}},
			"either": {"anyOf": [{"properties": {"a": {"maximum": 10}}}, {"properties": {"A": {"maximum": 10}}}]}}}`,
		Handle: func(context.Context, string, json.RawMessage) (any, error) { return nil, nil },
	}}})
	for input, want := range map[string]string{
		`{"level": 1, "LEVEL": 999}`:                      `"LEVEL" differs from "level"`,
		`{"Level": 999}`:                                  `"Level" differs from "level"`,
		`{"\u212aelvin": 999}`:                            `differs from "kelvin"`,
		`{"spot": {"LEVEL": 999}}`:                        `"LEVEL" differs`,
		`{"row": [{}, {"LEVEL": 999}]}`:                   `"LEVEL" differs`,
		`{"rooms": {"hall": {"LEVEL": 999}}}`:             `"LEVEL" differs`,
		`{"spot": {"level": 999}, "spot": {}}`:            `"spot" appears twice`,
		`{"row": [{"level": 999, "l\u0065vel": 1}]}`:      `"level" appears twice`,
		`{"env": {"level": 1, "LEVEL": 999}}`:             `"LEVEL" differs`,
		`{"user": {"ADMIN": true}}`:                       `"ADMIN" differs from "admin"`,
		`{"either": {"a": 1, "A": 999}}`:                  `"A" differs`,
		`{"env": {"Path": 1, "PATH": 2}}`:                 "",
		`{"level": 1, "rooms": {"hall": {}, "HALL": {}}}`: "",
		`{"notes": {"LEVEL": 999, "a:b": "c:d"}}`:         "",
	} {
		_, err := host.Invoke(t.Context(), "lights.set", json.RawMessage(input))
		refused := abi.CodeOf(err) == abi.InvalidInput && strings.Contains(err.Error(), want)
		if want == "" && err != nil || want != "" && !refused {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}

func summarise(runs []patchbay.HookRun) string {
	var words []string
	for _, run := range runs {
		words = append(words, run.Plugin+":"+run.Outcome)
	}
	return strings.Join(words, " ")
}

func TestARewriteEndsWithItsContext(t *testing.T) {
	// The hook is held inside this operation, so only the context can end the turn.
	entered, release := make(chan struct{}, 1), make(chan struct{})
	host := open(t, patchbay.Config{Operations: []patchbay.Operation{{
		Name: "hold",
		Handle: func(context.Context, string, json.RawMessage) (any, error) {
			entered <- struct{}{}
			<-release
			return nil, nil
		},
	}}})
	defer close(release)
	load(t, host, "first", map[string]string{"onTurnInput": "append !"}, nil)
	load(t, host, "slow", map[string]string{"onTurnInput": "call hold {}"}, guests.Keys{"uses": []string{"hold"}})
	load(t, host, "last", map[string]string{"onTurnInput": "append ?"}, nil)

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-entered
		cancel()
	}()
	text, runs := host.RewriteInput(ctx, "echo", "hi")
	if text != "hi!" || summarise(runs) != "first:rewrote slow:error last:skipped" || !strings.Contains(runs[1].Error, "cancelled") {
		t.Errorf("got %q, %+v", text, runs)
	}
	text, runs = host.RewriteInput(ctx, "echo", "hi")
	if text != "hi" || summarise(runs) != "first:skipped slow:skipped last:skipped" || !strings.Contains(runs[0].Error, "cancelled") {
		t.Errorf("with an ended context: got %q, %+v", text, runs)
	}
}

func TestACallersShortDeadlineIsNotThePluginsOverrun(t *testing.T) {
	host := open(t, patchbay.Config{})
	load(t, host, "p", map[string]string{"onTurnInput": "hang"}, nil)
	for range 4 {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, runs := host.RewriteInput(ctx, "echo", "hi")
		cancel()
		if summarise(runs) != "p:timeout" {
			t.Fatalf("got %+v", runs)
		}
	}
	if p := host.Plugins()[0]; p.State != "active" || p.Overruns != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestAClosedHostSaysSo(t *testing.T) {
	host := open(t, patchbay.Config{})
	watching, ended := make(chan struct{}, 1), make(chan error)
	go func() {
		ended <- host.Subscribe(t.Context(), "approvals.watch", nil, func(json.RawMessage) error {
			watching <- struct{}{}
			return nil
		})
	}()
	<-watching
	check(t, host.Close())

	_, invoked := host.Invoke(t.Context(), "jobs.list", nil)
	_, ran := host.Run(t.Context(), "hello")
	_, loaded := host.Load(t.Context(), guests.Puppet(t, "p", nil, nil), nil)
	subscribed := host.Subscribe(t.Context(), "approvals.watch", nil, nil)
	for i, err := range []error{<-ended, invoked, ran, loaded, subscribed, host.Unload("p"), host.Raise(t.Context(), "boot.click", nil)} {
		if abi.CodeOf(err) != abi.OperationUnavailable || !strings.Contains(err.Error(), "the host has closed") {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	if _, runs := host.RewriteInput(t.Context(), "echo", "hi"); summarise(runs) != "patchbay:skipped" {
		t.Errorf("got %+v", runs)
	}
}

func TestNoCommandFollowsClose(t *testing.T) {
	var host *patchbay.Host
	var commands atomic.Int32
	closed := make(chan error, 3)
	host = open(t, patchbay.Config{OnCommand: func(patchbay.Command) {
		commands.Add(1)
		closed <- host.Close()
	}})
	load(t, host, "p", map[string]string{"onEvent": "caption a; caption b; caption c"},
		guests.Keys{"events": []string{"boot.click"}, "commands": []string{"caption.show"}})
	_ = host.Raise(t.Context(), "boot.click", nil) // which the closing may overtake
	check(t, <-closed)
	check(t, host.Settle(t.Context()))
	if commands.Load() != 1 {
		t.Errorf("got %d commands, want only the one that closed the host", commands.Load())
	}
}

func TestErrorsKeepTheirCauses(t *testing.T) {
	errOwn := errors.New("the bulb is gone")
	failing := func(name string, err error) patchbay.Operation {
		return patchbay.Operation{Name: name, Handle: func(context.Context, string, json.RawMessage) (any, error) { return nil, err }}
	}
	host := open(t, patchbay.Config{Operations: []patchbay.Operation{
		failing("plain", fmt.Errorf("hall: %w", errOwn)),
		failing("coded", errors.Join(errOwn, abi.Errorf("NO_BULB", "none"))),
	}})
	for name, code := range map[string]abi.Code{"plain": abi.ProviderFailed, "coded": "NO_BULB"} {
		if _, err := host.Invoke(t.Context(), name, nil); !errors.Is(err, errOwn) || abi.CodeOf(err) != code {
			t.Errorf("%s: got %#v", name, err)
		}
	}

	load(t, host, "p", nil, nil)
	soon, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, late := host.Invoke(soon, "p/do", map[string]string{"text": "hang"})
	_, before := host.Invoke(soon, "jobs.list", nil)
	_, ran := host.Run(soon, "hello")
	for i, err := range []error{late, before, ran, host.Subscribe(soon, "approvals.watch", nil, nil)} {
		if !errors.Is(err, context.DeadlineExceeded) || abi.CodeOf(err) != abi.Timeout {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	watching, stop := context.WithCancelCause(t.Context())
	err := host.Subscribe(watching, "approvals.watch", nil, func(json.RawMessage) error {
		stop(errOwn)
		return nil
	})
	if !errors.Is(err, context.Canceled) || !errors.Is(err, errOwn) || abi.CodeOf(err) != abi.Cancelled {
		t.Errorf("got %v", err)
	}
}

func TestUnloadingAScriptStopsAllItsPlugins(t *testing.T) {
	guests.NeedEngine(t)
	host := open(t, patchbay.Config{})
	id, err := host.Load(t.Context(), guests.Files(map[string]string{"plugin.mjs": `export default [{id: "a"}, {id: "b"}, {id: "C"}]`}), nil)
	check(t, err)
	check(t, host.Unload("b"))
	load(t, host, "b", nil, nil) // a namesake, which is no part of the script
	loaded := func() (ids string) {
		for _, p := range host.Plugins() {
			ids += fmt.Sprintf("%s(%s) ", p.ID, p.LoadedAs)
		}
		return ids
	}
	if got := loaded(); got != "a(a) C(a) b(b) " {
		t.Errorf("got %s", got)
	}
	check(t, host.Unload(id))
	if got := loaded(); got != "b(b) " {
		t.Errorf("after unloading %s: got %s", id, got)
	}
	check(t, host.Unload("c")) // as a loop over the plugins would
	if err := host.Unload("c"); err == nil {
		t.Error("a plugin was unloaded twice")
	}
}

func TestAHookThatOutlivesItsCallerIsStillFollowed(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan struct{})
	var logged strings.Builder
	var captions atomic.Int32
	host := open(t, patchbay.Config{
		Logger:    slog.New(slog.NewTextHandler(&logged, nil)),
		OnCommand: func(patchbay.Command) { captions.Add(1) },
		Operations: []patchbay.Operation{{Name: "hold", Handle: func(context.Context, string, json.RawMessage) (any, error) {
			leave()
			<-left
			return nil, nil
		}}},
	})
	load(t, host, "p", map[string]string{"onTurnInput": `call hold {}; call boards.send {"deviceId": "virtual", "command": {"name": "ui.back"}}; fail too late`},
		guests.Keys{"uses": []string{"hold"}, "commands": []string{"ui.back"}})
	host.RewriteInput(ctx, "echo", "hi")
	close(left)
	check(t, host.Settle(t.Context()))
	if captions.Load() != 1 || !strings.Contains(logged.String(), "after its caller had left: too late") {
		t.Errorf("got %d commands, and the log %s", captions.Load(), &logged)
	}
}

func TestCloseFailsARunningJob(t *testing.T) {
	running := make(chan struct{})
	config := patchbay.Config{Home: t.TempDir(), Assistant: func(ctx context.Context, _ string) (string, error) {
		close(running)
		<-ctx.Done()
		return "", ctx.Err()
	}}
	host := open(t, config)
	ended := make(chan error)
	go func() {
		_, err := host.Run(t.Context(), "work")
		ended <- err
	}()
	<-running
	check(t, host.Close())
	if err := <-ended; abi.CodeOf(err) != abi.OperationUnavailable {
		t.Errorf("got %v", err)
	}
	if job, err := open(t, config).Invoke(t.Context(), "jobs.get", nil); !strings.Contains(string(job), `"status":"failed"`) {
		t.Errorf("got %s, %v", job, err)
	}
}
