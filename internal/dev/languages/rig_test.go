package languages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// desk is an author's folder, outside the checkout.
type desk struct {
	t   *testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	guests.NeedLanguages(t)
	t.Parallel()
	d := desk{t, filepath.Join(t.TempDir(), "мои plugins")}
	check(t, os.Mkdir(d.dir, 0o700))
	return d
}

// command finds patchbay and the compilers on the PATH that make has set.
func (d desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), program, args...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "PATCHBAY_CACHE="+guests.CacheDir(), "PATCHBAY_HOME="+filepath.Join(d.dir, ".home"), "GOPROXY=off")
	return cmd
}

// run expects a line of plain words to succeed, and to print each of wanted.
func (d desk) run(line string, wanted ...string) string {
	d.t.Helper()
	return d.expect(true, line, wanted)
}

func (d desk) fail(line string, wanted ...string) {
	d.t.Helper()
	d.expect(false, line, wanted)
}

func (d desk) expect(success bool, line string, wanted []string) string {
	d.t.Helper()
	words := strings.Fields(line)
	output, err := d.command(words[0], words[1:]...).CombinedOutput()
	if (err == nil) != success {
		d.t.Fatalf("%s: %v\n%s", line, err, output)
	}
	for _, want := range wanted {
		if !strings.Contains(string(output), want) {
			d.t.Errorf("%s did not print %q:\n%s", line, want, output)
		}
	}
	return string(output)
}

func (d desk) in(folder string) desk { return desk{d.t, filepath.Join(d.dir, folder)} }

func (d desk) read(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	check(d.t, err)
	return string(content)
}

func (d desk) write(name, content string) {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	check(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(d.t, os.WriteFile(path, []byte(content), 0o600))
}

// copy writes a file of testdata as name.
func (d desk) copy(fixture, name string) {
	d.t.Helper()
	d.write(name, desk{d.t, "testdata"}.read(fixture))
}

// sources are where an author's code goes.
var sources = map[string]string{"rust": "src/lib.rs", "c": "plugin.c", "go": "main.go", "ts": "plugin.ts"}

// lint holds a plugin, and the SDK that it carries, to its language's linter.
func (d desk) lint(lang string) {
	d.t.Helper()
	switch lang {
	case "rust":
		d.run("cargo clippy --all-targets -- -D warnings")
	case "c":
		d.write(".clang-tidy", desk{d.t, guests.Root()}.read(".clang-tidy"))
		d.run("clang-tidy --quiet plugin.c")
	case "go":
		d.run("go vet .")
	case "ts":
		d.run("tsc -p .")
	}
}
