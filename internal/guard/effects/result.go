package effects

import (
	"fmt"
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
)

// The places.
const (
	inWorkspace = "workspace"
	inTemp      = "temp"
	inHome      = "home"
	inSystem    = "system"
	elsewhere   = "remote"
)

// result completes the effects that the walk has found.
func (w *walker) result() Result {
	places := w.places()
	for i := range w.effects {
		e := &w.effects[i]
		e.Place = places.of(e)
		if kind := w.kindBefore(e); kind != disk.Unknown {
			e.Exists = new(kind != disk.Missing)
		}
	}
	w.notePatterns()
	w.noteProtected()
	w.noteUnsaved()
	w.noteCheckouts()
	edits := w.boundedEdits()
	return Result{Commands: w.commands, Effects: w.distinctEffects(), Edits: edits, Opaque: w.opaque}
}

func (w *walker) kindBefore(e *effect) disk.Kind {
	if !e.at.known {
		return disk.Unknown
	}
	return w.before.Stat(e.Path).Kind
}

// place is a real folder and its name. Of two that hold a path, the inner one counts.
type place struct{ folder, name string }

type places []place

func (w *walker) places() places {
	all := places{{w.Workspace, inWorkspace}}
	add := func(folder, name string) {
		if folder != "" {
			real, _ := w.before.Resolve(folder, true)
			all = append(all, place{real, name})
		}
	}
	if len(w.effects) == 0 {
		return nil
	}
	add(w.Variables["HOME"], inHome)
	for _, folder := range w.Temp {
		add(folder, inTemp)
	}
	return all
}

// of counts a temp folder itself as the system's.
func (all places) of(e *effect) string {
	if e.remote {
		return elsewhere
	}
	inner := place{name: inSystem}
	for _, p := range all {
		if subpath.Within(e.Path, p.folder) && len(p.folder) > len(inner.folder) && (p.name != inTemp || e.Path != p.folder) {
			inner = p
		}
	}
	return inner.name
}

// notePatterns gives effects the pattern that named them, if the same is done to all that it matched.
func (w *walker) notePatterns() {
	if len(w.patterns) == 0 {
		return
	}
	type key struct{ do, named string }
	byName, kinds := map[key][]*effect{}, map[string]bool{}
	for i := range w.effects {
		e := &w.effects[i]
		byName[key{e.Do, e.at.named}] = append(byName[key{e.Do, e.at.named}], e)
		kinds[e.Do] = true
	}
	for _, pattern := range slices.Sorted(maps.Keys(w.patterns)) {
		matches := w.patterns[pattern]
		for do := range kinds {
			if slices.ContainsFunc(matches, func(name string) bool { return byName[key{do, name}] == nil }) {
				continue
			}
			for _, name := range matches {
				for _, e := range byName[key{do, name}] {
					e.Pattern = pattern
				}
			}
		}
	}
}

// distinctEffects drops the repeats that loops and branches make.
func (w *walker) distinctEffects() []topics.Effect {
	distinct := []topics.Effect{}
	seen := map[string]bool{}
	for _, e := range w.effects {
		key := fmt.Sprint(e.Do, e.Path, e.Place, e.Recursive, e.Sure, e.Shown, e.To, e.Via, valueOr(e.Unsaved, false), valueOr(e.Command, noEffect),
			e.Replaces, valueOr(e.DropsCommits, false))
		if !seen[key] {
			seen[key] = true
			distinct = append(distinct, e.Effect)
		}
	}
	return distinct
}

func valueOr[T any](pointer *T, otherwise T) T {
	if pointer == nil {
		return otherwise
	}
	return *pointer
}

func (w *walker) boundedEdits() []topics.Edit {
	size := 0
	for _, edit := range w.edits {
		size += len(valueOr(edit.Old, "")) + len(valueOr(edit.New, ""))
	}
	edits := append([]topics.Edit{}, w.edits...)
	for i := 0; size > w.Limits.EditBytes && i < len(edits); i++ {
		edits[i].Old, edits[i].New, w.opaque = nil, nil, true
	}
	return edits
}
