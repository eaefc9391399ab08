package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/glob"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
)

// Which of a plugin's paths a command gets.

// argvOf returns nil if the command takes paths, and none of those chosen is there.
func (s *Service) argvOf(command pipeline.Command, workspace string, chosen []string) []string {
	if !slices.Contains(command.Run, pipeline.PathsWord) {
		return command.Run
	}
	var arguments []string
	for _, name := range chosen {
		if _, err := s.stat(filepath.Join(workspace, name)); err == nil {
			arguments = append(arguments, asArgument(name))
		}
	}
	if arguments == nil {
		return nil
	}
	var argv []string
	for _, word := range command.Run {
		if word == pipeline.PathsWord {
			argv = append(argv, arguments...)
		} else {
			argv = append(argv, word)
		}
	}
	return argv
}

// chooseFiles returns, each once and from the workspace, the paths that really lie in it and that the command is for.
// A deleted file counts too, since the tests are still to run.
func (s *Service) chooseFiles(command pipeline.Command, workspace string, paths []string) (names []string) {
	resolve := s.config.Machine.Resolver()
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(workspace, path)
		}
		name, isInside := inWorkspace(workspace, resolve(path))
		matches := func(pattern string) bool { return glob.Match(pattern, name) }
		if isInside && !slices.Contains(names, name) && (len(command.Files) == 0 || slices.ContainsFunc(command.Files, matches)) {
			names = append(names, name)
		}
	}
	return names
}

// inWorkspace returns a path from there. Git's own files are not of it.
func inWorkspace(workspace, path string) (name string, isInside bool) {
	name, err := filepath.Rel(workspace, path)
	return name, err == nil && filepath.IsLocal(name) && !slices.Contains(strings.Split(name, "/"), ".git")
}

// asArgument keeps a program from taking a name for an option, a file of options or a negated pattern.
func asArgument(name string) string {
	if strings.ContainsAny(name[:1], "-+@!#:~") {
		return "./" + name
	}
	return name
}

func (s *Service) stat(path string) (fs.FileInfo, error) {
	if s.config.Machine.Files == nil {
		return nil, fs.ErrNotExist
	}
	return fs.Stat(s.config.Machine.Files, strings.TrimPrefix(path, "/"))
}
