package project

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

func TestWhichFolderASessionReaches(t *testing.T) {
	r := newRig(t, nil, nil)
	r.sh(`for d in a a/src a/private a/nested b b/src mono mono/web plain plain/src plain/private .ssh .trees/c state; do mkdir -p $d; printf "in $d." >$d/notes; done
		mkdir a/.git a/nested/.git b/.git mono/.git .trees/c/.git; ln -s ../b a/to-b; ln -s a also-a`)
	at := func(name string) string { return filepath.Join(r.dir, name) }
	door := registry.New(r.registry.Catalogue, r.registry.Clock, r.registry.Log)
	Provide(door, Config{HostHome: at("state"), Folders: []Folder{{"a", at("also-a")}, {"web", at("mono/web")}, {"plain", at("plain")}}})
	in := func(root, workspace string) registry.Scope {
		return registry.Scope{InSession: true, Root: at(root), Workspace: at(workspace)}
	}
	const needsGrant, other, unclear = `no configured project, and plugin p may not use project.session; add "uses"`, "is not this session's", "cannot tell"
	type scopes = registry.Scopes
	for name, c := range map[string]struct {
		scopes           scopes
		id, path         string
		without, granted string
	}{
		"no session":                   {without: "in a."},
		"a job":                        {scopes: scopes{{ProjectID: "web"}}, without: "in mono/web."},
		"a job, naming a project":      {scopes: scopes{{ProjectID: "web"}}, id: "a", without: "in a."},
		"a job's session":              {scopes: scopes{{InSession: true, ProjectID: "web"}}, without: "in mono/web."},
		"a job's session, naming one":  {scopes: scopes{{InSession: true, ProjectID: "web"}}, id: "a", without: other},
		"a configured project":         {scopes: scopes{in("a/src", "a")}, without: "in a."},
		"naming its own":               {scopes: scopes{in("a/src", "a")}, id: "a", without: "in a."},
		"naming another":               {scopes: scopes{in("a", "a")}, id: "web", without: other},
		"another repository":           {scopes: scopes{in("b/src", "b")}, without: needsGrant, granted: "in b."},
		"from there, naming a project": {scopes: scopes{in("b", "b")}, id: "a", without: other},
		"through a link in a project":  {scopes: scopes{in("a/to-b", "b")}, without: needsGrant, granted: "in b."},
		"a project inside a worktree":  {scopes: scopes{in("mono/web", "mono")}, without: "in mono/web.", granted: "in mono."},
		"beside that project":          {scopes: scopes{in("mono", "mono")}, without: needsGrant, granted: "in mono."},
		"a worktree inside a project":  {scopes: scopes{in("a/nested", "a/nested")}, without: needsGrant, granted: "in a/nested."},
		"a folder inside a project":    {scopes: scopes{in("plain/src", "plain/src")}, without: "in plain.", granted: "in plain/src."},
		"inside what is withheld":      {scopes: scopes{in("plain/private", "plain/private")}, without: "in plain.", granted: "PERMISSION_DENIED"},
		"above what is withheld":       {scopes: scopes{in(".", ".")}, path: "a/private/notes", without: needsGrant, granted: "PERMISSION_DENIED"},
		"a hidden folder":              {scopes: scopes{in(".ssh", ".ssh")}, without: needsGrant, granted: "hidden folder"},
		"a worktree in a hidden one":   {scopes: scopes{in(".trees/c", ".trees/c")}, without: needsGrant, granted: "in .trees/c."},
		"the host's home":              {scopes: scopes{in("state", "state")}, without: needsGrant, granted: "the host's secrets"},
		"above the host's home":        {scopes: scopes{in(".", ".")}, path: "state/notes", without: needsGrant, granted: "the host's secrets"},
		"no folder":                    {scopes: scopes{{InSession: true}}, without: "has not said"},
		"either of two workspaces":     {scopes: scopes{in("a", "a"), in("b", "b")}, without: unclear},
		"a session or none":            {scopes: scopes{{}, in("b", "b")}, without: unclear},
		"either of two in one project": {scopes: scopes{in("a", "a"), in("a/src", "a"), {}}, without: "in a."},
	} {
		if c.granted == "" {
			c.granted = c.without
		}
		if c.path == "" {
			c.path = "notes"
		}
		for uses, want := range map[string]string{"project.read": c.without, "project.read project.session": c.granted} {
			m := &manifests.Manifest{Uses: strings.Fields(uses), Files: []string{"**", "private/**"}}
			plugin := registry.NewPlugin("p", "", door.Catalogue.Capabilities(m), []string{"files:private/**"})
			input := registry.MustEncode(map[string]string{"path": c.path, "projectId": c.id})
			result, err := door.Invoke(t.Context(), plugin, registry.Request{Operation: "project.read", Input: input, Scopes: c.scopes})
			got := string(result.JSON)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s, with %s:\n got %s\nwant %s", name, uses, got, want)
			}
		}
	}
}

func TestAPolicysPluginReachesNoProjectAroundItsWorkspace(t *testing.T) {
	r := newRig(t, nil, nil)
	r.sh(`mkdir -p plain/unpacked; printf outer >plain/notes; printf inner >plain/unpacked/notes`)
	door := registry.New(r.registry.Catalogue, r.registry.Clock, r.registry.Log)
	Provide(door, Config{Folders: []Folder{{"plain", filepath.Join(r.dir, "plain")}}})
	workspace := filepath.Join(r.dir, "plain/unpacked")
	for _, c := range []struct{ uses, id, want string }{
		{"project.read", "", "no configured project"},
		{"project.read project.session", "plain", "is not this session's"},
		{"project.read project.session", "", "inner"},
	} {
		m := &manifests.Manifest{Uses: strings.Fields(c.uses), Files: []string{"**"}}
		plugin := registry.NewPlugin("p", "", door.Catalogue.Capabilities(m), nil)
		plugin.Confined = true
		result, err := door.Invoke(t.Context(), plugin, registry.Request{
			Operation: "project.read", Input: registry.MustEncode(map[string]string{"path": "notes", "projectId": c.id}),
			Scopes: registry.Scopes{{InSession: true, Root: workspace, Workspace: workspace}},
		})
		if got := fmt.Sprint(string(result.JSON), err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
