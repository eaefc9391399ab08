package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	mcp "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/internal/catalogue/bindings"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	must(0, err)(t)
}

func contains(t *testing.T, where, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%.2000s", where, want, got)
		}
	}
}

// checkout holds the files that differ from the repository's, with a home for the
// program built from them.
type checkout struct {
	t         *testing.T
	dir, home string
}

const wiring = "internal/wiring/station/station.go"

func newCheckout(t *testing.T) checkout {
	home := must(os.MkdirTemp("", "pb"))(t) // short, for the sockets' sake
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	c, paths := checkout{t, t.TempDir(), home}, []string{"capabilities.json", wiring}
	for _, output := range outputs {
		paths = append(paths, output.path)
	}
	for _, path := range paths {
		c.write(path, string(must(os.ReadFile(filepath.Join(guests.Root(), path)))(t)))
	}
	return c
}

// build lays the checkout over the repository, whose other packages then come from the build cache.
func (c checkout) build() {
	replaced := map[string]string{}
	check(c.t, fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			replaced[filepath.Join(guests.Root(), path)] = filepath.Join(c.dir, path)
		}
		return err
	}))
	c.write("overlay.json", string(must(json.Marshal(map[string]any{"Replace": replaced}))(c.t)))
	overlay, program := filepath.Join(c.dir, "overlay.json"), filepath.Join(c.dir, "patchbay")
	check(c.t, guests.BuildProgram(program, "./cmd/patchbay", "-overlay", overlay))
}

func (c checkout) read(path string) string {
	return string(must(os.ReadFile(filepath.Join(c.dir, path)))(c.t))
}

func (c checkout) write(path, content string) {
	path = filepath.Join(c.dir, path)
	check(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(c.t, os.WriteFile(path, []byte(content), 0o600))
}

func (c checkout) command(program string, args ...string) *exec.Cmd {
	if program == "patchbay" {
		program = filepath.Join(c.dir, program)
	}
	cmd := exec.CommandContext(c.t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = c.dir, c.t.Output()
	cmd.Env = append(os.Environ(), "PATCHBAY_HOME="+c.home, "PATCHBAY_CACHE="+guests.CacheDir())
	return cmd
}

func (c checkout) run(program string, args ...string) string {
	c.t.Helper()
	return string(must(c.command(program, args...).Output())(c.t))
}

func fixture(t *testing.T, name string) string {
	return string(must(os.ReadFile(filepath.Join(guests.Root(), "internal/dev/gen/testdata/extension", name)))(t))
}

// extend makes the only edits that new entries need: theirs, and their provider's.
func (c checkout) extend() {
	var entries map[string][]json.RawMessage
	check(c.t, json.Unmarshal([]byte(fixture(c.t, "entries.json")), &entries))
	catalogue := c.read("capabilities.json")
	for list, added := range entries {
		opening := fmt.Sprintf("\n  %q: [", list)
		for _, entry := range added {
			catalogue = strings.Replace(catalogue, opening, opening+string(entry)+",", 1)
		}
	}
	c.write("capabilities.json", catalogue)

	c.write("internal/wiring/station/news.go", fixture(c.t, "provider.go"))
	c.write(wiring, strings.Replace(c.read(wiring), "s.provideConsole,", "s.provideConsole, s.provideNews,", 1))
}

func (c checkout) addPlugin(id, lang, source, entry string) {
	c.run("patchbay", "init", id, "--lang", lang)
	c.write(filepath.Join(id, source), fixture(c.t, map[string]string{"go": "guest.go", "ts": "guest.ts.txt"}[lang]))
	c.write(filepath.Join(id, manifests.FileName),
		fmt.Sprintf(`{"apiVersion": 1, "id": %q, "version": "1.0.0", "entry": %q, "hooks": ["onHeadline"], "uses": ["weather.get"]}`, id, entry))
	c.run("patchbay", "build", id)
}

// serve returns the owner's connection, once the plugins in dirs run.
func (c checkout) serve(dirs ...string) *client.Client {
	args := []string{"serve", "--board-listen=127.0.0.1:0", "--discovery-listen=127.0.0.1:0", "--console-listen=127.0.0.1:0"}
	for _, dir := range dirs {
		args = append(args, "--dev", dir)
	}
	host := c.command("patchbay", args...)
	serving := must(host.StdoutPipe())(c.t)
	check(c.t, host.Start())
	c.t.Cleanup(func() { _ = host.Wait() }) // the test's context has killed it
	must(bufio.NewReader(serving).ReadString('\n'))(c.t)

	owner := must(client.Dial(c.t.Context(), filepath.Join(c.home, "owner.sock")))(c.t)
	c.t.Cleanup(func() { _ = owner.Close() })
	err := owner.TargetsWatch(c.t.Context(), func(struct{}) error {
		plugins := must(owner.PluginsList(c.t.Context()))(c.t).Plugins
		if slices.ContainsFunc(plugins, func(p client.InstalledPlugin) bool { return p.State == "loading" }) {
			return nil
		}
		return io.EOF
	})
	if err != io.EOF { //nolint:errorlint // it comes back as it is
		c.t.Fatal(err)
	}
	return owner
}

func (c checkout) consolePage(owner *client.Client, path string) string {
	browser := &http.Client{Jar: must(cookiejar.New(nil))(c.t)}
	get := func(address string) string {
		response, err := browser.Get(address)
		check(c.t, err)
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body))(c.t))
	}
	link := must(owner.ConsoleLink(c.t.Context()))(c.t).URL
	get(link)
	origin, _, _ := strings.Cut(link, "/enter")
	return get(origin + path)
}

