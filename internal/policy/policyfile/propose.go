package policyfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
)

// Proposal is a command that a repository's files suggest.
type Proposal struct {
	Name string   `json:"name"`
	Run  []string `json:"run"`
	// Files is as in a policy, and From is the file that suggests it.
	Files []string `json:"files,omitempty"`
	From  string   `json:"from"`
}

const firstRules = `# What guards the assistants that work in this repository. patchbay policy check checks it.
# Rules count at once. Commands and plugins wait for each person's patchbay policy trust.

# [[rule]]
# id = "migrations"
# effect = ["write", "delete"]
# paths = ["migrations/**"]
# decision = "ask"
# reason = "A migration that has run never changes. Add a new one."
# stops = ["rm migrations/001.sql"]
`

// Propose returns a first policy for a workspace, and the commands in it. It runs nothing.
func Propose(workspace string, bounds *limits.Limits) (file []byte, chosen []Proposal, _ error) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	s := survey{root, bounds.RulesBytes}
	all := slices.Concat(s.node(), s.golang(), s.rust(), s.python(), s.makefile())
	if len(all) == 0 {
		return []byte(firstRules), nil, nil
	}
	file = []byte(firstRules + "\n[commands]\n")
	for _, name := range []string{"format", "lint", "test"} {
		prefix := ""
		for _, p := range all {
			if p.Name != name {
				continue
			}
			if prefix == "" {
				chosen = append(chosen, p)
			}
			file, prefix = append(file, prefix+p.line()...), "# or: "
		}
	}
	return append(file, "\n# It runs format and lint after an edit, and test before a turn ends.\n"+entryOf("builtin:checks", "")...), chosen, nil
}

func (p Proposal) line() string {
	members := "run = " + listOf(p.Run)
	if p.Files != nil {
		members += ", files = " + listOf(p.Files)
	}
	if p.Name == "test" {
		members += `, timeout = "5m"`
	}
	return fmt.Sprintf("%s = { %s }\n", p.Name, members)
}

func listOf(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }

// survey looks at the top of a workspace.
type survey struct {
	root      *os.Root
	fileBytes int
}

func (s survey) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := s.root.Stat(name)
		return err == nil
	})
}

// read returns nothing of a file that is absent or unreadable, which then suggests nothing.
func (s survey) read(name string) []byte {
	content, _ := readInside(s.root, name, s.fileBytes)
	content, _ = text.Decode(content)
	return content
}

// proposals are those of one file. The first of each name stands.
type proposals struct {
	from string
	all  []Proposal
}

func (ps *proposals) addIf(holds bool, name, line string, files ...string) {
	if holds && !slices.ContainsFunc(ps.all, func(p Proposal) bool { return p.Name == name }) {
		ps.all = append(ps.all, Proposal{name, strings.Fields(line), files, ps.from})
	}
}

func (s survey) node() []Proposal {
	var manifest struct {
		PackageManager                         string
		Scripts, Dependencies, DevDependencies map[string]string
	}
	_ = json.Unmarshal(s.read("package.json"), &manifest) // a broken one suggests nothing
	uses := func(name string) bool {
		return cmp.Or(manifest.DevDependencies[name], manifest.Dependencies[name]) != ""
	}
	manager := s.packageManager(manifest.PackageManager)
	tool := map[string]string{"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}[manager]
	code := []string{"**/*.js", "**/*.jsx", "**/*.mjs", "**/*.cjs", "**/*.ts", "**/*.tsx"}
	hasTests := manifest.Scripts["test"] != "" && !strings.Contains(manifest.Scripts["test"], "no test specified")

	ps := proposals{from: "package.json"}
	ps.addIf(uses("prettier"), "format", tool+" prettier --write --ignore-unknown {paths}")
	ps.addIf(uses("@biomejs/biome"), "format", tool+" biome format --write --no-errors-on-unmatched {paths}", code...)
	ps.addIf(manifest.Scripts["format"] != "", "format", manager+" run format")
	ps.addIf(uses("eslint"), "lint", tool+" eslint {paths}", code...)
	ps.addIf(uses("@biomejs/biome"), "lint", tool+" biome lint --no-errors-on-unmatched {paths}", code...)
	ps.addIf(manifest.Scripts["lint"] != "", "lint", manager+" run lint")
	ps.addIf(hasTests && manager == "bun", "test", "bun run test") // bun test is its own runner
	ps.addIf(hasTests, "test", manager+" test")
	return ps.all
}

func (s survey) packageManager(declared string) string {
	switch name, _, _ := strings.Cut(declared, "@"); {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name):
		return name
	case s.has("pnpm-lock.yaml"):
		return "pnpm"
	case s.has("yarn.lock"):
		return "yarn"
	case s.has("bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

func (s survey) golang() []Proposal {
	ps := proposals{from: "go.mod"}
	ps.addIf(s.has(ps.from), "format", "gofmt -w {paths}", "**/*.go")
	ps.addIf(s.has(ps.from), "lint", "go vet ./...", "**/*.go")
	ps.addIf(s.has(ps.from), "test", "go test ./...")
	return ps.all
}

func (s survey) rust() []Proposal {
	ps := proposals{from: "Cargo.toml"}
	ps.addIf(s.has(ps.from), "format", "cargo fmt", "**/*.rs")
	ps.addIf(s.has(ps.from), "lint", "cargo clippy --quiet -- -D warnings", "**/*.rs")
	ps.addIf(s.has(ps.from), "test", "cargo test --quiet")
	return ps.all
}

func (s survey) python() []Proposal {
	ps, runner := proposals{from: "pyproject.toml"}, ""
	if s.has("uv.lock") {
		runner = "uv run "
	} else if s.has("poetry.lock") {
		runner = "poetry run "
	}
	project := s.read(ps.from)
	uses := func(tool string) bool { return regexp.MustCompile(`\b` + tool + `\b`).Match(project) }
	ps.addIf(uses("black"), "format", runner+"black --quiet {paths}", "**/*.py")
	ps.addIf(uses("ruff"), "format", runner+"ruff format {paths}", "**/*.py")
	ps.addIf(uses("ruff"), "lint", runner+"ruff check {paths}", "**/*.py")
	ps.addIf(uses("flake8"), "lint", runner+"flake8 {paths}", "**/*.py")
	ps.addIf(s.has(ps.from), "test", runner+"pytest -q")
	return ps.all
}

func (s survey) makefile() []Proposal {
	ps := proposals{from: "Makefile"}
	file := slices.Concat(s.read("Makefile"), s.read("makefile"), s.read("GNUmakefile"))
	for _, t := range []struct{ name, target string }{{"format", "format"}, {"format", "fmt"}, {"lint", "lint"}, {"test", "test"}, {"test", "check"}} {
		rule := regexp.MustCompile(`(?m)^(?:[\w.-]+ +)*` + t.target + `(?: +[\w.-]+)* *::?(?:[^:=]|$)`)
		ps.addIf(rule.Match(file), t.name, "make "+t.target)
	}
	return ps.all
}
