package rules

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/patchbay-host/patchbay/internal/base/glob"
	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// origin is the folder from which a path is written.
type origin int

const (
	fromWorkspace origin = iota
	fromHome
	fromRoot
)

// pathPattern is as in package glob, except that a wildcard also matches a hidden name.
type pathPattern struct {
	from  origin
	parts []string
}

func parsePath(written string) (pathPattern, error) {
	p, rest := pathPattern{from: fromWorkspace}, strings.TrimPrefix(written, "./")
	switch {
	case rest == "~" || strings.HasPrefix(rest, "~/"):
		p.from, rest = fromHome, rest[1:]
	case strings.HasPrefix(rest, "/"):
		p.from = fromRoot
	case strings.HasPrefix(rest, "$"):
		return p, errors.New("it has a variable; begin it at the workspace, or with ~/ or /")
	case strings.HasPrefix(rest, "!"):
		return p, errors.New("a path cannot be left out; list those that count")
	}
	rest = strings.Trim(rest, "/")
	if rest == "" || rest == "." {
		rest = anyWords
	}
	if err := glob.Check(rest); err != nil {
		return p, err
	}
	p.parts = namesIn(rest)
	if !strings.ContainsAny(p.parts[len(p.parts)-1], "*?[") { // it may be a folder
		p.parts = append(p.parts, anyWords)
	}
	return p, nil
}

// namesIn folds what some disks do not tell apart.
func namesIn(relative string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFC.String(relative)), func(r rune) bool { return r == '/' })
}

type effect struct {
	topics.Effect
	spellings []spelling
}

func effectsOf(call Call) []effect {
	all := make([]effect, len(call.Tool.Effects))
	for i, e := range call.Tool.Effects {
		all[i] = effect{Effect: e, spellings: spellingsOf(e, call)}
	}
	return all
}

// spelling is an effect's path from one origin.
type spelling struct {
	from  origin
	names []string
}

func (e effect) isBy(command int) bool { return e.Command != nil && int(*e.Command) == command }

// anywhere begins a path of which only the end is known, such as "$DIR/.env".
const anywhere = "/**/"

func spellingsOf(e topics.Effect, call Call) (all []spelling) {
	for _, name := range []string{e.Path, e.Via} {
		if name == "" {
			continue
		}
		all = append(all, spelling{fromRoot, namesIn(name)})
		if e.Place == "remote" {
			continue
		}
		for from, folder := range []string{fromWorkspace: call.Workspace, fromHome: call.Home} {
			switch {
			case folder == "":
			case !e.Sure && strings.HasPrefix(name, anywhere):
				all = append(all, spelling{origin(from), namesIn(name[len(anywhere):])})
			case subpath.Within(name, folder):
				all = append(all, spelling{origin(from), namesIn(name[len(folder):])})
			case reachesAllBelow(e) && subpath.Within(folder, name):
				all = append(all, spelling{origin(from), nil})
			}
		}
	}
	return all
}

// reachesAllBelow leaves out a listing, which reads no file.
func reachesAllBelow(e topics.Effect) bool {
	return e.Recursive && e.Sure && (e.Do != "read" || e.Shown || e.To != "")
}

func (e effect) touches(p pathPattern) bool {
	return slices.ContainsFunc(e.spellings, func(s spelling) bool {
		return s.from == p.from && (matchesNames(p.parts, s.names) || reachesAllBelow(e.Effect) && leadsInto(p.parts, s.names))
	})
}

func matchesNames(parts, names []string) bool {
	switch {
	case len(parts) == 0:
		return len(names) == 0
	case parts[0] == anyWords:
		return matchesNames(parts[1:], names) || len(names) > 0 && matchesNames(parts, names[1:])
	}
	return len(names) > 0 && matchesName(parts[0], names[0]) && matchesNames(parts[1:], names[1:])
}

// leadsInto reports whether a pattern spells out a folder on its way. Through ** it
// would lead into every folder, and **/*.lock would forbid rm -r build.
func leadsInto(parts, folder []string) bool {
	return len(folder) <= len(parts) && slices.EqualFunc(parts[:len(folder)], folder, func(part, name string) bool {
		return part != anyWords && matchesName(part, name)
	})
}

func matchesName(part, name string) bool {
	matches, _ := path.Match(part, name) // it has been checked
	return matches || part == name       // app/[id]/page.tsx is a file's own name
}
