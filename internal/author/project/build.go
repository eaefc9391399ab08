package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
)

// Compile builds the entry of a plugin that is written in Go, and returns the
// files that changed. Other plugins need no building, and a fault in their
// files is for loading to report.
func Compile(ctx context.Context, c *manifests.Catalogue, dir string) (changed []string, err error) {
	entry := goEntry(c, os.DirFS(dir))
	if entry == "" {
		return nil, nil
	}
	scratch, err := os.MkdirTemp("", "patchbay-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	built := filepath.Join(scratch, "plugin.wasm")
	// The flags leave out all that would differ from one machine to the next.
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", built, ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("this plugin is written in Go, and there is no go command; install Go %s or later", goVersion)
	} else if err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, bytes.TrimSpace(output))
	}
	module, err := os.ReadFile(built)
	if err != nil {
		return nil, err
	}
	return Files{entry: module}.Update(dir)
}

// goEntry returns the module that the folder's Go files make, or "".
func goEntry(c *manifests.Catalogue, folder fs.FS) string {
	sources, _ := fs.Glob(folder, "*.go")
	if len(sources) == 0 {
		return ""
	}
	if m, err := c.Read(folder); err == nil && strings.EqualFold(path.Ext(m.Entry), ".wasm") {
		return m.Entry
	}
	return ""
}
