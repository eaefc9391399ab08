// Package rules reads rules from a TOML file, and says which of them object to a
// tool call. It knows no program: what a call would do comes from package effects.
package rules

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// Set is the rules of one file. It never changes, and the zero value has none.
type Set struct {
	all []*rule
	// byProgram has the rules that name their programs, so that no other command pays for them.
	byProgram map[string][]*rule
	// anyProgram has those whose program is a pattern, and noProgram those with no command.
	anyProgram, noProgram []*rule
	// namesHome says that some path begins there.
	namesHome bool
	// mostOthers is how many objections a reply can list after its first.
	mostOthers int
}

// Objection is what one rule has against a call. Its JSON is the catalogue's.
type Objection struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	Rule     string `json:"rule"`
}

// Call is a tool call, with the real folders from which a rule's paths start.
type Call struct {
	Tool            topics.Tool
	Workspace, Home string
}

func newSet(all []*rule) *Set {
	s := &Set{all: all, byProgram: map[string][]*rule{}}
	for _, r := range all {
		s.namesHome = s.namesHome || slices.ContainsFunc(r.paths, func(p pathPattern) bool { return p.from == fromHome })
		programs := r.command.programs()
		switch {
		case len(programs) == 0:
			s.noProgram = append(s.noProgram, r)
		case slices.ContainsFunc(programs, hasWildcard):
			s.anyProgram = append(s.anyProgram, r)
		default:
			for _, program := range programs {
				s.byProgram[program] = append(s.byProgram[program], r)
			}
		}
	}
	return s
}

// Len counts the rules. A nil set has none.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.all)
}

// Examples counts those that [Parse] has checked. A nil set has none.
func (s *Set) Examples() (count int) {
	if s == nil {
		return 0
	}
	for _, r := range s.all {
		count += len(r.stops) + len(r.passes)
	}
	return count
}

// All returns what each rule would say, in the file's order. A nil set has none.
func (s *Set) All() []Objection {
	if s == nil {
		return nil
	}
	all := make([]Objection, len(s.all))
	for i, r := range s.all {
		all[i] = r.Objection
	}
	return all
}

// Objections returns one for each rule that holds for a call: the denials first,
// and then in the file's order. It fails only if ctx ends.
func (s *Set) Objections(ctx context.Context, call Call) ([]Objection, error) {
	c := newSubject(ctx, call)
	holding := map[*rule]bool{}
	for _, r := range s.noProgram {
		if r.holdsWithoutCommand(c) {
			holding[r] = true
		}
	}
	for index := range call.Tool.Commands {
		for _, cmd := range readingsOf(call.Tool.Commands, index) {
			for _, r := range slices.Concat(s.byProgram[cmd.words[0]], s.anyProgram) {
				if !holding[r] && ctx.Err() == nil && r.holdsFor(c, cmd) {
					holding[r] = true
				}
			}
		}
	}
	var objections []Objection
	for _, r := range slices.SortedFunc(maps.Keys(holding), strongestFirst) {
		objections = append(objections, r.Objection)
	}
	return objections, ctx.Err()
}

func strongestFirst(a, b *rule) int {
	return cmp.Or(denialsFirst(a.Objection, b.Objection), cmp.Compare(a.index, b.index))
}

func denialsFirst(a, b Objection) int {
	order := []string{pipeline.Deny, pipeline.Ask}
	return cmp.Compare(slices.Index(order, a.Decision), slices.Index(order, b.Decision))
}

func hasWildcard(pattern string) bool { return strings.Contains(pattern, "*") }

// fits reports whether a word fits a pattern, in which * stands for any text.
func fits(pattern, word string) bool {
	first, rest, isPattern := strings.Cut(pattern, "*")
	word, begins := strings.CutPrefix(word, first)
	if !isPattern || !begins {
		return begins && word == ""
	}
	for hasWildcard(rest) {
		var part string
		var found bool
		part, rest, _ = strings.Cut(rest, "*")
		_, word, found = strings.Cut(word, part)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(word, rest)
}
