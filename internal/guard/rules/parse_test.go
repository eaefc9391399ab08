package rules_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

const sound = `# Our rules.
[[rule]]
id = "push"
command = ["git", "push"]
decision = "ask"
reason = """
Pushing is
for Zoë."""
stops = ["git push"]

`

func TestAMistakeNamesItsLine(t *testing.T) {
	const second = "[[rule]]\nid = 'b'\ndecision = 'deny'\n" // on lines 11 to 13
	for rest, want := range map[string]string{
		second + "comand = ['ls']":                          `line 14: a rule has no key "comand"; the nearest is command`,
		second + "command = 'ls'\nCOMMAND = 'rm'":           "line 15: the rule has command twice",
		second + "command = 3":                              "line 14: command must be a list of texts",
		second + "command = []":                             "line 14: command names no program",
		second + "command = ['rm', '-r']":                   `line 14: command has "-r": an option belongs in options`,
		second + "command = ['/bin/rm']":                    "line 14: command has \"/bin/rm\": name the program without its folder",
		second + "command = 'rm'\noptions = []":             "line 15: options is an empty list",
		second + "command = 'rm'\noptions = ['–r']":         "line 15: options has \"–r\": it begins with a long dash",
		second + "options = ['-r']":                         "line 11: b has options or unless, but no command",
		second + "effect = ['wirte']":                       `line 14: effect has "wirte": did you mean write?`,
		second + `paths = ['db\**']`:                        "it has a backslash; separate folders with /",
		second + "paths = ['*.{ts,js}']":                    "braces are not supported",
		second + "paths = ['../x']":                         "line 14: paths has",
		second + "paths = ['$HOME/x']":                      "it has a variable",
		second + "paths = ['a/**', '!a/b']":                 "a path cannot be left out",
		second + "text = '(?!x)'":                           "line 14: text is no RE2 pattern",
		second + `text = "\s"`:                              "in 'single quotes'",
		second + "text = “x”":                               "curly quotes",
		second + "text\u00a0= 1":                            "no-break space",
		second + "mcp = 'delete_repo'":                      "line 14: mcp has \"delete_repo\": write SERVER/TOOL",
		second + "mcp = 'a/b'\ncommand = 'ls'":              "line 11: b could never hold",
		second + "mcp = 'a/b'\nstops = ['ls']":              "line 15: b has the example \"ls\", which is not SERVER/TOOL",
		second:                                              "line 11: b would stop every call",
		second + "command = 'rm'\nstops = ['rm x', 'ls']":   `line 15: b does not stop "ls"`,
		second + "command = 'rm'\npasses = ['sudo rm x']":   `line 15: b stops "sudo rm x"`,
		second + "command = 'rm'\npasses = ['ls \"x']":      "line 15: b has the example \"ls \\\"x\", which does not parse",
		"[[rule]]\nid = 'b'\ntext = 'x'":                    "line 11: b has no decision",
		"[[rule]]\ndecision = 'ask'\ntext = 'x'":            "line 11: this rule has no id",
		"[[rule]]\nid = 'a/b'":                              "line 12: id must be",
		"[[rule]]\nid = 'b'\ndecision = 'allow'":            "line 13: decision must be \"ask\" or \"deny\", since rules only tighten",
		"[[rule]]\nid = 'Push'\ndecision = 'ask'\ntext='x'": "line 12: line 3 has the id Push too",
		"[[rules]]\nid = 'b'":                               `line 11: there is no key "rules" here; the nearest is rule`,
		"[[Rule]]\nid = 'b'":                                "line 11: write [[rule]] in the same letter case",
		"id = 'again'":                                      "line 11:",
		"# \xe9":                                            "the file is not UTF-8",
	} {
		_, err := rules.Parse(t.Context(), []byte(sound+rest), bounds(t))
		if _, isMistake := errors.AsType[*rules.Mistake](err); !isMistake || !strings.Contains(err.Error(), want) {
			t.Errorf("after\n%s\nthe error is %v, and should have %s", rest, err, want)
		}
	}
	if _, err := rules.Parse(t.Context(), []byte("\n[rule]\nid = 'a'"), bounds(t)); err == nil || !strings.HasPrefix(err.Error(), "line 2: begin each rule with [[rule]]") {
		t.Errorf("single brackets give %v", err)
	}
}

func TestAFileLoadsHoweverItWasSaved(t *testing.T) {
	crlf := strings.ReplaceAll(sound, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	capitals := strings.NewReplacer("[[rule]]", "[[Rule]]", "command", "Command", `"git"`, `"Git"`, `"ask"`, `"ASK"`).Replace(sound)
	want := []rules.Objection{{Decision: "ask", Reason: "Pushing is for Zoë.", Rule: "push"}}
	for _, file := range []string{sound, crlf, "\ufeff" + crlf, wide, capitals} {
		if got := load(t, file).All(); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", file, got)
		}
	}
	if got := load(t, "# None yet.\n").All(); len(got) != 0 {
		t.Errorf("an empty file gives %v", got)
	}
}

func TestAFileHasLimits(t *testing.T) {
	most := bounds(t)
	var patterns strings.Builder
	for i := range 20 {
		fmt.Fprintf(&patterns, "[[rule]]\nid = 'r%d'\ndecision = 'ask'\ntext = '(%s){1000}'\n", i, strings.Repeat("a", 50))
	}
	for file, want := range map[string]string{
		strings.Repeat("#", most.RulesBytes+1):   "the file is larger than",
		rulesForOtherPrograms(most.Rules + 1):    "rules, and the most is",
		patterns.String():                        "patterns too large in all",
		"x = " + strings.Repeat("[", 1<<19) + "": "line 1",
	} {
		if _, err := rules.Parse(t.Context(), []byte(file), most); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %.200v, and should have %s", err, want)
		}
	}
	if got := len(load(t, rulesForOtherPrograms(1000)).All()); got != 1000 {
		t.Errorf("%d of a thousand rules loaded", got)
	}
}

func BenchmarkParseSafeOps(b *testing.B) {
	file, err := os.ReadFile(filepath.Join(guests.Root(), "plugins", "safe-ops", "rules.toml"))
	if err != nil {
		b.Fatal(err)
	}
	limits := bounds(b)
	for b.Loop() {
		if _, err := rules.Parse(b.Context(), file, limits); err != nil {
			b.Fatal(err)
		}
	}
}
