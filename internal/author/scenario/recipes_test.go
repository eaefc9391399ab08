package scenario_test

import (
	"os"
	"path/filepath"
	"regexp"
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
	recipes := regexp.MustCompile("(?s)## (.*?)\n.*?```json\n(.*?)```.*?```js\n(.*?)```").FindAllSubmatch(page, -1)
	if len(recipes) != len(scenarios) {
		t.Fatalf("the page has %d recipes", len(recipes))
	}
	config := station.Config{Catalogue: guests.Catalogue(t, nil), CacheDir: guests.CacheDir()}
	for _, recipe := range recipes {
		name, folder := string(recipe[1]), fstest.MapFS{"plugin.json": {Data: recipe[2]}, "plugin.js": {Data: recipe[3]}}
		s, err := scenario.Parse(&extension.Catalogue{Catalogue: config.Catalogue}, name, []byte(scenarios[name]))
		if err != nil {
			t.Fatal(err)
		}
		if failure, err := s.Run(t.Context(), config, scenario.Plugins{Tested: folder}); failure != nil || err != nil {
			t.Errorf("%s: %+v, %v", name, failure, err)
		}
	}
}
