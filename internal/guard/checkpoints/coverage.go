package checkpoints

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
)

// Lack is a file that is not held, or a folder whose files are not, and its Cause.
type Lack = tree.Lack

// Cause is why something is not held, in words that may follow its name and a colon.
type Cause = tree.Cause

// The causes.
const (
	TooLarge   = tree.TooLarge
	TooMuch    = tree.TooMuch
	Unreadable = tree.Unreadable
	Ignored    = tree.Ignored
	Special    = tree.Special
	Repository = tree.Repository
	Private    = tree.Private
	Unlisted   = tree.Unlisted

	Home      Cause = "the home folder, or one above it"
	Late      Cause = "the checkpoint was late"
	NotStored Cause = "the checkpoint could not be stored"
)

// Coverage is what a checkpoint holds. The zero one holds nothing.
type Coverage struct {
	root  string
	whole bool
	named *tree.Named
	lacks []Lack
}

// newCoverage keeps the lacks that bear on scope, since a scan serves other calls too.
func newCoverage(root string, scope tree.Scope, lacks []Lack) Coverage {
	c := Coverage{root: root, whole: scope.Whole, named: tree.NamedBy(scope)}
	for _, lack := range lacks {
		isNamed, isOnTheWay := c.named.Find(lack.Path)
		if isNamed || isOnTheWay && lack.Cause != Ignored || c.whole && subpath.Within(lack.Path, root) {
			c.lacks = append(c.lacks, lack)
		}
	}
	return c
}

// Holds reports whether all that is at path, or in it, could be brought back. So could the absence of
// anything there. A socket or a FIFO does not count, since it has no work in it.
func (c Coverage) Holds(path string) bool {
	if c.named == nil {
		return false
	}
	path = locate(c.root, path)
	isNamed, _ := c.named.Find(path)
	if !isNamed && (!c.whole || !subpath.Within(path, c.root)) {
		return false
	}
	return !slices.ContainsFunc(c.lacks, func(lack Lack) bool {
		isHarmless := lack.Cause == Special || isNamed && lack.Cause == Ignored
		return !isHarmless && (subpath.Within(lack.Path, path) || subpath.Within(path, lack.Path))
	})
}

// worthNaming has first what the person would not expect, and leaves out the repository that every workspace has.
func (c Coverage) worthNaming() []Lack {
	own := filepath.Join(c.root, ".git")
	ownIsNamed, _ := c.named.Find(own)
	lacks := slices.DeleteFunc(slices.Clone(c.lacks), func(lack Lack) bool { return lack.Path == own && !ownIsNamed })
	rank := func(lack Lack) int { return slices.Index([]Cause{Repository, Ignored}, lack.Cause) }
	slices.SortFunc(lacks, func(a, b Lack) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Path, b.Path)) })
	return lacks
}

// IsWhole reports whether it is of all the workspace, and not only of what a call named.
func (c Coverage) IsWhole() bool { return c.whole }

// Foresee returns what a call's checkpoint would hold of the paths that it names. It reads no
// file and waits for nothing. That is nothing if ctx ends first, or if the last checkpoint could not be
// stored. Whether the next will be in time it cannot know: the Coverage from Before has the last word.
func (s *Store) Foresee(ctx context.Context, root string, call Call) Coverage {
	root = resolve(root)
	scope := call.scopeIn(root)
	scope.Whole = false
	found, err := tree.New(root).Scan(ctx, s.scanOptions(scope))
	if err != nil || s.failing.Load() {
		return Coverage{}
	}
	coverage := newCoverage(root, scope, found.Lacks)
	_, isTooLarge := s.tooLarge.Load(root)
	coverage.whole = call.Opaque && !isTooLarge && !subpath.Within(s.options.UserHome, root)
	return coverage
}
