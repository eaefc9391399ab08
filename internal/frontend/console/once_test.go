package console

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// countPosts has the page note, across pages, each form that it sends.
const countPosts = `(window.confirm = () => true, window.realFetch ??= fetch, window.fetch = (path, options) => {
	if (options?.method === "POST" && path !== "/board/connect") sessionStorage.posts = (sessionStorage.posts ?? "") + path + " ";
	return realFetch(path, options);
}, 0)`

// doubleClick clicks a button, and again in the same place both at once and when the page has had its answer.
// It returns the paths of what was posted.
func (b *tab) doubleClick(selector string) string {
	b.t.Helper()
	at := b.aim(selector)
	b.evaluate(`sessionStorage.posts = ""`)
	b.evaluate(countPosts)
	b.clickAt(at, 1)
	b.clickAt(at, 2)
	b.until(`sessionStorage.posts && !document.querySelector("[aria-busy]")`)
	b.evaluate(countPosts)
	b.clickAt(at, 2)
	b.until(`!document.querySelector("[aria-busy]")`)
	return strings.TrimSpace(b.evaluate("sessionStorage.posts"))
}

// actsOnce double-clicks a button that needs more set up than the test of all the others has.
func (b *tab) actsOnce(selector, action string) {
	b.t.Helper()
	if posted := b.doubleClick(selector); posted != action {
		b.t.Errorf("%s posted %q", selector, posted)
	}
}

// postingForms returns the action of each form in the templates, up to any part that varies.
func postingForms(t *testing.T) map[string]bool {
	actions := map[string]bool{}
	pages, err := fs.Glob(files, "pages/*.html")
	check(t, err)
	for _, page := range pages {
		content, err := files.ReadFile(page)
		check(t, err)
		for _, match := range regexp.MustCompile(`method="post" action="([^"{]*)`).FindAllSubmatch(content, -1) {
			actions[string(match[1])] = true
		}
	}
	return actions
}

