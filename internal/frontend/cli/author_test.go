package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/rogpeppe/go-internal/testscript"
)

// authorScripts adds what building Go and checking TypeScript need, offline.
func authorScripts(t *testing.T, dir string) testscript.Params {
	guests.NeedEngine(t)
	params := scripts(t, dir)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		offlineGo(env)
		return setup(env)
	}
	return params
}

func offlineGo(env *testscript.Env) {
	cache, _ := exec.Command("go", "env", "GOCACHE").Output() // without it, building fails
	env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	env.Setenv("GOPROXY", "off")
	env.Setenv("GOFLAGS", "")
}

func TestAuthor(t *testing.T) { testscript.Run(t, authorScripts(t, "author")) }

func TestTypeScript(t *testing.T) {
	guests.NeedTypeScript(t)
	testscript.Run(t, authorScripts(t, "typescript"))
}

// runTranscript runs a transcript that a test has put together.
func runTranscript(t *testing.T, lines []string) {
	params := authorScripts(t, "")
	params.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(params.Dir, "transcript.txtar"), []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

func quoted(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func TestExampleScenarios(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(guests.Root(), "examples", "*", "tests"))
	if len(folders) < 4 {
		t.Fatalf("only %q have tests", folders)
	}
	var lines []string
	for _, folder := range folders {
		lines = append(lines, "exec patchbay test "+quoted(filepath.Dir(folder)), "! stderr .")
	}
	runTranscript(t, lines)
}

// In the tutorial, a block with a file's name is that file. In a console block,
// a line after "$ " is a command, and the others are parts of its output.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(guests.Root(), "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var lines, files []string
	for _, block := range regexp.MustCompile("(?s)```\\w+ ?(\\S*)\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		if name := block[1]; name != "" {
			lines, files = append(lines, "cp $WORK/page/"+name+" "+name), append(files, "-- page/"+name+" --", block[2])
			continue
		}
		for line := range strings.SplitSeq(block[2], "\n") {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				lines = append(lines, strings.Replace(command, "patchbay ", "exec patchbay ", 1))
			} else {
				lines = append(lines, "stdout "+quoted(regexp.QuoteMeta(line)))
			}
		}
	}
	runTranscript(t, append(append(lines, "exists dist/tally-0.1.0.zip"), files...))
}

func TestABuildWithoutTheEngine(t *testing.T) {
	guests.NeedEngine(t)
	dir, engine := t.TempDir(), filepath.Join(guests.Root(), "host", "js", "engine", "quickjs.wasm")
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "patchbay")
	if err := os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: ""}}`, engine), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := guests.BuildProgram(binary, "./cmd/patchbay", "-overlay", overlay); err != nil {
		t.Fatal(err)
	}
	bare := "exec " + quoted(binary)
	runTranscript(t, []string{
		`puppet wasm '{"settings": [{"key": "hour", "default": "9", "pattern": "^\\d+$"}]}'`,
		bare + " check wasm",
		"! " + bare + " check $REPO/examples/redactor",
		"stderr 'no JavaScript engine; build it with make, or .* PATCHBAY_SCRIPT_ENGINE'",
		"env PATCHBAY_SCRIPT_ENGINE=" + quoted(engine),
		bare + " check $REPO/examples/redactor",
	})
}
