package authorcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

var demoProject = map[string]string{
	"notes.md":   "A week of notes.\n",
	"chapter.md": "The only draft.\n",
	"tidy.sh":    "rm notes.md\necho TODO > chapter.md\necho 1 > junk.md\n",
}

// playUndo is the scene in which a script wrecks a throwaway project. A rehearsal takes no checkpoints, so it has a host of its own.
func (d *demo) playUndo(ctx context.Context) error {
	dir, err := os.MkdirTemp(disk.TempDir(), "patchbay-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	project := filepath.Join(dir, "book")
	err = os.MkdirAll(filepath.Join(project, ".git"), 0o700) // so that no repository above it is its workspace
	for name, content := range demoProject {
		err = cmp.Or(err, os.WriteFile(filepath.Join(project, name), []byte(content), 0o600))
	}
	if err != nil {
		return err
	}
	s, err := station.Open(ctx, station.Config{Catalogue: program.Catalogue(), Home: filepath.Join(dir, "home"), Checkpoints: new(station.Checkpoints)})
	if err != nil {
		return err
	}
	defer s.Close()

	fmt.Fprint(d.narration, "\nNo guard can tell what a script will do. This one really runs, in a throwaway project.\n\n")
	d.showProject(project)
	if err := d.runTidy(ctx, s, project); err != nil {
		return err
	}
	d.showProject(project)
	fmt.Fprintln(d.out, "$ patchbay undo")
	done, err := registry.Ask[client.UndoPlan](ctx, s.Registry, registry.TheOwner, "checkpoints.undo", client.CheckpointsUndoInput{Folder: project})
	if err != nil {
		return err
	}
	cmdio.PrintUndoPlan(d.out, done)
	d.showProject(project)
	return nil
}

// runTidy tells the host of the script before and after, as an assistant's hooks do.
func (d *demo) runTidy(ctx context.Context, s *station.Station, project string) error {
	const line = "sh tidy.sh"
	session, call := client.AssistantSession{ID: "demo", Assistant: "demo", Cwd: project}, rehearsal.Shell(line)
	if _, err := s.CheckToolCall(ctx, session, call); err != nil {
		return err
	}
	fmt.Fprintln(d.out, "$ "+line)
	script := exec.CommandContext(ctx, "/bin/sh", "tidy.sh")
	script.Dir, script.Env = project, []string{"PATH=/usr/bin:/bin"}
	if err := script.Run(); err != nil {
		return err
	}
	_, err := s.CheckToolResult(ctx, session, call, "")
	return err
}

func (d *demo) showProject(project string) {
	fmt.Fprintln(d.out, "$ grep . *.md")
	entries, _ := os.ReadDir(project) // what is missing shows by its absence
	for _, entry := range entries {
		if content, err := os.ReadFile(filepath.Join(project, entry.Name())); err == nil && strings.HasSuffix(entry.Name(), ".md") {
			fmt.Fprintf(d.out, "  %s: %s", entry.Name(), content)
		}
	}
}
