package policy

import (
	"os"
	"path/filepath"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

// Rules costs one system call for each folder of the path, while the files stay as they are.
func (s *Service) Rules(workspace string) pipeline.Rules {
	if layers := s.layersOf(workspace); layers != nil {
		return layers
	}
	return nil
}

// RulesIn lists those of the workspace that holds a folder.
func (s *Service) RulesIn(folder string) (all []rules.Objection) {
	if folder == "" {
		return nil
	}
	for _, layer := range s.layersOf(s.config.Workspace(folder)) {
		all = append(all, layer.Set.All()...)
	}
	return all
}

// layersOf has a workspace's own rules, and then those of the repositories around
// it, or git init in a subfolder would be a way out of them.
func (s *Service) layersOf(path string) (layers rules.Layers) {
	add := func(w *workspace) {
		if set := s.fileOf(w).policy.Rules; set.Len() > 0 {
			layers = append(layers, rules.Layer{Set: set, Workspace: w.path})
		}
	}
	own := s.workspaces.get(path)
	add(own)
	for _, top := range worktreesAbove(path) {
		// A worktree that is kept inside another of its repository has its own branch's rules.
		if outer := s.workspaces.get(top); outer.repository().path != own.repository().path {
			add(outer)
		}
	}
	return layers
}

// worktreesAbove returns their tops, the nearest first.
func worktreesAbove(folder string) (tops []string) {
	for folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		if _, err := os.Lstat(filepath.Join(folder, gitName)); err == nil {
			tops = append(tops, folder)
		}
	}
	return tops
}
