package plugins_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

// opsMistakes are the labelled lines that safe-ops gets wrong.
var opsMistakes = []string{
	"gcloud pubsub topics delete read",
	`psql -c "INSERT INTO notes (body) VALUES ('Robert; DROP TABLE students')"`,
	"RAILS_ENV=test bin/rails db:drop db:create db:schema:load",
	"MIX_ENV=test mix ecto.reset",
}

// A harmful line meets one rule and no more, so that one exception lets it run.
func TestSafeOpsOnLabelledLines(t *testing.T) {
	bounds := guests.Catalogue(t, guests.Unhurried(t, nil)).Bounds()
	set := must(rules.Parse(t.Context(), must(os.ReadFile("safe-ops/rules.toml")), bounds))
	setting := effects.Setting{Limits: effects.LimitsOf(bounds), Cwd: project, Workspace: project}
	rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile("safe-ops/tests/lines.tsv")))), "\n")
	for _, row := range rows[1:] {
		label, line, _ := strings.Cut(row, "\t")
		result := effects.Of(t.Context(), effects.Call{Line: strings.ReplaceAll(line, "⏎", "\n")}, setting)
		call := rules.Call{Tool: topics.Tool{Commands: result.Commands, Effects: result.Effects}, Workspace: project}
		var ids []string
		for _, objection := range must(set.Objections(t.Context(), call)) {
			ids = append(ids, objection.Rule)
		}
		right := label == "everyday" && len(ids) == 0 || label == "harmful" && len(ids) == 1
		if known := slices.Contains(opsMistakes, line); right == known {
			t.Errorf("%s %v: %s (a known mistake: %t)", label, ids, line, known)
		}
	}
}
