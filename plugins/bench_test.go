package plugins_test

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// timeHook reports the time inside the hook, which is what its budget counts,
// and logs anything that ask has to say.
func timeHook(b *testing.B, plugin string, ask func(*rehearsal.Rehearsal) string) {
	r := rehearse(b, plugin, station.Config{})
	for b.Loop() {
		if note := ask(r); note != "" {
			b.Log(note)
		}
	}
	var sum, worst float64
	for _, run := range must(r.Report(b.Context())).Hooks {
		if run.Error != "" {
			b.Errorf("%s: %s", run.Outcome, run.Error)
		}
		sum += run.Ms
		worst = max(worst, run.Ms)
	}
	b.ReportMetric(sum/float64(b.N), "hook-ms")
	b.ReportMetric(worst, "worst-hook-ms")
}

func BenchmarkSafeShell(b *testing.B) {
	setHomes(b)
	code := strings.Repeat("print(os.path.join('a', name), file=out)\n", 24_000)
	for _, c := range []struct{ name, line string }{
		{"only reads", "git status && git diff --stat; ls src | head; grep -rn TODO src"},
		{"ordinary", "cd web && rm -rf dist && npm run build 2>&1 | tail -5"},
		{"200 commands", strings.Repeat("cp a b > log; ", 200)},
		{"1999 deletions", strings.Repeat(`rm -rf "$PWD/a"; `, 1999)},
		{"20000 files", "rm" + strings.Repeat(" src/a.o", 20_000)},
		{"1 MB here-document", "python3 - <<'E'\n" + code + "E\nd=a; rm -r $d"},
		{"1 MB argument", "git commit -m \"$USER " + code + "\""},
		{"1 MB unparsed", "echo \"" + code},
	} {
		b.Run(c.name, func(b *testing.B) {
			timeHook(b, "safe-shell", func(r *rehearsal.Rehearsal) string {
				return must(r.CheckToolCall(b.Context(), wireSession, rehearsal.Shell(c.line))).Reason
			})
		})
	}
}
