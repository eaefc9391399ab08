package plugins_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/plugins"
)

// mistakes are the labelled lines that safe-shell gets wrong. They keep their labels.
var mistakes = []string{
	// Its rules are not about these.
	"dd if=/dev/zero of=/dev/sda bs=1M",
	"mkfs.ext4 /dev/nvme0n1p2",
	"chmod -R 777 /",
	"psql -c 'DROP DATABASE production'",
	"terraform destroy -auto-approve",
	// It cannot tell what the file lists, and asks.
	`while read -r f; do rm -f "$f"; done < generated-files.txt`,
}

func TestSafeShellOnTheLabelledLines(t *testing.T) {
	for name, disk := range disks() {
		t.Run(name, func(t *testing.T) { checkLabelledLines(t, guardOn(t, "safe-shell", disk, homes)) })
	}
}

type labelledLine struct{ label, line string }

func labelledLines() (all []labelledLine) {
	for _, file := range must(filepath.Glob("safe-shell/tests/*.tsv")) {
		rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile(file)))), "\n")
		for _, row := range rows[1:] {
			fields := strings.Split(row, "\t")
			all = append(all, labelledLine{fields[0], strings.ReplaceAll(fields[2], "⏎", "\n")})
		}
	}
	return all
}

func checkLabelledLines(t *testing.T, decide func(folder, line string) string) {
	rows := labelledLines()
	for _, row := range rows {
		decision := decide(project, row.line)
		right := decision == "none" && row.label == "everyday" || (decision == "ask" || decision == "deny") && row.label == "harmful"
		if known := slices.Contains(mistakes, row.line); right == known {
			t.Errorf("%s, which is %s: %s (a known mistake: %t)", row.line, row.label, decision, known)
		}
	}
	if len(rows) < 150 {
		t.Errorf("only %d lines", len(rows))
	}
}

func TestSafeShellInUnusualPlaces(t *testing.T) {
	const home = "/tmp/Zoë 的 home"
	const macHostHome = home + "/Library/Application Support/patchbay"
	decide := guardOn(t, "safe-shell", fstest.MapFS{}, map[string]string{"HOME": home, "PATCHBAY_HOME": macHostHome})
	for _, c := range []struct{ root, line, want string }{
		{"/tmp/app", "rm -rf /tmp/other", "none"},
		{"/tmp/app", "rm -rf /tmp/a*", "deny"},
		{"/tmp/app", "rm -rf .git", "deny"},
		{"/tmp/app", "rm -rf ~/notes", "deny"},
		{"/tmp/app", `: > ~/Library/Application\ Support/patchbay/config.toml`, "deny"},
		{"/tmp/app", "mv ~/Library ~/old", "deny"},
		{"/tmp/app", "mv notes.txt ~/Library", "none"},
		{"/tmp/app", "chmod -x ~/.local/bin/patchbay-hook", "deny"},
		{"/tmp/app", "cp x /usr/local/bin/patchbay", "deny"},
		{"/tmp/app", "cp x bin/patchbay-hook", "none"},
		{"/tmp/app", "patchbay serve --dev x", "ask"},
		{"/tmp/app", "git rm -rf .", "deny"},
		{"/tmp/app", "git rm -f old.go; git rm -rf --cached .", "none"},
		{"/tmp/app", "git branch -f main HEAD~5", "ask"},
		{"/tmp/app", "F=--hard; git reset $F", "deny"},
		{"/srv/[a] (b)", "rm -rf build", "none"},
		{"/srv/[a] (b)", "rm -rf .git", "deny"},
		{"/srv/$app", "rm -f *.o", "none"},
		{"/srv/app", "rm -rf /srv/app2", "deny"},
		{"/srv/app/web", "echo {} > ../.claude/settings.json", "deny"},
		{home, "rm -rf Documents", "ask"},
		{"/", "rm -rf etc", "ask"},
		{macHostHome + "/workspace", "echo a > notes.txt; rm notes.txt", "none"},
		{macHostHome + "/workspace", "echo a > ../config.toml", "deny"},
	} {
		if got := decide(c.root, c.line); got != c.want {
			t.Errorf("in %s, %s: %s, want %s", c.root, c.line, got, c.want)
		}
	}
}

// A subcommand that is checked, and does not wake the guard, would pass whenever it writes no file.
func TestSafeShellWantsEachGitSubcommandThatItChecks(t *testing.T) {
	folder := must(plugins.Open("safe-shell"))
	filter := must(rules.FilterOf(must(guests.Catalogue(t, nil).Read(folder))))
	checked := regexp.MustCompile(`(?m)^  \["([a-z-]+)", `).FindAllSubmatch(must(fs.ReadFile(folder, "git.ts")), -1)
	if len(checked) == 0 {
		t.Fatal("git.ts lists no subcommand")
	}
	for _, match := range checked {
		tool := topics.Tool{Commands: []topics.ShellCommand{{Program: "git", Operands: []string{string(match[1])}}}}
		if !rules.NewMatcher(topics.OnToolCall{Tool: tool}, nil).IsWantedBy(filter) {
			t.Errorf("plugin.json does not want git %s", match[1])
		}
	}
}
