package mcp

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func desktop(plugin, id string) operation {
	return operation{client.Desktop(), plugin, client.Operation{ID: id, Available: true}}
}

func TestEveryOperationGetsAUsableNameOfItsOwn(t *testing.T) {
	operations := []operation{
		desktop("patchbay_", ".jobs.list"), desktop("patchbay..jobs", "confirm"),
		desktop("a.b", "c"), desktop("a_b", "c"), desktop("notes", "add"), desktop(strings.Repeat("long", 25), "add"),
		desktop(strings.TrimSuffix(desktop("a.b", "c").hashedName(nameBytes), "__c"), "c"),
		{client.Scope{Device: "책상 1", App: "app"}, "notes", client.Operation{ID: "add"}},
	}
	for _, entry := range program.Catalogue().Operations {
		operations = append(operations, desktop("patchbay", entry.Name))
	}
	tools := byName(operations, nameBytes)
	if len(tools) != len(operations) || tools["notes__add"].plugin != "notes" || tools["patchbay__jobs_list"].plugin != "patchbay" {
		t.Errorf("got %q", slices.Sorted(maps.Keys(tools)))
	}
	for name, op := range tools {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString("mcp__patchbay__"+name) || strings.HasPrefix(name, "patchbay__") && op.plugin != "patchbay" {
			t.Errorf("%q is named %q", op.path(), name)
		}
	}
}

func TestReleasedNamesStayCallable(t *testing.T) {
	disabled := desktop("x_y", "z")
	disabled.Available = false
	released := map[string]operation{
		"p__" + strings.Repeat("a", 46):       desktop("p", strings.Repeat("a", 46)),
		"p__" + strings.Repeat("b", 61):       desktop("p", strings.Repeat("b", 61)),
		"2adf217d-" + strings.Repeat("c", 55): desktop("p", strings.Repeat("c", 62)),
		"54712fb6-a_b__c":                     desktop("a.b", "c"),
		"6769bfc9-a_b__c":                     desktop("a_b", "c"),
		"x_y__z":                              desktop("x.y", "z"),
	}
	d := newDirectory(append(slices.Collect(maps.Values(released)), disabled), Filter{})
	for name, op := range released {
		if got := d.callable[name].path(); !slices.Equal(got, op.path()) {
			t.Errorf("%s calls %q, want %q", name, got, op.path())
		}
		if _, listed := d.usable[name]; listed != (len(name) <= 49) {
			t.Errorf("%s is listed: %v", name, listed)
		}
	}
	if len(d.usable) != len(released) {
		t.Errorf("listed %q", slices.Sorted(maps.Keys(d.usable)))
	}
}

func TestAFilterDoesNotHandANameToAnotherPlugin(t *testing.T) {
	d := newDirectory([]operation{desktop("a.b", "c"), desktop("a_b", "c")}, Filter{Except: []string{"A.B"}})
	if got, want := slices.Collect(maps.Keys(d.callable)), []string{"6769bfc9-a_b__c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