func (c checkout) mcpTools() string {
	transport := &mcp.CommandTransport{Command: c.command("patchbay", "mcp")}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(c.t.Context(), transport, nil))(c.t)
	defer session.Close()
	return string(must(json.Marshal(must(session.ListTools(c.t.Context(), nil))(c.t)))(c.t))
}

func TestNewEntriesNeedOnlyTheirProvider(t *testing.T) {
	guests.NeedLanguages(t)
	tsc := guests.NeedTypeScript(t)
	c := newCheckout(t)
	c.extend()
	t.Chdir(c.dir)
	check(t, generate(false))
	c.build()
	c.addPlugin("in-go", "go", "main.go", "plugin.wasm")
	c.addPlugin("in-ts", "ts", "plugin.ts", "plugin.ts")
	owner := c.serve("in-go", "in-ts")

	contains(t, "the headline", c.run("patchbay", "plugin", "send", "patchbay", "headlines.print", "--desktop", "--input", `{"text": "News"}`),
		"News | Go: front, rain in Oslo, 7 | script: front, rain in Lima, 7")

	const operation, hook = "Read the sky above a town.", "Rewrite a headline before it is printed."
	c.run(tsc, "-p", "in-ts")
	contains(t, "the script's types", c.read("in-ts/contracts.d.ts"), operation, hook)
	contains(t, "the client's methods", c.read("sdk/client/operations_gen.go"), "func (c *Client) WeatherGet(")
	contains(t, "the Rust bindings", c.read("sdk/rust/src/bindings.rs"), "pub fn weather_get(", "fn on_headline(")
	contains(t, "patchbay capabilities", c.run("patchbay", "capabilities"), operation, hook)
	contains(t, "patchbay plugin help", c.run("patchbay", "plugin", "help", "patchbay", "--desktop"), operation)
	contains(t, "the MCP tools", c.mcpTools(), "patchbay__weather_get", operation)
	contains(t, "the console", c.consolePage(owner, "/plugins/in-go"), operation, hook)
	contains(t, "the reference", c.read("docs/capabilities.md"), operation, hook)
}

func TestAnEntryThatNoBindingCouldServeIsRefused(t *testing.T) {
	document := string(must(os.ReadFile(filepath.Join(guests.Root(), "capabilities.json")))(t))
	for want, edit := range map[string][2]string{
		"would be ignored":  {`"hooks": [`, `{"name": "onX", "input": {}, "reply": {}},`},
		`needs a "body"`:    {`"hooks": [`, `{"name": "onX", "input": {}, "combine": "rewrite"},`},
		"no way to combine": {`"hooks": [`, `{"name": "onX", "input": {}, "combine": "vote"},`},
		"is a stream":       {`"operations": [`, `{"name": "x", "kind": "stream", "callers": ["plugin"], "input": {}, "output": {}},`},
	} {
		opening := "\n  " + edit[0]
		catalogue, err := manifests.ParseCatalogue([]byte(strings.Replace(document, opening, opening+edit[1], 1)))
		if err == nil {
			_, err = forPlugins(bindings.Go)(catalogue)
		}
		contains(t, edit[1], fmt.Sprint(err), want)
	}
}
