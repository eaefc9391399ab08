package policy_test

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/registry"
)

// stops denies the line "try WORD", and says how often it has.
func stops(word string) string {
	return `export default { onToolCall({ tool, bridge }) {
		if (tool.command !== "try ` + word + `") return;
		const count = Number(bridge.call("storage.get", { key: "n" }).value ?? 0) + 1;
		bridge.call("storage.set", { key: "n", value: String(count) });
		return { decision: "deny", rule: "word", reason: bridge.call("settings.get", {}).settings.level + " " + count };
	} };`
}

const stopsAsks = `, "hooks": ["onToolCall"], "uses": ["storage.get", "storage.set"], "settings": [{"key": "level", "label": "Level", "type": "text", "default": "low"}]`

func TestRepositoriesPinTheirOwnVersions(t *testing.T) {
	r := newRig(t, nil)
	r.plugin("installed", stopsAsks, stops("all"))
	must(r.Load(t.Context(), os.DirFS(r.path("installed")), host.Options{}))
	for repo, word := range map[string]string{"a/shop": "one", "b/shop": "two"} {
		r.plugin(repo+"/guard", stopsAsks, stops(word))
		r.repository(repo, "[[plugin]]\nsource = './guard'\nsettings = { level = '"+word+"' }\n")
		r.pin(repo, "./guard")
	}
	r.expect("a/shop", "try one", "none")
	r.sh(`cd a/shop/guard; for f in *; do awk '{ printf "%s\r\n", $0 }' $f >x; mv x $f; done`) // as a checkout on Windows has it
	must(r.trust("a/shop"))
	must(r.trust("b/shop"))
	r.expect("a/shop", "try all", "deny guard low 1")
	r.expect("a/shop", "try one", "deny guard@shop one 1")
	r.expect("a/shop", "try two", "none")
	r.expect("b/shop", "try two", "deny guard@shop-2 two 1")
	r.expect("installed", "try two", "none")

	r.ask("exceptions.pause", map[string]any{"plugins": []string{"guard@shop-2"}, "forMs": 60000})
	r.expect("b/shop", "try two", "none")
	r.expect("a/shop", "try one", "deny guard@shop one 2")

	r.plugin("a/shop/guard", stopsAsks, stops("new"))
	_, err := r.trust("a/shop")
	r.expectError(err, "policy.toml:2: ./guard: its files do not match")
	r.pin("a/shop", "./guard")
	r.restart()
	r.expect("a/shop", "try one", "deny guard@shop one 3")
	must(r.trust("a/shop"))
	r.expect("a/shop", "try one", "none")
	r.expect("a/shop", "try new", "deny guard@shop one 4")
	r.ask("exceptions.add", map[string]string{"plugin": "guard@shop", "rule": "word", "workspaceOf": r.path("a/shop")})
	r.expect("a/shop", "try new", "none")

	r.ask("policy.distrust", map[string]string{"folder": r.path("a/shop")})
	must(r.trust("a/shop"))
	r.expect("a/shop", "try new", "deny guard@shop one 1")
}

func TestAPluginSeesOnlyItsRepositoryAndStopsWhenThatIsIdle(t *testing.T) {
	r := newRig(t, nil)
	r.plugin("shop/guard", `, "hooks": ["onStart", "onSession", "onJob", "onTurnInput"], "uses": ["sessions.list", "project.git", "project.session"],
		"operations": [{"id": "peek", "kind": "once"}]`, `export default {
		onStart({ bridge }) {
			for (const name of ["sessions.list", "project.git"]) try { bridge.call(name, {}); } catch (e) { console.log(name + " " + e.code); }
		},
		onSession({ session, type }) { console.log(session.id + " " + type); },
		onJob() { console.log("job"); },
		onTurnInput() { console.log("turn"); },
		operations: { peek() { return {}; } },
	};`)
	r.repository("shop", "")
	r.repository("blog", "")
	r.pin("shop", "./guard")
	if shown := must(r.trust("shop")); !strings.Contains(shown, `"  Does not get","value":"hook:onTurnInput`) {
		t.Errorf("the owner saw %s", shown)
	}
	refusals := []string{"guard@shop sessions.list PERMISSION_DENIED", "guard@shop project.git PERMISSION_DENIED"}
	r.expectNoted(&r.lines, refusals...)
	r.check(r.ReportSession(t.Context(), r.session("blog"), "started"))
	r.ask("jobs.create", map[string]string{"instruction": "hello"})
	r.Host.TurnInput(t.Context(), registry.Turn{Text: "hello"})
	r.expectNoted(&r.lines)
	if running := r.Host.Plugins(); len(running) > 0 {
		t.Errorf("%s can be found by its id", running[0].ID)
	}

	stateAfter := func(d time.Duration, want string) {
		t.Helper()
		r.clock.Advance(d)
		if r.settle(); r.Policies.PluginStatuses()[0].State != want {
			t.Errorf("got %v, want %s", r.Policies.PluginStatuses(), want)
		}
	}
	idle := r.Registry.Limits.PolicyIdle
	stateAfter(idle-time.Second, "active")
	r.expect("shop", "ls", "none")
	stateAfter(idle-time.Second, "active")
	r.expect("blog", "ls", "none")
	stateAfter(time.Second, "idle")
	r.lines = nil
	r.check(r.ReportSession(t.Context(), r.session("shop"), "idle"))
	r.expectNoted(&r.lines, append(refusals, "guard@shop shop idle")...)
}

