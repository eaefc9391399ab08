package cmdio

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// mostEffects is how many are shown of one call.
const mostEffects = 40

var touchedFiles = map[string]string{
	"hookSettings": "touches an assistant's hook settings",
	"host":         "touches patchbay's own files",
	"checkpoints":  "touches the store of checkpoints",
	"hostSecrets":  "touches patchbay's secrets",
	"logins":       "touches an assistant's login",
}

// PrintEffects says in plain words what a call would do.
func PrintEffects(w io.Writer, tool client.Tool, workspace string) {
	var rows []string
	for _, effect := range tool.Effects[:min(len(tool.Effects), mostEffects)] {
		row := effect.Do + "\t" + describeTarget(tool, effect, workspace)
		rows = append(rows, strings.TrimSuffix(row+"\t"+strings.Join(remarksOn(effect, workspace), "; "), "\t"))
	}
	PrintRows(w, fmt.Sprintf("In %s, it would", ShortPath(workspace, "")), rows)
	if more := len(tool.Effects) - len(rows); more > 0 {
		fmt.Fprintf(w, "  and %d more, which --json lists\n", more)
	}
	switch {
	case slices.ContainsFunc(tool.Commands, func(command client.ShellCommand) bool { return command.Unreadable }):
		fmt.Fprintln(w, "Part of it does not parse, or is too large to follow, and could do anything.")
	case tool.Opaque && len(rows) > 0:
		fmt.Fprintln(w, "It may do more than that: it runs something that patchbay cannot see into.")
	case tool.Opaque:
		fmt.Fprintln(w, "Which files it would touch is not known: it runs something that patchbay cannot see into.")
	case len(rows) == 0:
		fmt.Fprintln(w, "It would read, write and delete no file.")
	}
}

func describeTarget(tool client.Tool, effect client.Effect, workspace string) string {
	if effect.Place != "remote" {
		return ShortPath(effect.Path, workspace)
	}
	if at := effect.Command; at != nil && int(*at) < len(tool.Commands) && tool.Commands[*at].Remote != "" {
		return text.Visible(tool.Commands[*at].Remote + ":" + effect.Path)
	}
	return text.Visible(effect.Path)
}

func remarksOn(effect client.Effect, workspace string) (remarks []string) {
	remark := func(holds bool, words string) {
		if holds {
			remarks = append(remarks, words)
		}
	}
	isAbsent := effect.Exists != nil && !*effect.Exists
	remark(effect.Place == "remote", "not on this machine")
	remark(effect.Recursive && !isAbsent, "with all that it holds")
	remark(isAbsent && effect.Do == "write", "new")
	remark(isAbsent && effect.Do != "write", "not there now")
	remark(effect.Unsaved != nil && *effect.Unsaved, "loses work that Git could not bring back")
	remark(effect.Undoable != nil && *effect.Undoable, "undo could take it back")
	remark(effect.Undoable != nil && !*effect.Undoable, "undo could not take it back")
	remark(effect.Checkout != "", "has the checkout "+ShortPath(effect.Checkout, workspace)+", whose work may be nowhere else")
	remark(len(effect.Ignored) > 0, "loses what Git ignores")
	remark(effect.DropsCommits != nil && *effect.DropsCommits, "leaves commits on no branch")
	remark(!effect.Sure, "only running it would tell the path")
	remark(effect.Via != "", "through the link "+ShortPath(effect.Via, workspace))
	remark(effect.To != "" && effect.Do == "delete", "moved to "+ShortPath(effect.To, workspace))
	remark(effect.To != "" && effect.Do != "delete", "copied to "+ShortPath(effect.To, workspace))
	remark(effect.Shown && !isAbsent, "its text is shown or sent")
	for _, role := range effect.Touches {
		remark(touchedFiles[role] != "", touchedFiles[role])
	}
	return remarks
}

// ShortPath writes an absolute path from the workspace, if there is one, or else from ~.
func ShortPath(name, workspace string) string {
	if inside, err := filepath.Rel(workspace, name); err == nil && filepath.IsLocal(inside) && workspace != "/" {
		if strings.HasPrefix(inside, "~") { // which is not the home folder
			inside = "./" + inside
		}
		return text.Visible(inside)
	}
	home, _ := os.UserHomeDir() // without one, Rel fails
	if inside, err := filepath.Rel(home, name); err == nil && filepath.IsLocal(inside) && home != "/" {
		return text.Visible(filepath.Join("~", inside))
	}
	return text.Visible(name)
}
