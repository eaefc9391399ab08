package plugins_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/author/scenario"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// These folders need not exist: no line is run, and no file is opened.
const (
	userHome = "/home/dev"
	hostHome = userHome + "/.local/state/patchbay"
	project  = userHome + "/work/app"
)

var wireSession = client.AssistantSession{ID: "one", Assistant: "claude", Cwd: project}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func setHomes(t testing.TB) {
	t.Setenv("HOME", userHome)
	t.Setenv("PATCHBAY_HOME", hostHome)
}

// decide returns the plugin's own decision, which a failure of it must not pass for.
func decide(t testing.TB, h *rehearsal.Rehearsal, in client.AssistantSession, call client.ToolRequest) string {
	t.Helper()
	verdict := must(h.CheckToolCall(t.Context(), in, call))
	if len(verdict.Skipped) > 0 {
		t.Fatalf("%.200s: the plugin failed: %+v", call.Input, verdict.Skipped)
	}
	return verdict.Decision
}

// guardOn runs one built-in plugin on a made-up disk, so that this machine's own files do not count.
// It returns what gives a line's decision in a folder.
func guardOn(t *testing.T, name string, disk fstest.MapFS, variables map[string]string) func(folder, line string) string {
	r := rehearse(t, name, station.Config{Machine: &effects.Machine{Files: disk}, Variables: variables})
	return func(folder, line string) string {
		return decide(t, r, client.AssistantSession{ID: folder, Assistant: "claude", Cwd: folder}, rehearsal.Shell(line))
	}
}

// disks are one that has not even the project, and one that has been worked on.
func disks() map[string]fstest.MapFS {
	used := fstest.MapFS{}
	for _, file := range strings.Fields(`.git/HEAD .git/objects/pack/a.pack .env .env.example .env.local a.o x.bak src/main.go src/a.ts build/out
		node_modules/x/index.js frontend/package.json logs/a.log scripts/a.sh ../lib/.git/HEAD ../../Downloads/a ../../Documents/a.log ../../.ssh/work`) {
		used[path.Join(project, file)[1:]] = &fstest.MapFile{}
	}
	return map[string]fstest.MapFS{"empty": {}, "used": used}
}

var homes = map[string]string{"HOME": userHome, "PATCHBAY_HOME": hostHome}

func TestScenariosOfEachPlugin(t *testing.T) {
	guests.NeedEngine(t)
	setHomes(t)
	config := station.Config{Catalogue: guests.Catalogue(t, guests.Unhurried(t, nil)), CacheDir: guests.CacheDir()}
	for _, name := range plugins.Names() {
		folder := os.DirFS(name)
		files := must(fs.Glob(folder, "tests/*"+scenario.Suffix))
		if len(files) == 0 {
			t.Errorf("%s has no scenarios", name)
		}
		for _, file := range files {
			t.Run(name+"/"+file, func(t *testing.T) {
				s := must(scenario.Parse(&extension.Catalogue{Catalogue: config.Catalogue}, file, must(fs.ReadFile(folder, file))))
				if failure := must(s.Run(t.Context(), config, scenario.Plugins{Tested: must(plugins.Open(name))})); failure != nil {
					t.Errorf("%+v", *failure)
				}
			})
		}
	}
}

// rehearse returns a throwaway host, with a virtual board, that runs one built-in plugin.
func rehearse(t testing.TB, name string, config station.Config) *rehearsal.Rehearsal {
	t.Helper()
	return rehearseFolder(t, must(plugins.Open(name)), config)
}

func rehearseFolder(t testing.TB, folder fs.FS, config station.Config) *rehearsal.Rehearsal {
	t.Helper()
	guests.NeedEngine(t)
	config.Catalogue, config.CacheDir = guests.Catalogue(t, guests.Unhurried(t, nil)), guests.CacheDir()
	r := must(rehearsal.Open(t.Context(), config, ""))
	t.Cleanup(func() { r.Close() })
	packages := must(r.Host.Prepare(t.Context(), folder))
	must(r.Start(packages, func(*host.Package) host.Options { return host.Options{} }))
	return r
}
