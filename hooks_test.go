package patchbay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/manifests"
)

var newsroom = []patchbay.Hook{
	{Name: "onHeadline", Kind: "rewrite", InputSchema: `{"type": "object", "properties": {"page": {"type": "integer"}}}`},
	{Name: "onPublish", Kind: "verdict", Risk: "low"},
	{Name: "onDeadline"},
}

func loadScript(t *testing.T, host *patchbay.Host, id, source string, keys guests.Keys) {
	t.Helper()
	guests.NeedEngine(t)
	_, err := host.Load(t.Context(), guests.Script(id, source, keys), nil)
	check(t, err)
}

func TestOwnHooksCombineAsTheirKindSays(t *testing.T) {
	host := open(t, patchbay.Config{Hooks: newsroom, Events: []patchbay.Event{{Name: "press.started"}}})
	loadScript(t, host, "first", `const heard = [];
		export default {
			events: ["press.started"],
			onHeadline: ({ text, page }) => text + " on " + page,
			onPublish: ({ text }) => text === "rumour" ? { decision: "deny", reason: "unchecked" } : { context: heard.join() },
			onDeadline: ({ edition }) => heard.push(edition),
			onEvent: ({ event }) => heard.push(event.fields.press),
		}`, nil)
	loadScript(t, host, "second", `export default { onHeadline({ text }) { if (text.includes("7")) throw new Error("no"); return text + "!" } }`, nil)
	expect := func(hook string, input any, text, want string) {
		t.Helper()
		got, err := host.RunHook(t.Context(), hook, input, text)
		check(t, err)
		if summary := fmt.Sprintf("%q %s %s %q %q %d", got.Text, got.Decision, got.Plugin, got.Reason, got.Context, len(got.Runs)); !strings.HasPrefix(summary, want) {
			t.Errorf("%s of %q: got %s, want %s", hook, text, summary, want)
		}
	}

	expect("onHeadline", map[string]int{"page": 1}, "News", `"News on 1!" none second "" "" 2`)
	expect("onHeadline", map[string]int{"page": 7}, "News", `"News on 7" none first "" "" 2`)
	check(t, host.Require("second", true))
	expect("onHeadline", map[string]int{"page": 7}, "News", `"" deny second "the required plugin second could not check this`)

	expect("onDeadline", map[string]string{"edition": "late"}, "", `"" none  "" "" 0`)
	check(t, host.Raise(t.Context(), "press.started", map[string]string{"press": "north"}))
	check(t, host.Settle(t.Context()))
	expect("onPublish", nil, "facts", `"facts" none first "" "late,north" 1`)
	expect("onPublish", map[string]int(nil), "rumour", `"" deny first "unchecked" "" 1`)
}

