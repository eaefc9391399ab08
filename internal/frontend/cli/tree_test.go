package cli

import (
	"testing"

	"github.com/spf13/cobra"
)

// Cobra would list a command that has no group under "Additional Commands".
func TestNoCommandIsLeftUngrouped(t *testing.T) {
	root := NewRoot()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	wantGrouped(t, root)
	for _, parent := range root.Commands() {
		if len(parent.Groups()) > 0 {
			wantGrouped(t, parent)
		}
	}
}

func wantGrouped(t *testing.T, parent *cobra.Command) {
	t.Helper()
	for _, cmd := range parent.Commands() {
		if !parent.ContainsGroup(cmd.GroupID) {
			t.Errorf("%s is under no audience's heading; see add in tree.go", cmd.CommandPath())
		}
	}
}