func TestARequiredPluginThatCannotStartDenies(t *testing.T) {
	r := newRig(t, nil)
	r.plugin("shop/guard", `, "required": true`+stopsAsks, stops("one"))
	r.repository("shop", "")
	r.pin("shop", "./guard")
	must(r.trust("shop"))
	r.check(r.Store.Do(t.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE policy_files SET content = x'00'`) }))
	r.restart()
	r.expect("shop", "ls", "deny guard@shop the required plugin guard@shop could not check this")
	r.expect(".", "ls", "none")
	must(r.trust("shop", "storage.set"))
	r.expect("shop", "ls", "none")
	r.expect("shop", "try one", "deny guard@shop the required plugin")
}

func TestAPluginThatLacksARequiredSettingIsNotTrusted(t *testing.T) {
	r := newRig(t, nil)
	r.repository("shop", "")
	for kind, want := range map[string]string{`"text"`: "it needs the setting level", `"secret", "reveal": true`: "it needs the secret level"} {
		r.plugin("shop/guard", `, "settings": [{"key": "level", "label": "Level", "required": true, "type": `+kind+`}]`, "export default { onToolCall() {} };")
		r.pin("shop", "./guard")
		_, err := r.trust("shop")
		r.expectError(err, want)
	}
}

func TestAReleaseIsFetchedOnceAndOnlyForTheOwner(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	key := must(ssh.NewSignerFromKey(private))
	files := map[string][]byte{"plugin.json": []byte(`{"apiVersion": 1, "id": "guard", "version": "2.0.0", "entry": "rules.toml"}`), "rules.toml": []byte(noDeploy)}
	maps.Copy(files, must(signing.Sign(files, key)))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range files {
		must(must(archive.Create(name)).Write(content))
	}
	r := newRig(t, nil)
	r.check(archive.Close())
	var downloads atomic.Int64
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		if strings.Contains(q.URL.Path, "/assets/") {
			downloads.Add(1)
			_, _ = w.Write(packed.Bytes())
			return
		}
		fmt.Fprintf(w, `{"tag_name": "v2", "assets": [{"id": 1, "name": "guard.zip", "size": %d}]}`, packed.Len())
	}))
	defer hub.Close()
	r.config.Service.GitHubAPI = hub.URL
	r.restart()
	r.repository("shop", "")
	r.pin("shop", "https://github.com/acme/guard")
	pinned := string(must(os.ReadFile(policyfile.Path(r.path("shop")))))
	r.repository("blog", pinned)
	r.expect("shop", "make deploy", "none")
	if downloads.Swap(0) != 1 || !strings.Contains(pinned, "acme/guard/releases/tag/v2") {
		t.Errorf("it was fetched before any trust, or is not pinned: %s", pinned)
	}

	if shown := must(r.trust("shop")); !strings.Contains(shown, ssh.FingerprintSHA256(key.PublicKey())) {
		t.Errorf("the owner saw %s", shown)
	}
	r.restart()
	must(r.trust("blog"))
	r.expect("shop", "make deploy", "deny guard@shop")
	r.expect("blog", "make deploy", "deny guard@blog")
	if downloads.Load() != 1 {
		t.Errorf("it was fetched %d times", downloads.Load())
	}
	r.repository("wiki", pinned[:strings.Index(pinned, "sha256:")]+"sha256:"+strings.Repeat("0", 64)+`"`)
	_, err := r.trust("wiki")
	r.expectError(err, "do not match the policy's digest")
}