func TestADoubleClickOnAnyButtonActsOnce(t *testing.T) {
	sd, device := withDevice(t)
	w := newWorker()
	h := newHost(t, device, w.join)
	check(t, os.WriteFile(filepath.Join(sd, "old.txt"), nil, 0o600))
	source := filepath.Join(t.TempDir(), "p")
	for version, withheld := range [][]string{{"jobs.list"}, nil} { // an update keeps what was withheld
		check(t, os.RemoveAll(source))
		check(t, os.CopyFS(source, guests.Puppet(t, "p", script{"onTurnInput": ""}, keys{"version": fmt.Sprint(version + 1), "uses": []string{"jobs.list"}})))
		h.install(source, withheld...)
	}
	h.install(writePlugin(t, guests.Folder("q", guests.Inert(false), nil)))
	for _, folder := range []string{"/a", "/b", "/c"} {
		h.ask("favorites.add", keys{"path": folder})
		h.ask("access.change", keys{"allow": keys{"destinationRoots": []keys{{"storage": "sdCard", "path": folder}}}})
		h.ask("boards.add", keys{"name": folder[1:], "events": []string{"boot.double"}})
		h.Approvals.Post(approval.Request{Kind: approval.Shell, Summary: folder}, func(approval.Decision) error { return nil })
	}
	guests.NeedEngine(t)
	h.install(writePlugin(t, guests.Script("ruled", ruledGuard, nil)))
	signed, _ := signedNotes(t)
	h.install(writePlugin(t, signed))
	h.callTools(claudeSession, "drop users")
	h.console.notify("A notice.", "")
	waiting := h.ask("jobs.create", keys{"instruction": "wait for me"})["job"].(object)
	b := h.browse("/devices")
	b.see("#devices", "SD Card")
	plan := h.planReplacing("old.txt")
	h.commit("waiting.txt")
	local := filepath.Join(t.TempDir(), "new.txt")
	check(t, os.WriteFile(local, nil, 0o600))

	untried := postingForms(t)
	delete(untried, "/board/raise") // where each press is meant
	// The tests of undo and of policies double-click these.
	for _, action := range []string{"/undo", "/policies/trust", "/do/policy.distrust"} {
		delete(untried, action)
	}
	for _, c := range []struct{ page, field, typed, button string }{
		{"/", "", "", "#notices button"},
		{"/", "", "", ".approval .primary"},
		{"/", "", "", ".approval [value=false]"},
		{"/devices", "", "", "#moving button"},
		{"/jobs/" + waiting["id"].(string), "", "", "#confirm"},
		{"/jobs/" + waiting["id"].(string), "", "", "#cancel"},
		{"/sessions/" + waiting["vibeSessionId"].(string), "textarea", "and then", "#follow-up button"},
		{"/jobs", "textarea", "run this", "#run .primary"},
		{"/boards", "", "", "#trust-a"},
		{"/boards", "", "", "#forget-a"},
		{"/boards", "", "", "#pairing-button"},
		{"/plugins/p/do", "textarea", "", "form .primary"},
		{"/plugins/p", "[name='settings.onTurnInput']", "log", "#settings .primary"},
		{"/plugins/p", "", "", "#require"},
		{"/plugins/p", "", "", "#grants button"},
		{"/plugins/p", "", "", "#rollback"},
		{"/plugins/p", "", "", "#toggle"},
		{"/plugins/p", "", "", "#toggle"},
		{"/plugins/notes", "#accept [name=signer]", "unsigned", "#accept button"},
		{"/plugins", "", "", "#up-q"},
		{"/plugins", "", "", "#look"},
		{"/plugins/q", "", "", "#delete"},
		{"/plugins", "", "", "#trash button"},
		{"/plugins", "", "", "#installs button"},
		{"/devices", "", "", "#favourites button"},
		{"/devices/files?storage=sdCard", "", "", "[action='/do/favorites.add'] button"},
		{"/devices/files?storage=sdCard", "#send [name=source]", local, "#send .primary"},
		{"/transfers/" + plan, "", "", "#leave"},
		{"/transfers/" + plan, "", "", "#plan .primary"},
		{"/devices", "", "", "#claim-0"},
		{"/devices", "", "", "#claim-0"},
		{"/access", "", "", "#enabled"},
		{"/access", "", "", "#ability-transfer button"},
		{"/access", "", "", "#destination-roots li button"},
		{"/access", "", "", "#level-cli-fullAccess"},
		{"/upkeep", "#backup [name=path]", filepath.Join(t.TempDir(), "b.zip"), "#backup .primary"},
		{"/activity", "", "", "#call-1 .overrule button"},
		{"/activity/always/1", "", "", "main .primary"},
		{"/activity/exceptions", "", "", "#exceptions li button"},
		{"/activity/exceptions", "", "", "#pause button"},
		{"/activity/exceptions", "", "", "#paused button"},
	} {
		b.visit(c.page)
		if c.typed != "" {
			b.evaluate(element(c.field) + ".value = " + string(registry.MustEncode(c.typed)))
		}
		posted := b.doubleClick(c.button)
		if failure := b.evaluate(`[...document.querySelectorAll("[data-error], #alert-text")].map((e) => e.textContent).join("")`); strings.Contains(posted, " ") || failure != "" {
			t.Errorf("%s %s posted %q, and got %q", c.page, c.button, posted, failure)
		}
		maps.DeleteFunc(untried, func(action string, _ bool) bool {
			return posted == action || action != "/install" && action != "/transfers" && strings.HasPrefix(posted, action)
		})
	}
	if len(untried) > 0 {
		t.Errorf("no button of these forms was tried: %q", slices.Sorted(maps.Keys(untried)))
	}
}

// decisions posts requests, and returns a way to list those that have been approved.
func (h *testHost) decisions(summaries ...string) (approved func() string, withdraw map[string]func()) {
	var mu sync.Mutex
	var list []string
	withdraw = map[string]func(){}
	for _, summary := range summaries {
		withdraw[summary] = h.Approvals.Post(approval.Request{Kind: approval.Shell, Summary: summary}, func(approval.Decision) error {
			mu.Lock()
			defer mu.Unlock()
			list = append(list, summary)
			return nil
		})
	}
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(list, " ")
	}, withdraw
}

// stopTimers keeps a button that rests from waking, however slow the machine is.
const stopTimers = `(window.wait = setTimeout, window.setTimeout = (f, ms, ...rest) => ms ? 0 : wait(f, ms, ...rest), 0)`

func TestWhatSlidesUnderThePointerIsNotApproved(t *testing.T) {
	h := newHost(t)
	approved, withdraw := h.decisions("first", "second", "third", "fourth")
	b := h.browse("/")
	for _, c := range []struct {
		cause func(at spot)
		top   string
	}{
		{func(at spot) { b.clickAt(at, 1) }, "second"},
		{func(spot) { withdraw["second"]() }, "third"},
	} {
		b.visit("/")
		at := b.aim(".approval .primary")
		b.evaluate(stopTimers)
		c.cause(at)
		b.see(".approval", c.top)
		b.is(fmt.Sprintf("document.elementFromPoint(%f, %f).innerText", at.X, at.Y), "Approve")
		b.evaluate(countPosts)
		b.clickAt(at, 1) // too slow to count as a double click
		b.is(`sessionStorage.posts ?? ""`, "")
	}
	if approved() != "first" {
		t.Errorf("these were approved: %s", approved())
	}
}

