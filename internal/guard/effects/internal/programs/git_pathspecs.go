package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
)

// Which files a pathspec names, and what uncommitted work they have.

// pathspec is one less its magic, which is as gitglossary describes it.
type pathspec struct {
	name                           string
	fromTop, excludes, ignoresCase bool
}

func parsePathspec(word string) pathspec {
	if long, isLong := strings.CutPrefix(word, ":("); isLong {
		list, name, _ := strings.Cut(long, ")")
		magic := strings.Split(list, ",")
		return pathspec{name, slices.Contains(magic, "top"), slices.Contains(magic, "exclude"), slices.Contains(magic, "icase")}
	}
	short, isShort := strings.CutPrefix(word, ":")
	if !isShort {
		return pathspec{name: word}
	}
	name := strings.TrimLeft(short, "/!^")
	magic := strings.TrimSuffix(short, name)
	return pathspec{name: strings.TrimPrefix(name, ":"), fromTop: strings.Contains(magic, "/"), excludes: strings.ContainsAny(magic, "!^")}
}

func isExclusion(word string) bool { return parsePathspec(word).excludes }

// selection is the files that a pathspec names.
type selection struct {
	// path is for an effect on them. All lie at or below holder.
	path, holder string
	// real is the pathspec as a real path, perhaps with wildcards, or "" if that is not known.
	real                   string
	isPattern, ignoresCase bool

	// changes is the uncommitted work among them that is at stake, and spared is the rest.
	changes, spared []gitstate.Change
	// known means that nothing else is at stake.
	known bool
}

// selected takes nothing away for an exclusion. If there are only those, Git starts from all of implied.
func (r repository) selected(words []string, implied string) (all []selection) {
	for _, word := range words {
		if spec := parsePathspec(word); !spec.excludes {
			all = append(all, r.selectionOf(spec))
		}
	}
	if len(all) == 0 && len(words) > 0 {
		all = append(all, r.selectionOf(pathspec{name: implied}))
	}
	if r.Has("--pathspec-from-file") {
		all = append(all, r.selectionOf(pathspec{name: r.someBelow(r.top)}))
	}
	return all
}

func (r repository) selectionOf(spec pathspec) selection {
	name := cmp.Or(spec.name, ".")
	if spec.fromTop {
		name = join(r.top, name)
	}
	s := selection{
		path: name, holder: name,
		isPattern:   disk.HasWildcard(spec.name) && r.kind(name) <= disk.Missing,
		ignoresCase: spec.ignoresCase || r.Outer.Has("--icase-pathspecs") || r.Variable("GIT_ICASE_PATHSPECS") != "",
	}
	if real, located := r.Locate(name, false); located {
		s.real = real
	}
	switch {
	case s.ignoresCase:
		s.holder = r.top
		s.path = r.someBelow(s.holder)
	case s.isPattern: // whose wildcards also match a slash
		s.holder = path.Dir(name[:strings.IndexAny(name, "*?[")] + "x")
		s.path = r.someBelow(s.holder)
	}
	return s
}

func (s selection) includes(changed string) bool {
	real := s.real
	if s.ignoresCase {
		real, changed = strings.ToLower(real), strings.ToLower(changed)
	}
	matches := s.isPattern && (disk.MatchText(real, changed) || disk.MatchPath(real, changed))
	return matches || subpath.Within(changed, real) || subpath.Within(real, changed)
}

// withChanges asks Git once, for all the selections. Counts says which changes are at stake.
func (r repository) withChanges(all []selection, counts func(gitstate.Change) bool) []selection {
	var changes []gitstate.Change
	answered := r.isNew
	if r.found && len(all) > 0 {
		changes, answered = r.Changes(r.top)
	}
	for i := range all {
		s := &all[i]
		if !answered || s.real == "" {
			continue
		}
		holder, _ := r.Locate(s.holder, false)
		s.known = !r.IsAltered(Written, holder)
		for _, change := range changes {
			if s.includes(change.Path) {
				r.sortChange(s, change, counts)
			}
		}
	}
	return all
}

func (r repository) sortChange(s *selection, change gitstate.Change, counts func(gitstate.Change) bool) {
	if !s.isPattern && subpath.Within(s.real, change.Path) {
		change.Path = s.real // and not all of the untracked folder that holds it
	}
	if counts(change) {
		s.changes = append(s.changes, change)
		return
	}
	s.spared = append(s.spared, change)
	s.known = s.known && !slices.ContainsFunc(r.restaged(change), counts)
}

// restaged returns what earlier steps may have made of a change, by changing the index.
func (r repository) restaged(change gitstate.Change) (possible []gitstate.Change) {
	if r.IsAltered(Staged, change.Path) {
		if isUntracked(change) {
			change.Status = gitstate.Added
		}
		change.Unstaged = false
		possible = append(possible, change)
	}
	if isTracked(change) && r.IsAltered(Unstaged, change.Path) {
		change.Unstaged = true
		possible = append(possible, change)
		if change.Status == gitstate.Added {
			change.Status = gitstate.Untracked
			possible = append(possible, change)
		}
	}
	return possible
}

// alter says what is done to the files of some pathspecs, or to all if there are none.
func (r repository) alter(how Alteration, words []string) {
	for _, s := range r.selected(orElse(words, r.top), r.top) {
		r.Alter(how, s.holder)
	}
}

func (s selection) unsaved() *bool {
	if !s.known && len(s.changes) == 0 {
		return nil
	}
	return new(len(s.changes) > 0)
}

func (s selection) mayHaveOnlyStaged() bool {
	return !s.known || slices.ContainsFunc(s.changes, func(change gitstate.Change) bool { return change.InIndexOnly })
}
