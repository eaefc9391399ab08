package mcp

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/sdk/client"
)

func TestEveryOperationGetsAUsableNameOfItsOwn(t *testing.T) {
	desktop := func(plugin, id string) operation {
		return operation{client.Desktop(), plugin, client.Operation{ID: id}}
	}
	operations := []operation{
		desktop("patchbay", "jobs.list"), desktop("patchbay_", ".jobs.list"), desktop("patchbay..jobs", "confirm"),
		desktop("a.b", "c"), desktop("a_b", "c"), desktop("notes", "add"), desktop(strings.Repeat("long", 25), "add"),
		{client.Scope{Device: "책상 1", App: "app"}, "notes", client.Operation{ID: "add"}},
	}
	tools := byName(operations)
	if len(tools) != len(operations) || tools["notes__add"].plugin != "notes" || tools["patchbay__jobs_list"].plugin != "patchbay" {
		t.Errorf("got %v", tools)
	}
	for name, op := range tools {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(name) || strings.HasPrefix(name, "patchbay__") && op.plugin != "patchbay" {
			t.Errorf("%v is named %q", op, name)
		}
	}
}

func TestSchemasTakeTheFormThatMCPDemands(t *testing.T) {
	for schema, want := range map[string]string{
		`true`:                                `{"type":"object"}`,
		`{"maxProperties":9007199254740993}`:  `{"maxProperties":9007199254740993,"type":"object"}`,
		`{"type":["object","null"]}`:          `{"type":"object"}`,
		`{"properties":{"a":true,"b":false}}`: `{"properties":{"a":{},"b":{"not":{}}},"type":"object"}`,
	} {
		if got, isObject := objectSchema(json.RawMessage(schema)); string(got) != want || isObject {
			t.Errorf("%s became %s, %v", schema, got, isObject)
		}
	}
}
