package scenario_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/internal/author/scenario"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

func TestTheRecipesDoWhatTheirPageSays(t *testing.T) {
	guests.NeedEngine(t)
	scenarios := map[string]string{
		"Protect lock files and migrations": `{"steps": [{"shell": "pnpm add left-pad && cat pnpm-lock.yaml", "expect": {"verdict": {"decision": "none"}}},
			{"shell": "sed -i s/1/2/ web/pnpm-lock.yaml", "expect": {"verdict": {"decision": "deny"}}},
			{"tool": {"name": "Write", "input": {"file_path": "/project/db/migrations/1.sql", "content": ""}}, "expect": {"verdict": {"decision": "deny"}}}]}`,
		"Use pnpm and not npm": `{"steps": [{"shell": "pnpm install && npm test", "expect": {"verdict": {"decision": "none"}}},
			{"shell": "cd web && npm i left-pad", "expect": {"verdict": {"decision": "deny", "reason": {"$contains": "pnpm add"}}}}]}`,
		"Guard an MCP tool": `{"steps": [{"tool": {"name": "mcp__github__get_issue", "input": {}}, "expect": {"verdict": {"decision": "none"}}},
			{"tool": {"name": "mcp__github__merge_pull_request", "input": {}}, "expect": {"verdict": {"decision": "ask"}}}]}`,
		"Give Git's status at the start": `{"given": {"git": {"branch": "dev", "changed": [{"path": "a.ts", "status": "modified"}]}},
			"steps": [{"start": "startup", "expect": {"verdict": {"context": "On the branch dev. Changed: a.ts."}}}]}`,
		"Notify a phone": `{"settings": {"topic": "my-own-topic"}, "given": {"http": [{"url": "https://ntfy.sh/my-own-topic"}]}, "steps": [
			{"state": "working", "expect": {"requests": []}},
			{"state": "waiting", "expect": {"requests": [{"method": "POST", "body": {"$contains": "waits for you"}}]}}]}`,
		"Log tokens": `{"steps": [{"stop": "Done.", "usage": {"inputTokens": 120, "cachedTokens": 0, "outputTokens": 7},
			"expect": {"logs": [{"text": {"$contains": "120 in, 7 out"}}]}}]}`,
		"Poll": `{"given": {"http": [{"url": "https://api.example.com/status"}]}, "steps": [
			{"expect": {"requests": [{}], "notifications": []}},
			{"advance": "10m", "given": {"http": [{"url": {"$contains": "/"}, "error": "reset"}]}, "expect": {"notifications": [{"title": "Down"}]}}]}`,
		"Schedule": `{"steps": [{"advance": "24h", "expect": {"jobs": [{"status": "completed"}]}}]}`,
		"Block": `{"steps": [{"shell": "npm test", "expect": {"verdict": {"decision": "none"}}},
			{"shell": "npm test && npm publish", "expect": {"verdict": {"decision": "deny"}}}]}`,
		"Keep a secret": `{"settings": {"token": "open-sesame"}, "given": {"http": [{"url": "https://api.example.com/me", "json": {"name": "me"}}]},
			"steps": [{"call": "get", "expect": {"output": {"name": "me"}, "requests": [{"headers": {"authorization": "Bearer open-sesame"}}]}}]}`,
	}
	page, err := os.ReadFile(filepath.Join(guests.Root(), "docs", "recipes.md"))
	if err != nil {
		t.Fatal(err)
	}
	recipes := strings.Split(string(page), "\n## ")[1:]
	if len(recipes) != len(scenarios) {
		t.Fatalf("the page has %d recipes", len(recipes))
	}
	config := station.Config{Catalogue: guests.Catalogue(t, nil), CacheDir: guests.CacheDir()}
	for _, recipe := range recipes {
		name, _, _ := strings.Cut(recipe, "\n")
		folder := fstest.MapFS{"plugin.json": {Data: []byte(`{"apiVersion": 1, "id": "recipe", "version": "1.0.0", "entry": "rules.toml"}`)}}
		for _, block := range regexp.MustCompile("(?s)```(json|js|toml)\n(.*?)```").FindAllStringSubmatch(recipe, -1) {
			file := map[string]string{"json": "plugin.json", "js": "plugin.js", "toml": "rules.toml"}[block[1]]
			folder[file] = &fstest.MapFile{Data: []byte(block[2])}
		}
		s, err := scenario.Parse(&extension.Catalogue{Catalogue: config.Catalogue}, name, []byte(scenarios[name]))
		if err != nil {
			t.Fatal(err)
		}
		if failure, err := s.Run(t.Context(), config, scenario.Plugins{Tested: folder}); failure != nil || err != nil {
			t.Errorf("%s: %+v, %v", name, failure, err)
		}
	}
}
