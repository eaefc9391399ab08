package station

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/services/project"
)

func (s *Station) provideProjects(context.Context) error {
	config := project.Config{Git: s.Config.Git}
	for _, p := range s.Config.Projects {
		config.Folders = append(config.Folders, project.Folder{ID: p.ID, Path: p.Path})
	}
	project.Provide(s.Registry, config)
	return nil
}
