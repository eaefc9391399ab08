package checkpoints

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Plan is what an undo would do. Only one that [Store.Plan] returned can be applied.
type Plan struct {
	// Checkpoints are those that it takes back, newest first.
	Checkpoints []Checkpoint
	// Steps are by path.
	Steps []Step
	// Left are the paths that were changed and will not be taken back.
	Left []Left
	// Lacks is what the checkpoints do not hold. The calls may have changed it unseen.
	Lacks []Lack

	root string
}

// Step makes a path what it was.
type Step struct {
	Path     string
	From, To State

	path    string  // absolute
	reverts []int64 // the changes, oldest first
}

// Left is a path that an undo does not take back.
type Left struct {
	Path string
	// Why may follow the path and a colon.
	Why string
	// Forceable means that Force would take it back.
	Forceable bool
}

const (
	changedSince = "somebody else has changed it since"
	overdue      = "it was changed long after a call whose end was not reported, so the change may be yours"
	mayBeMoved   = "it is older than the call, and may be all that is left of something that was not held"
	notEmpty     = "it has files in it that stay"
	noFolder     = "its folder is no longer a folder"
)

// Digest is the same for two plans that would do the same. With it a plan can be
// worked out again once the person has agreed, and need not be kept meanwhile.
func (p Plan) Digest() string {
	sum := sha256.New()
	for _, step := range p.Steps {
		fmt.Fprintf(sum, "%q %o %q %o %q\n", step.path, step.From.Mode, step.From.Content, step.To.Mode, step.To.Content)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// plan takes back the changes of some records that count.
func (w *workspace) plan(h history, records []*vault.Record, counts func(vault.Change) bool, force bool) (Plan, error) {
	p := Plan{root: w.root}
	chains := map[string][]vault.Change{}
	named := map[Lack]bool{}
	for _, r := range slices.Backward(records) {
		if !r.Missed && !slices.ContainsFunc(r.Changes, counts) {
			continue
		}
		described := h.describe(w.root, r)
		p.Checkpoints = append(p.Checkpoints, described)
		for _, lack := range described.Lacks {
			if !named[lack] {
				named[lack], p.Lacks = true, append(p.Lacks, lack)
			}
		}
		for _, c := range r.Changes {
			if r.IsUndo() && c.Before.Kind == Folder { // an undo removes only empty ones
				c.Before.Lack = ""
			}
			c.Overdue = c.Overdue && r.Phase != vault.Ended
			if counts(c) {
				chains[c.Path] = append(chains[c.Path], c)
			}
		}
	}
	paths := slices.Sorted(maps.Keys(chains))
	if err := w.look(look{scope: tree.Scope{Points: paths}}); err != nil {
		return Plan{}, err
	}
	// Where letter case does not count, removing a file's new spelling removes its old one.
	removed := map[string]bool{}
	for _, path := range paths {
		chains[path] = inOrder(chains[path], h.halfway[path])
		if chains[path][0].Before.Kind == Absent && w.tree.State(path).Kind != Absent {
			removed[strings.ToLower(path)] = true
		}
	}
	for _, path := range paths {
		now, chain := w.tree.State(path), chains[path]
		isRespelled := chain[0].Before.Kind != Absent && chain[len(chain)-1].After.Kind == Absent && removed[strings.ToLower(path)]
		if isRespelled && now.Kind != Absent {
			p.Steps = append(p.Steps, stepOf(w.root, now, chain))
		} else {
			p.add(now, chain, force)
		}
	}
	if !force {
		p.leaveMoved(records)
	}
	p.leaveFullFolders()
	p.leaveHomeless(w.tree)
	slices.SortFunc(p.Left, func(a, b Left) int { return strings.Compare(a.Path, b.Path) })
	return p, nil
}

// inOrder sorts the changes of a path, with those of later undos that stopped halfway.
func inOrder(chain, halfway []vault.Change) []vault.Change {
	byID := func(a, b vault.Change) int { return cmp.Compare(a.ID, b.ID) }
	first := slices.MinFunc(chain, byID)
	chain = slices.DeleteFunc(slices.Concat(chain, halfway), func(c vault.Change) bool { return c.ID < first.ID })
	slices.SortStableFunc(chain, byID)
	return slices.CompactFunc(chain, func(a, b vault.Change) bool { return a.ID == b.ID })
}

func stepOf(root string, now State, chain []vault.Change) Step {
	step := Step{Path: shown(root, chain[0].Path), From: now, To: chain[0].Before, path: chain[0].Path}
	for _, c := range chain {
		step.reverts = append(step.reverts, c.ID)
	}
	return step
}

func isOverdue(c vault.Change) bool { return c.Overdue }

// add decides about one path.
func (p *Plan) add(now State, chain []vault.Change, force bool) {
	step := stepOf(p.root, now, chain)
	left := chain[len(chain)-1].After
	isUnbroken := now.Same(left) || now.Mode == left.Mode && tree.IsStill(step.path, left)
	for i := 1; i < len(chain); i++ {
		isUnbroken = isUnbroken && chain[i].Before.Same(chain[i-1].After)
	}
	isModeOnly := now.Kind == step.To.Kind && now.Content == step.To.Content
	leave := func(why string, forceable bool) { p.Left = append(p.Left, Left{step.Path, why, forceable}) }
	switch {
	case now.Same(step.To):
	case step.To.Same(left) && !force:
		// The calls left it as they found it.
	case now.Lack == Repository || now.Lack == Private:
		leave("an undo never touches "+string(now.Lack), false)
	case step.To.Lack != "" && !isModeOnly:
		leave("it was not held: "+string(step.To.Lack), false)
	case now.Lack != "" && now.Kind != Folder && now.Kind != Other && !isModeOnly:
		leave(fmt.Sprintf("what is there now is %s, and no checkpoint could bring it back; move it aside first", now.Lack), false)
	case force:
		p.Steps = append(p.Steps, step)
	case !isUnbroken:
		leave(changedSince, true)
	case slices.ContainsFunc(chain, isOverdue) && now.Kind != Absent:
		leave(overdue, true)
	case now.Kind == Other && !isModeOnly:
		leave("what is there now is "+string(Special), true)
	default:
		p.Steps = append(p.Steps, step)
	}
}
