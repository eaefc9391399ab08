package exceptions

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
)

// Reach is where a call would act. Its paths are real ones.
type Reach struct {
	places []string
	// starts are the folders of commands that do nothing but their effects. They
	// may lie above an exception's folder, as for rm -r build.
	starts []string
}

// unknownPlace lies in no folder.
const unknownPlace = "a place that only running it would tell"

// ReachOf takes the zero Tool for a prompt.
func ReachOf(tool topics.Tool, cwd, workspace string, machine effects.Machine) (r Reach) {
	realPath, history := machine.Resolver(), machine.Repository(workspace)
	hasEffects := map[int64]bool{}
	for _, effect := range tool.Effects {
		switch {
		case effect.Place == "remote":
			r.places = append(r.places, "another machine")
		case !effect.Sure && effect.Pattern == "": // what is not known may be ../..
			r.places = append(r.places, unknownPlace)
		case effect.Do == "write" && !effect.Sure && holds(history, effect.Path) && !holds(workspace, history):
			r.places = append(r.places, workspace) // a linked worktree's history, which lies elsewhere
		case effect.Path != os.DevNull:
			r.places = append(r.places, effect.Path)
		}
		if effect.Command != nil {
			hasEffects[*effect.Command] = true
		}
	}
	hasMoved := false // after which a command may be dynamic for its folder alone
	for i, command := range tool.Commands {
		folder := cmp.Or(command.Cwd, cwd)
		isRedirected := len(command.Reads)+len(command.Writes) > 0
		switch {
		case command.Remote != "":
			r.places = append(r.places, "another machine")
		case command.Unreadable, !strings.HasPrefix(folder, "/"), hasMoved && command.Dynamic:
			r.places = append(r.places, unknownPlace)
		case slices.Contains([]string{"cd", "pushd", "popd"}, command.Program):
			hasMoved = true
		case hasEffects[int64(i)] && !isRedirected && !tool.Opaque:
			r.starts = append(r.starts, realPath(folder))
		default:
			r.places = append(r.places, realPath(folder))
			r.places = append(r.places, namedPlaces(command, folder, realPath)...)
		}
	}
	if len(r.places) == 0 {
		r.places = []string{realPath(cwd)}
	}
	return r
}

// namedPlaces is for a command whose effects are not all known, such as terraform -chdir=../prod.
func namedPlaces(command topics.ShellCommand, folder string, realPath func(string) string) (paths []string) {
	for i, word := range command.Argv {
		if _, value, hasValue := strings.Cut(word, "="); hasValue {
			word = value
		}
		switch {
		case i == 0, word == os.DevNull:
		case filepath.IsAbs(word):
			paths = append(paths, realPath(word))
		case strings.HasPrefix(word, "~/"): // as it is written, it lies in no folder
			paths = append(paths, word)
		case slices.Contains(strings.Split(word, "/"), ".."):
			paths = append(paths, realPath(filepath.Join(folder, word)))
		}
	}
	return paths
}

// Outside returns the first place that does not lie in a folder, or "".
func (r Reach) Outside(folder string) string {
	for _, place := range r.places {
		if !holds(folder, place) {
			return place
		}
	}
	for _, start := range r.starts {
		if !holds(folder, start) && !holds(start, folder) {
			return start
		}
	}
	return ""
}
