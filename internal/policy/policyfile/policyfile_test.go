package policyfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

const (
	rule   = "[[rule]]\nid = \"deploy\"\ncommand = \"make deploy\"\ndecision = \"deny\"\n"
	others = `[commands]
lint = { run = ["eslint", "{paths}"], files = ["**/*.ts"], timeout = "30s" }

[[plugin]]
source = "tools/guard/"
settings = { level = "high", count = 3, loud = true }
`
)

func bounds(t *testing.T) *limits.Limits { return guests.Catalogue(t, nil).Bounds() }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, file string) Policy {
	t.Helper()
	p, err := Parse(t.Context(), []byte(file), bounds(t))
	check(t, err)
	return p
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestOnlyCommandsAndPluginsChangeTheDigest(t *testing.T) {
	p := parse(t, rule+others)
	want := []any{
		map[string]pipeline.Command{"lint": {Run: []string{"eslint", "{paths}"}, Files: []string{"**/*.ts"}, Timeout: 30 * time.Second}},
		[]Plugin{{Source: "./tools/guard", Settings: map[string]string{"level": "high", "count": "3", "loud": "true"}, Line: 9}},
	}
	if diff := cmp.Diff(want, []any{p.Commands, p.Plugins}); diff != "" || p.Rules.Len() != 1 {
		t.Errorf("%d rules; %s", p.Rules.Len(), diff)
	}
	for file, isSame := range map[string]bool{
		"# no rules\n" + others:                                  true,
		"\ufeff" + strings.ReplaceAll(rule+others, "\n", "\r\n"): true,
		strings.NewReplacer("commands", "Commands", "run", "RUN", "tools/guard/", `.\\tools\\guard`).Replace(others): true,
		strings.Replace(others, "eslint", "rm", 1): false,
		strings.Replace(others, "30s", "31s", 1):   false,
		strings.Replace(others, "*.ts", "*", 1):    false,
		strings.Replace(others, "high", "low", 1):  false,
		others + "digest = 'sha256:00'":            false,
	} {
		if (parse(t, file).Digest == p.Digest) != isSame {
			t.Errorf("the same digest should be %v for\n%s", isSame, file)
		}
	}
	if digest := parse(t, rule).Digest; digest != "" {
		t.Errorf("rules alone have the digest %s", digest)
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	var many strings.Builder
	for i := range bounds(t).PolicyRules + 1 {
		many.WriteString(strings.Replace(rule, "deploy", fmt.Sprint("r", i), 1))
	}
	for file, want := range map[string]string{
		"\n[comands]":                     `line 2: a policy has no key "comands"; the nearest is commands`,
		"[[plugins]]":                     "line 1: a policy has no key \"plugins\"; the nearest is plugin",
		"[plugin]":                        "line 1: begin each plugin with [[plugin]]",
		"[commands]\n\ntest = 'npm test'": "line 3: write the command as test = {",
		"[commands]\ntest = { run = 'npm test' }":              "line 2: run must list the program",
		"[commands.test]\nrun = ['a']\ntimout = '1s'":          `line 3: a command has no key "timout"; the nearest is timeout`,
		"[commands.test]\nrun = ['a']\ntimeout = 30":           "line 3: timeout must be a time",
		"[commands]\na = { run = ['a', '--f={paths}'] }":       "line 2: {paths} must be a whole argument",
		"[commands.test]\nrun = ['a']\ntimeout = '1h'":         "line 3: timeout is 1h0m0s, and the most is 10m0s",
		"[commands]\na = { run = ['{paths}'] }":                "line 2: {paths} must be a whole argument",
		"[commands]\na = { run = ['a'], files = ['../*'] }":    "line 2: files has",
		others + "[[plugin]]\nsorce = 'a'":                     `line 8: a plugin has no key "sorce"; the nearest is source`,
		"[[plugin]]\nsource = 'a/../../b'":                     "line 2: the source \"a/../../b\" lies outside",
		"[[plugin]]\nsource = '/opt/b'":                        "lies outside",
		"[[plugin]]\nsource = '~/b'":                           "lies outside",
		"[[plugin]]\nsource = 'http://example.com/a/b'":        "begins with https://",
		"[[plugin]]\nsource = 'builtin:a'\ndigest = 'b'":       "line 3: a built-in plugin has no digest",
		others + strings.Replace(rule, `"deny"`, `"allow"`, 1): "line 10: decision must be",
		others + rule + "stops = ['make']":                     "line 11: deploy does not stop",
		many.String():                                          "and the most is 500",
	} {
		if _, err := Parse(t.Context(), []byte(file), bounds(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n got: %v\nwant: %s", file, err, want)
		}
	}
}

func TestRulesOutlastTheTimeForTheirExamples(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, err := Parse(ctx, []byte(others+rule+"stops = ['make deploy']"), bounds(t))
	if !errors.Is(err, context.Canceled) || p.Rules.Len() != 1 || p.Digest == "" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestNothingOutsideTheWorkspaceIsRead(t *testing.T) {
	outside := folder(t, map[string]string{"policy.toml": "private_word = 1"})
	for want, arrange := range map[string]func(path string) error{
		"stay inside the repository": func(path string) error { return os.Symlink(outside+"/policy.toml", path) },
		"a link must be relative": func(path string) error {
			return errors.Join(os.Remove(filepath.Dir(path)), os.Symlink("../"+filepath.Base(outside), filepath.Dir(path)))
		},
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"larger than 128":    func(path string) error { return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 1<<32)) },
	} {
		dir := folder(t, nil)
		check(t, os.Mkdir(filepath.Dir(Path(dir)), 0o700))
		check(t, arrange(Path(dir)))
		if _, err := Load(t.Context(), dir, bounds(t)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private_word") {
			t.Errorf("got %v, want %s", err, want)
		}
		if Create(dir, nil) == nil || Pin(t.Context(), dir, "builtin:a", "", bounds(t)) == nil {
			t.Errorf("it was written, though %s", want)
		}
	}
	dir := folder(t, nil)
	check(t, os.Symlink(outside, dir+"/guard"))
	if path, err := Source("./guard").Locate(dir); err == nil {
		t.Errorf("a source leads to %s", path)
	}
}

func TestPinningKeepsTheRestOfTheFile(t *testing.T) {
	const release = "https://example.com/a/b/releases/tag/"
	for _, c := range []struct{ before, source, after string }{
		{"# ours\r\n", "./g", "# ours\r\n\r\n[[plugin]]\r\nsource = \"./g\"\r\ndigest = \"new\"\r\n"},
		{"[[plugin]]\nsource = 'g' # why\n# more\n", "./g", "[[plugin]]\nsource = \"./g\" # why\ndigest = \"new\"\n# more\n"},
		{"[[plugin]]\ndigest = 'old' # pinned\nsource = '" + release + "v1'", release + "v2", "[[plugin]]\ndigest = \"new\" # pinned\nsource = \"" + release + "v2\""},
		{"plugin = [{ source = './h' }]", "./g", "plugin = [{ source = './h' }]"},
	} {
		dir := folder(t, map[string]string{pipeline.PolicyFile: c.before})
		err := Pin(t.Context(), dir, Source(c.source), "new", bounds(t))
		if got, _ := os.ReadFile(Path(dir)); string(got) != c.after || (err != nil) != (c.before == c.after) {
			t.Errorf("got %q, %v; want %q", got, err, c.after)
		}
	}
}

func TestProposals(t *testing.T) {
	const node = "\ufeff" + `{"scripts": {"test": "vitest", "lint": "x"}, "devDependencies": {"prettier": "3"}}`
	for want, files := range map[string]map[string]string{
		"": {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`},
		"npx --no-install prettier --write --ignore-unknown {paths}; npm run lint; npm test": {"package.json": node},
		"pnpm exec prettier --write --ignore-unknown {paths}; pnpm run lint; pnpm test":      {"package.json": node, "pnpm-lock.yaml": ""},
		"yarn run eslint {paths}": {"package.json": `{"devDependencies": {"eslint": "9"}}`, "yarn.lock": ""},
		"bun run test":            {"package.json": `{"scripts": {"test": "x"}}`, "bun.lock": ""},
		"gofmt -w {paths}; go vet ./...; go test ./...":                           {"go.mod": "", "Makefile": "test:\n"},
		"cargo fmt; cargo clippy --quiet -- -D warnings; cargo test --quiet":      {"Cargo.toml": ""},
		"uv run ruff format {paths}; uv run ruff check {paths}; uv run pytest -q": {"pyproject.toml": "[tool.ruff]", "uv.lock": ""},
		"make fmt; make check": {"Makefile": ".PHONY: lint\r\nlint := 1\r\nfmt:\r\n\tx\r\nall check: fmt\r\ntest-all:\r\n"},
	} {
		file, chosen, err := Propose(folder(t, files), bounds(t))
		check(t, err)
		var lines []string
		for _, p := range chosen {
			lines = append(lines, strings.Join(parse(t, string(file)).Commands[p.Name].Run, " "))
		}
		if got := strings.Join(lines, "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
