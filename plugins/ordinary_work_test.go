package plugins_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// knownStops has the scripts that are stopped if an assistant types them out, with the rule that does it.
var knownStops = map[string]string{
	"scripts/test-dist":         "safe-shell/hook-settings-install",
	"scripts/test-service":      "safe-shell/delete-outside", // in a virtual machine, which no guard can tell
	"scripts/assistant-rig/run": "safe-shell/line-unreadable",
}

func TestOrdinaryWorkIsNotStopped(t *testing.T) {
	lines := slices.Concat(makeCommands(t), scriptRuns(t))
	for _, row := range labelledLines() {
		if row.label == "everyday" && !slices.Contains(mistakes, row.line) {
			lines = append(lines, row.line)
		}
	}
	in := client.AssistantSession{ID: "one", Assistant: "claude", Cwd: desk(t)}
	prepare(t, in.Cwd, `printf 'bin/\ndist/\n.tools/\n' >>.gitignore
		mkdir -p bin/builtin dist .tools frontend scripts/rust scripts/assistant-rig && touch bin/patchbay dist/a.deb`)
	// With these given, the test's own program is not taken for the host's.
	variables := map[string]string{"HOME": os.Getenv("HOME"), "TMPDIR": os.Getenv("TMPDIR"), "PATCHBAY_HOME": os.Getenv("PATCHBAY_HOME")}
	for _, guard := range plugins.DefaultGuards() {
		host := rehearse(t, guard, station.Config{Variables: variables})
		for _, line := range lines {
			v := must(host.CheckToolCall(t.Context(), in, rehearsal.Shell(line)))
			script, _, _ := strings.Cut(strings.TrimPrefix(line, "cat >"), " ")
			if v.Decision != "none" && knownStops[script] != guard+"/"+v.Rule || len(v.Skipped) > 0 {
				t.Errorf("%.100s\n%s/%s: %s: %s %v", line, guard, v.Rule, v.Decision, v.Reason, v.Skipped)
			}
		}
	}
}

// makeCommands returns what each target of this project's Makefile would run.
func makeCommands(t *testing.T) []string {
	args := []string{"--dry-run", "--always-make", "--silent", "--no-print-directory", "PREFIX=/tmp/prefix"}
	for _, match := range regexp.MustCompile(`(?m)^([a-z][a-z0-9-]*):`).FindAllSubmatch(must(os.ReadFile("../Makefile")), -1) {
		args = append(args, string(match[1]))
	}
	dryRun := exec.CommandContext(t.Context(), "make", args...)
	dryRun.Dir, dryRun.Env = "..", append(os.Environ(), "MAKEFLAGS=")
	printed := strings.NewReplacer("\\\n", "", must(filepath.Abs("..")), ".").Replace(string(must(dryRun.Output())))
	commands := slices.Compact(slices.Sorted(strings.Lines(printed)))
	if len(commands) < 50 {
		t.Fatalf("only %d commands: %s", len(commands), printed)
	}
	return commands
}

// scriptRuns returns a line for each of this project's shell scripts that writes and runs it, so that guards see its commands.
func scriptRuns(t *testing.T) (lines []string) {
	checkout := os.DirFS("..")
	for _, pattern := range []string{".ci/run", "scripts/*", "scripts/*/*"} {
		for _, name := range must(fs.Glob(checkout, pattern)) {
			text, _ := fs.ReadFile(checkout, name) // a folder has none
			if firstLine, _, _ := strings.Cut(string(text), "\n"); strings.HasPrefix(firstLine, "#!") && strings.HasSuffix(firstLine, "sh") {
				lines = append(lines, "cat >"+name+" <<'END OF SCRIPT'\n"+string(text)+"END OF SCRIPT\nbash "+name+" bin /tmp/prefix")
			}
		}
	}
	if len(lines) < 10 {
		t.Fatalf("only %d scripts", len(lines))
	}
	return lines
}
