package undo

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/internal/guard/secrets"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func (s *service) diff(ctx context.Context, _ *registry.Call, in client.CheckpointsDiffInput) (out client.CheckpointsDiffOutput, err error) {
	workspace, err := s.workspaceOf(ctx, in.Folder)
	if err != nil {
		return out, err
	}
	checkpoint, files, err := s.Store.Diff(ctx, workspace, numberOf(in.ID))
	if err != nil {
		return out, s.explain(err, workspace, in.ID)
	}
	s.LearnSecrets(workspace)
	former := s.valuesIn(workspace, files)
	most := s.registry.Limits.CheckpointPathsListed
	out.Checkpoint = s.shownCheckpoint(checkpoint, most)
	out.Files, out.MoreFiles = first(most, files, func(file checkpoints.FileDiff) client.FileDiff {
		masked := s.registry.AllSecrets.Mask(secrets.Mask(file.Unified, former))
		return client.FileDiff{Path: shownPath(file.Path), Notes: file.Notes, Diff: masked}
	})
	return out, nil
}

// valuesIn finds the secrets of the .env files in a diff, which the disk may no longer have.
func (s *service) valuesIn(workspace string, files []checkpoints.FileDiff) *secrets.Values {
	places := secrets.Places{Workspace: workspace, Variables: s.Variables}
	var values []secrets.Value
	for _, file := range files {
		path := file.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(workspace, path)
		}
		values = append(values, places.ValuesOf(path, sideOf(file.Unified, '-'))...)
		values = append(values, places.ValuesOf(path, sideOf(file.Unified, '+'))...)
	}
	return secrets.NewValues(values)
}

// sideOf is the old or the new text, as far as a diff shows it.
func sideOf(unified string, sign byte) string {
	var side strings.Builder
	for line := range strings.Lines(unified) {
		if line[0] == sign || line[0] == ' ' {
			side.WriteString(line[1:])
		}
	}
	return side.String()
}