func TestAnOwnHookIsAGrant(t *testing.T) {
	var asked []patchbay.Grant
	host := open(t, patchbay.Config{Hooks: newsroom, Approver: func(_ context.Context, request patchbay.Approval) patchbay.Decision {
		asked = request.Grants
		return patchbay.Decision{Approved: true, Withhold: []string{"hook:onHeadline"}}
	}})
	loadScript(t, host, "p", `export default { onHeadline: () => "changed", onPublish() {} }`, nil)
	if want := []patchbay.Grant{{Name: "hook:onHeadline", Risk: "high"}, {Name: "hook:onPublish", Risk: "low"}}; !slices.Equal(asked, want) {
		t.Errorf("the approver was shown %v", asked)
	}
	if got, err := host.RunHook(t.Context(), "onHeadline", nil, "News"); err != nil || got.Text != "News" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRunHookDeniesWhenItFails(t *testing.T) {
	namesake := patchbay.Operation{Name: "onTurnInput", Handle: func(context.Context, string, json.RawMessage) (any, error) { return nil, nil }}
	host := open(t, patchbay.Config{Hooks: newsroom, Operations: []patchbay.Operation{namesake}})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]struct {
		ctx   context.Context
		hook  string
		input any
		text  string
	}{
		"of your own":      {t.Context(), "onTurnInput", nil, "x"},
		`"onHeadlin"`:      {t.Context(), "onHeadlin", nil, "x"},
		"page":             {t.Context(), "onHeadline", map[string]string{"page": "one"}, "x"},
		"object":           {t.Context(), "onPublish", []int{1}, "x"},
		`member "callID"`:  {t.Context(), "onPublish", map[string]int{"callID": 1}, "x"},
		`member "text"`:    {t.Context(), "onPublish", map[string]int{"text": 1}, "x"},
		"has no text":      {t.Context(), "onDeadline", nil, "x"},
		"unsupported type": {t.Context(), "onDeadline", func() {}, ""},
		"CANCELLED":        {ended, "onPublish", nil, "x"},
	} {
		got, err := host.RunHook(c.ctx, c.hook, c.input, c.text)
		if _, isRefusal := errors.AsType[*abi.Error](err); !isRefusal || !strings.Contains(err.Error(), want) || got.Decision != "deny" || got.Text != "" {
			t.Errorf("%s: got %+v, %v", want, got, err)
		}
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	hook := func(h patchbay.Hook) patchbay.Config { return patchbay.Config{Hooks: []patchbay.Hook{h}} }
	events := func(count int) (config patchbay.Config) {
		for n := range count {
			config.Events = append(config.Events, patchbay.Event{Name: fmt.Sprint("door.n", n)})
		}
		return config
	}
	for want, config := range map[string]patchbay.Config{
		`such as "onHeadline"`:       hook(patchbay.Hook{Name: "headline"}),
		`"onJob" is defined twice`:   hook(patchbay.Hook{Name: "onJob"}),
		"choose notice":              hook(patchbay.Hook{Name: "onX", Kind: "vote"}),
		"choose low":                 hook(patchbay.Hook{Name: "onX", Risk: "none"}),
		"invalid JSON Schema":        hook(patchbay.Hook{Name: "onX", InputSchema: `{"type": "object", "required": 1}`}),
		`must have "type": "object"`: hook(patchbay.Hook{Name: "onX", InputSchema: `{"type": "string"}`}),
		`member "bridge"`:            hook(patchbay.Hook{Name: "onX", InputSchema: `{"type": "object", "properties": {"bridge": {}}}`}),
		`such as "door.opened"`:      {Events: []patchbay.Event{{Name: "Door"}}},
		`"boot.click" is defined`:    {Events: []patchbay.Event{{Name: "boot.click"}}},
		"the limit is 16":            events(17),
	} {
		_, writing := config.Catalogue()
		_, opening := patchbay.Open(t.Context(), config)
		if !strings.Contains(fmt.Sprint(writing), want) || !strings.Contains(fmt.Sprint(opening), want) {
			t.Errorf("%s: got %v and %v", want, writing, opening)
		}
	}
	alike := patchbay.Config{Events: []patchbay.Event{{Name: "a.bc"}, {Name: "ab.c"}}}
	if _, err := alike.Catalogue(); !strings.Contains(fmt.Sprint(err), "would have the same name") {
		t.Errorf("names that code cannot tell apart: got %v", err)
	}
	// The virtual board must be able to announce them all.
	most := events(16)
	most.OnCommand = func(patchbay.Command) {}
	open(t, most)
}

func TestTheCatalogueIsWholeWithOrWithoutOwnEntries(t *testing.T) {
	plain, err := patchbay.Config{}.Catalogue()
	if check(t, err); !bytes.Equal(plain, patchbay.Capabilities()) {
		t.Error("with no entries, it is not capabilities.json")
	}
	document, err := patchbay.Config{Hooks: newsroom}.Catalogue()
	check(t, err)
	extended, err := manifests.ParseCatalogue(document)
	check(t, err)
	builtIn := guests.Catalogue(t, nil)
	if len(extended.Hooks) != len(builtIn.Hooks)+3 || len(extended.Schemas()) != len(builtIn.Schemas())+4 ||
		*extended.Bounds() != *builtIn.Bounds() || !slices.Equal(extended.Grants, builtIn.Grants) {
		t.Errorf("the catalogue has lost or gained something:\n%.2000s", document)
	}
}
