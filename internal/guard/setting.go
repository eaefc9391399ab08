package guard

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
)

// Where a session's calls are made, as package effects needs to know it.

// caller is a session, with what its hook has said of the program that runs it.
type caller struct {
	topics.AssistantSession
	// program names its description, if it has one. In a job, Assistant does not.
	program   string
	variables assistants.Variables
	job       *job // nil outside one
	// held is set once the checkpoint of its call has been taken.
	held *checkpoints.Coverage
}

func (s *Service) settingOf(c caller) effects.Setting {
	variables := s.variablesOf(c)
	return effects.Setting{
		Machine: s.config.Machine, Cwd: rooted(c.Cwd), Workspace: c.Workspace, Root: rooted(c.Root),
		Variables: variables, Temp: TempFolders(variables), Protected: s.protected.of(c, variables), ProjectSettings: projectSettings(),
		PolicyFile: pipeline.PolicyFile, TrustMark: pipeline.TrustMarkFile,
		Limits: effects.LimitsOf(s.registry.Limits),
	}
}

// realHome is "" for a user who has none.
func (s *Service) realHome(c caller) string {
	home := cmp.Or(c.variables["HOME"], s.config.Variables["HOME"])
	if !filepath.IsAbs(home) {
		return ""
	}
	return s.config.Machine.RealPath(home)
}

// rooted makes a folder absolute that a careless caller has left relative or empty.
func rooted(folder string) string { return filepath.Join("/", folder) }

// variablesOf takes the caller's, then the host's own, and then the defaults.
func (s *Service) variablesOf(c caller) assistants.Variables {
	variables := assistants.PlaceVariables(func(name string) string { return cmp.Or(c.variables[name], s.config.Variables[name]) })
	defaults := assistants.Variables{"SHELL": "/bin/sh", "TMPDIR": "/tmp", "PATCHBAY_HOME": s.config.Home}
	for _, d := range assistants.All() {
		defaults[d.Places.FolderVariable] = d.Places.FolderIn(variables)
		defaults[d.Places.ProjectVariable] = rooted(c.Root)
		// The host's own is that of whichever session started it.
		if c.variables[d.Places.ProjectVariable] == "" {
			delete(variables, d.Places.ProjectVariable)
		}
	}
	for name, value := range defaults {
		if name != "" && variables[name] == "" && filepath.IsAbs(value) {
			variables[name] = value
		}
	}
	return variables
}

// TempFolders lists the folders for temporary files. They need not exist.
func TempFolders(variables assistants.Variables) []string {
	folders := []string{"/tmp", "/var/tmp", "/dev/shm", "/var/folders"}
	if own := variables["TMPDIR"]; own != "" && own != "/" && own != variables["HOME"] && !slices.Contains(folders, own) {
		folders = append(folders, own)
	}
	return folders
}

func projectSettings() (names []string) {
	for _, d := range assistants.All() {
		names = append(names, d.Places.Project...)
	}
	return names
}
