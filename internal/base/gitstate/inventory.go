package gitstate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Inventory is what decides, beside its .gitignore files, which files of a worktree Git ignores.
type Inventory struct {
	// Tracked has the paths in the index, from the folder that was asked about, sorted.
	Tracked []string
	// Index is the file that Tracked comes from.
	Index string
	// Excludes are the user's file of ignore rules, then the repository's. They may not exist.
	Excludes []string
}

// ReadInventory returns the inventory of the worktree whose top is dir.
func ReadInventory(ctx context.Context, dir string) (Inventory, error) {
	r, err := findRepository(ctx, dir)
	if err != nil {
		return Inventory{}, err
	}
	printed, err := r.run(ctx, "ls-files", "-z")
	return Inventory{
		Tracked:  strings.FieldsFunc(printed, func(c rune) bool { return c == 0 }),
		Index:    filepath.Join(r.gitDir, "index"),
		Excludes: []string{r.usersExcludes(), filepath.Join(r.commonDir, "info", "exclude")},
	}, err
}

func (r *repository) usersExcludes() string {
	home := os.Getenv("HOME")
	path := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	for _, setting := range r.settings {
		if value, ok := strings.CutPrefix(setting, "core.excludesfile="); ok {
			path = value
		}
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		return filepath.Join(r.top, path)
	}
	return path
}
