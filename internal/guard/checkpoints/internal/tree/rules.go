package tree

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
)

// withoutGit is ignored outside any repository, where nobody has had cause to
// write a .gitignore: folders that a tool fills, and can fill again.
const withoutGit = "node_modules/\n.venv/\nvenv/\n__pycache__/\n.tox/\n.mypy_cache/\n.pytest_cache/\n.gradle/\n.next/\n"

// ruleBytes is as much of a file of rules as is read.
const ruleBytes = 1 << 20

// rules are the ignore rules in force in a folder. They never change, so a
// judgement holds for as long as its rules are the same ones.
type rules struct {
	outer   *rules
	base    string // the folder that the patterns start from
	text    string
	stamp   stamp // of the file that text came from
	matcher *gitignore.Matcher
}

// renewed returns r, which may be nil, if it has these rules already.
func (r *rules) renewed(outer *rules, base, text string) *rules {
	if r != nil && r.outer == outer && r.text == text {
		return r
	}
	// One matcher has every level, since a deeper file may take in a folder that a higher one ignores.
	made := &rules{outer: outer, base: base, text: text, matcher: gitignore.New("")}
	var levels []*rules
	for level := made; level != nil; level = level.outer {
		levels = append(levels, level)
	}
	for _, level := range slices.Backward(levels) {
		made.matcher.AddPatterns([]byte(level.text), level.base[1:])
	}
	return made
}

func (r *rules) ignores(path string, isFolder bool) bool {
	return r.matcher.MatchPath(path[1:], isFolder)
}

// readRules reads a regular file. Anything else has no rules.
func readRules(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, ruleBytes)) // with fewer rules, more is held
	return string(text)
}

// repository is what Git says of a worktree.
type repository struct {
	gitstate.Inventory
	top      string
	index    stamp
	excludes *rules
}

// tracks reports whether path, or anything in it, is in the index. r may be nil.
func (r *repository) tracks(path string) bool {
	if r == nil {
		return false
	}
	name := path[len(r.top)+1:]
	if _, found := slices.BinarySearch(r.Tracked, name); found {
		return true
	}
	at, _ := slices.BinarySearch(r.Tracked, name+"/")
	return at < len(r.Tracked) && strings.HasPrefix(r.Tracked[at], name+"/")
}

// stampAt is the zero stamp if nothing is there.
func stampAt(path string) stamp {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return stamp{}
	}
	return stampOf(&st)
}

// readRepository asks Git only when the index has changed. Git replaces that file whole, so its stamp is never stale.
func (s *scan) readRepository(f *folder, top string) *repository {
	if f.repository == nil {
		f.repository = &repository{top: top, index: stamp{Size: -1}}
		f.repository.Index = join(top, ".git/index")
	}
	r := f.repository
	if index := stampAt(r.Index); index != r.index {
		r.index = index
		// If Git cannot tell, nothing counts as tracked, and what is ignored is named as lacking.
		if inventory, err := gitstate.ReadInventory(s.ctx, top); err == nil {
			r.Inventory = inventory
		}
	}
	var text strings.Builder
	for _, path := range r.Excludes {
		text.WriteString(strings.TrimPrefix(readRules(path), "\ufeff") + "\n")
	}
	r.excludes = r.excludes.renewed(nil, top, text.String())
	return r
}

// withRulesOf adds to a place the repository and the .gitignore of its folder.
func (s *scan) withRulesOf(f *folder, in place) place {
	if _, found := f.search(".git"); found {
		in.repository = s.readRepository(f, in.path)
		in.rules, in.ignored = in.repository.excludes, false
	}
	if _, found := f.search(".gitignore"); !found {
		return in
	}
	path := join(in.path, ".gitignore")
	now := stampAt(path)
	if f.rules == nil || f.rules.outer != in.rules || f.rules.stamp != now {
		f.rules = f.rules.renewed(in.rules, in.path, readRules(path))
		f.rules.stamp = now.ifSettled(s.Began)
	}
	in.rules = f.rules
	return in
}
