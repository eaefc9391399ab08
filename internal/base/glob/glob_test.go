package glob

import (
	"slices"
	"strings"
	"testing"
)

func TestMatching(t *testing.T) {
	files := strings.Fields("a.md b.go .env docs docs/a.md docs/x/y.md docs/.hid/a.md .github/ci.yml")
	folders := strings.Fields("docs docs/x docs/.hid .github")
	for pattern, want := range map[string][2]string{
		"a.md":       {"a.md", ""},
		"*":          {"a.md b.go docs", ""},
		".*":         {".env", ""},
		"**":         {"a.md b.go docs docs/a.md docs/x/y.md", "docs docs/x"},
		"docs/**":    {"docs/a.md docs/x/y.md", "docs docs/x"},
		"docs/*.md":  {"docs/a.md", "docs"},
		"**/*.md":    {"a.md docs/a.md docs/x/y.md", "docs docs/x"},
		"**/.hid/**": {"docs/.hid/a.md", "docs docs/x docs/.hid"},
		".github/**": {".github/ci.yml", ".github"},
		"[.]env":     {"", ""},
	} {
		if err := Check(pattern); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
		keep := func(names []string, fits func(string, string) bool) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(pattern, name) }), " ")
		}
		if got := [2]string{keep(files, Match), keep(folders, Enters)}; got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"", ".", "/etc/*", "../a", "a/../b", "docs/", `docs\a`, "*.{md,go}", "**.md", "[a", "**/a/**/b/**"} {
		if Check(pattern) == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
