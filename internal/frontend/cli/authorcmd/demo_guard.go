package authorcmd

import (
	"context"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/plugins"
)

// playGuard is the first scene: a guard is shown two shell lines, and denies one.
func (d *demo) playGuard(ctx context.Context) error {
	if err := d.loadPath(ctx, plugins.Prefix+"safe-shell"); err != nil {
		return err
	}
	fmt.Fprint(d.narration, "\nAn assistant is about to run two commands. The demo only shows them to the guard.\n\n")
	for _, line := range []string{"git status --short", "git reset --hard"} {
		if err := d.TryShell(ctx, line); err != nil {
			return err
		}
		report, err := d.Report(ctx)
		if err != nil {
			return err
		}
		verdict := report.Verdicts[len(report.Verdicts)-1]
		fmt.Fprintf(d.out, "$ %s\n  %s\n", line, cmdio.Indented(describeVerdict(verdict), "  "))
	}
	return nil
}
