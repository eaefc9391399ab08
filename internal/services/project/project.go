// Package project lets plugins read the configured projects: the files that a
// manifest lists, and the state of Git.
package project

import (
	"cmp"
	"strings"

	"github.com/patchbay-host/patchbay/registry"
)

// Folder is a configured project.
type Folder struct{ ID, Path string }

// Config is what the service needs.
type Config struct {
	// Folders has the default first.
	Folders []Folder
	// Git, if set, answers project.git instead.
	Git registry.Handler
}

type service struct {
	folders            []Folder
	fileBytes, entries int
}

// Provide registers the project.* operations.
func Provide(r *registry.Registry, config Config) {
	s := service{config.Folders, r.Limits.ProjectFileBytes, r.Limits.ProjectEntries}
	if config.Git == nil {
		config.Git = registry.Typed(s.git)
	}
	r.Provide("project.read", registry.Typed(s.read))
	r.Provide("project.list", registry.Typed(s.list))
	r.Provide("project.git", config.Git)
}

type request struct{ Path, ProjectID string }

func (s service) folder(id string) (Folder, error) {
	var ids []string
	for _, f := range s.folders {
		if f.ID == cmp.Or(id, f.ID) {
			return f, nil
		}
		ids = append(ids, f.ID)
	}
	return Folder{}, registry.NotFound("project", id).Next("choose one of: %s", strings.Join(ids, ", "))
}
