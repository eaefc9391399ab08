package undo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/redact"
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
	formerSecrets := func(text string) []redact.Span { return secrets.Spans(secrets.Find(text, former)) }
	most := s.registry.Limits.CheckpointPathsListed
	out.Checkpoint = s.shownCheckpoint(checkpoint, most)
	out.Files, out.MoreFiles = first(most, files, func(file checkpoints.FileDiff) client.FileDiff {
		lines := slices.Collect(strings.Lines(file.Unified))
		for _, find := range []redact.Finder{formerSecrets, s.registry.AllSecrets} {
			maskSide(lines, '-', find)
			maskSide(lines, '+', find)
			for i, note := range file.Notes { // one may have a link's target
				file.Notes[i] = find.Mask(note)
			}
		}
		return client.FileDiff{Path: shownPath(file.Path), Notes: file.Notes, Diff: strings.Join(lines, "")}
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
		lines := slices.Collect(strings.Lines(file.Unified))
		values = append(values, places.ValuesOf(path, sideOf(lines, '-'))...)
		values = append(values, places.ValuesOf(path, sideOf(lines, '+'))...)
	}
	return secrets.NewValues(values)
}

func isOnSide(line string, sign byte) bool { return line[0] == sign || line[0] == ' ' }

// sideOf is the old or the new text, as far as a diff shows it.
func sideOf(lines []string, sign byte) string {
	var side strings.Builder
	for _, line := range lines {
		if isOnSide(line, sign) {
			side.WriteString(line[1:])
		}
	}
	return side.String()
}

// maskSide searches the text as its file has it, since the signs would break up a key of several lines.
func maskSide(lines []string, sign byte, find redact.Finder) {
	spans, start := find(sideOf(lines, sign)), 0
	for i, line := range lines {
		if !isOnSide(line, sign) {
			continue
		}
		length := len(strings.TrimSuffix(line[1:], "\n"))
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		var inLine []redact.Span
		for _, span := range spans {
			if span.Start >= start+length {
				break
			}
			inLine = append(inLine, redact.Span{Start: max(span.Start-start, 0), End: min(span.End-start, length), Mask: span.Mask})
		}
		lines[i] = line[:1] + redact.Replace(line[1:], inLine)
		start += len(line[1:])
	}
}