func TestASecondEnterDoesNotUndoTheFirst(t *testing.T) {
	h := newHost(t)
	h.install(writePlugin(t, guests.Folder("p", guests.Inert(false), nil)))
	b := h.browse("/plugins/p")
	b.evaluate(stopTimers)
	b.press("#toggle", enter)
	b.until(`document.activeElement.innerText === "Enable" && !document.querySelector("[aria-busy]")`)
	b.evaluate(countPosts)
	b.do(chromedp.KeyEvent(enter))
	b.is(`sessionStorage.posts ?? ""`, "")
}

func TestASettingsFormSavesOnlyWhatWasChangedInIt(t *testing.T) {
	h := newHost(t)
	source := filepath.Join(t.TempDir(), "p")
	update := func(version string, settings ...keys) {
		check(t, os.RemoveAll(source))
		check(t, os.CopyFS(source, guests.Folder("p", guests.Inert(false), keys{"version": version, "settings": settings})))
		h.install(source)
	}
	expect := func(want string) {
		t.Helper()
		b := fmt.Sprint(h.Host.Plugins()[0].Settings)
		if b != want {
			t.Errorf("the settings are %s, want %s", b, want)
		}
	}
	update("1", keys{"key": "a"}, keys{"key": "b"}, keys{"key": "on", "type": "boolean"})
	b := h.browse("/plugins/p")
	b.press("[name='settings.b']", "typed")
	h.ask("plugins.set", keys{"id": "p", "settings": keys{"a": "elsewhere", "on": "true"}})
	b.until(element("[name='settings.a']") + `.value === "elsewhere" && ` + element("[name='settings.on']") + `.value === "true"`)
	b.evaluate(`(window.realFetch = fetch, window.fetch = (path, options) => options.method ? realFetch(path, options) : Promise.reject(), 0)`) // so that the page goes stale
	h.ask("plugins.set", keys{"id": "p", "settings": keys{"a": "unseen"}})
	b.press("[name='settings.b']", enter)
	b.see("#toast", "Saved")
	expect("map[a:unseen b:typed on:true]")

	b.visit("/plugins/p")
	update("2", keys{"key": "a"}, keys{"key": "count", "type": "number"})
	b.press("[name='settings.count']", "3"+enter)
	b.see("#toast", "Saved")
	expect("map[a:unseen count:3]")
	b.press("#rollback", enter)
	b.press("[name='settings.b']", "!"+enter)
	h.eventually("the save", func() bool { return strings.Contains(h.Host.Plugins()[0].Settings["b"], "!") })
}

func TestClicksSelectionAndFocusOutlastLiveUpdates(t *testing.T) {
	w := newWorker()
	h := newHost(t, w.join, func(c *station.Config) {
		c.Catalogue = guests.Catalogue(t, map[string]int64{"consoleRefreshMs": 5, "progressIntervalMs": 5})
	})
	job := h.ask("jobs.create", keys{"instruction": "keep on working"})["job"].(object)["id"].(string)
	h.ask("jobs.confirm", keys{"id": job})
	b := h.browse("/jobs")
	link := "#job-" + job
	b.see("#jobs", "step")
	b.evaluate(fmt.Sprintf(`(window.clicks = window.updates = 0, document.addEventListener("refreshed", () => updates++),
		document.addEventListener("click", (e) => { e.preventDefault(); clicks += e.target.matches(%q) }), 0)`, link))
	updates := func(count int) { b.until(fmt.Sprint("updates >= ", b.evaluate(fmt.Sprint("updates + ", count)))) }

	var arrivals atomic.Int32
	arrive := func() { h.ask("jobs.create", keys{"instruction": fmt.Sprint("newer job ", arrivals.Add(1))}) }
	for range 10 {
		b.see("#jobs", "keep on")
		at := b.aim(link)
		b.mouse("mousePressed", at, 1)
		arrive() // which would push the link from under the pointer
		b.evaluate(`fetch(location.href).then((r) => r.text())`)
		b.mouse("mouseReleased", at, 1)
		b.see("#jobs", fmt.Sprint("newer job ", arrivals.Load()))
	}
	b.is("clicks", "10")

	b.evaluate(fmt.Sprintf("(%[1]s.focus(), getSelection().selectAllChildren(%[1]s), 0)", element(link)))
	arrive()
	b.see("#jobs", "newer job 11")
	updates(3)
	b.is(`getSelection() + " " + document.activeElement.id`, "keep on working "+link[1:])
	b.press("#run textarea", "half a")
	updates(3)
	b.do(chromedp.KeyEvent(" thought"))
	b.is(element("#run textarea")+".value", "half a thought")
}
