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
	// starts are the folders of commands that do nothing but their effects, other than the
	// workspace's. They may lie above an exception's folder.
	starts []string
}

// These lie in no folder.
const (
	unknownPlace   = "a place that only running it would tell"
	anotherMachine = "another machine"
)

// ReachOf takes the zero Tool for a prompt.
func ReachOf(tool topics.Tool, cwd, workspace string, machine effects.Machine) (r Reach) {
	realPath, history := machine.Resolver(), machine.Repository(workspace)
	contained := inLocalContainers(tool.Commands)
	hasEffects := map[int]bool{}
	for _, effect := range tool.Effects {
		index, command := commandOf(effect, tool)
		switch {
		case effect.Path == os.DevNull, contained[index], isLog(effect, command):
			continue
		case effect.Place == "remote":
			r.places = append(r.places, anotherMachine)
		case !effect.Sure && effect.Pattern == "": // what is not known may be ../..
			r.places = append(r.places, unknownPlace)
		case effect.Do == "write" && !effect.Sure && holds(history, effect.Path) && !holds(workspace, history):
			r.places = append(r.places, workspace) // a linked worktree's history, which lies elsewhere
		default:
			r.places = append(r.places, effect.Path)
		}
		hasEffects[index] = true
	}
	hasMoved := false // after which a command may be dynamic for its folder alone
	for i, command := range tool.Commands {
		folder := cmp.Or(command.Cwd, cwd)
		switch {
		case contained[i]:
		case command.Remote != "":
			r.places = append(r.places, anotherMachine)
		case command.Unreadable, !strings.HasPrefix(folder, "/"), hasMoved && command.Dynamic:
			r.places = append(r.places, unknownPlace)
		case slices.Contains([]string{"cd", "pushd", "popd"}, command.Program):
			hasMoved = true
		case slices.Contains(printers, command.Program), hasEffects[i] && !isRedirected(command) && !tool.Opaque:
			if !holds(workspace, realPath(folder)) {
				r.starts = append(r.starts, realPath(folder))
			}
		default:
			if contained[i+1] { // whose words name paths in its container
				command.Argv = command.Argv[:max(len(command.Argv)-len(tool.Commands[i+1].Argv), 0)]
			}
			r.places = append(r.places, realPath(folder))
			r.places = append(r.places, namedPlaces(command, folder, realPath)...)
		}
	}
	if len(r.places) == 0 {
		r.places = []string{realPath(cwd)}
	}
	return r
}

// printers do nothing but print, beside their effects.
var printers = []string{"echo", "head", "tail", "tee", "true"}

// commandOf returns an index of -1 for the effect of a tool that is no shell.
func commandOf(effect topics.Effect, tool topics.Tool) (int, topics.ShellCommand) {
	if effect.Command == nil {
		return -1, topics.ShellCommand{}
	}
	return int(*effect.Command), tool.Commands[*effect.Command]
}

func isRedirected(command topics.ShellCommand) bool {
	return slices.ContainsFunc(slices.Concat(command.Reads, command.Writes), func(path string) bool { return path != os.DevNull })
}

// isLog holds for output that goes to a temporary file, and replaces nobody's work.
func isLog(effect topics.Effect, command topics.ShellCommand) bool {
	isTarget := func(path string) bool { return filepath.Base(path) == filepath.Base(effect.Path) }
	isOutput := command.Program == "tee" || slices.ContainsFunc(command.Writes, isTarget)
	losesWork := effect.Unsaved != nil && *effect.Unsaved || len(effect.Ignored) > 0
	return isOutput && effect.Do == "write" && effect.Place == "temp" && effect.Sure && !losesWork
}

// inLocalContainers returns the indexes of the commands that run in a container of this
// machine. They count as part of the command that starts them, which comes just before.
func inLocalContainers(commands []topics.ShellCommand) map[int]bool {
	contained := map[int]bool{}
	for i, command := range commands {
		if !isLocalEngine(command) {
			continue
		}
		for next := i + 1; next < len(commands) && commands[next].Remote != "" && commands[next].Remote == commands[i+1].Remote; next++ {
			contained[next] = true
		}
	}
	return contained
}

func isLocalEngine(command topics.ShellCommand) bool {
	isEngine := slices.Contains([]string{"docker", "docker-compose", "podman", "podman-compose", "nerdctl"}, command.Program)
	namesAnother := slices.ContainsFunc([]string{"-H", "--host", "--context", "--connection", "--remote", "--url"}, func(option string) bool {
		_, given := command.Options[option]
		return given
	})
	return isEngine && command.Remote == "" && !namesAnother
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
