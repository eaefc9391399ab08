package hostcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/rules/rulefile"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
)

// diagnoseRules says nothing of a home that has no rules.
func diagnoseRules(home string) []finding {
	const check = "rules"
	switch state := rulefile.Check(home, program.Catalogue().Bounds()); {
	case state.Mistake != nil:
		return []finding{{check, "problem", state.Mistake.Error(), "until then, only the last good rules count"}}
	case state.Rules.Len() > 0:
		return []finding{{check, "ok", fmt.Sprintf("%d in %s", state.Rules.Len(), filepath.Join(home, rulefile.Name)), ""}}
	}
	entries, _ := os.ReadDir(home) // diagnoseHome reports a failure
	for _, entry := range entries {
		name := entry.Name()
		if name != rulefile.Name && strings.TrimSuffix(strings.ToLower(name), ".txt") == rulefile.Name {
			return []finding{{check, "problem", filepath.Join(home, name) + " is not read", "rename it to " + rulefile.Name}}
		}
	}
	return nil
}
