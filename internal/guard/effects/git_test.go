package effects

import (
	"testing"
)

func expectEffects(t *testing.T, d desk, rows [][2]string) {
	t.Helper()
	for _, row := range rows {
		if got := d.describe(d.of(Call{Line: row[0]})); got != row[1] {
			t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestPathspecs(t *testing.T) {
	const wholeTree = `w .git/**?, w ./!, w dirty.txt!`
	expectEffects(t, newDesk(t), [][2]string{
		{`git restore ':!docs'`, wholeTree},
		{`git restore ':(top,exclude)docs' ':/^src'`, wholeTree},
		{`git -C src restore ':^deep'`, wholeTree},
		{`git restore src ':!src/deep'`, `w .git/**?, w src/`},
		{`git clean -fd -- ':^docs'`, `d **/?!, d fresh/!, d untracked.txt!`},
		{`git -C src clean -fd ':!deep'`, `d src/**/?`},
		{`git rm -rf ':!docs'`, `w .git/**?, d **/?!`},
		{`git restore ':(icase)DIRTY.txt'`, `w .git/**?, w **/?!, w dirty.txt!`},
		{`git --icase-pathspecs restore DIRTY.txt`, `w .git/**?, w **/?!, w dirty.txt!`},
		{`git restore ':(glob)**/dirty.txt'`, `w .git/**?, w **/?!, w dirty.txt!`},
		{`git -C src restore ':(literal)one.go' :/:dirty.txt`, `w .git/**?, w src/one.go, w dirty.txt!`},
	})
}

// unsavedAtEnd is what the last effect of a line has as Unsaved.
func unsavedAtEnd(d desk, line string) string {
	effects := d.of(Call{Line: line}).Effects
	switch unsaved := effects[len(effects)-1].Unsaved; {
	case unsaved == nil:
		return "absent"
	case *unsaved:
		return "true"
	}
	return "false"
}

func TestUnsaved(t *testing.T) {
	d := newDesk(t)
	d.prepare(d.app, `touch conf/new.yml added.txt && git add added.txt`)
	for want, lines := range map[string][]string{
		"true": {
			`echo x >>dirty.txt && git restore dirty.txt`, `git reset added.txt && git clean -f added.txt`, `git add -A && git rm -f untracked.txt`, `git reset --merge`,
			`git restore --source=other untracked.txt`, `git restore -SW -s other untracked.txt`, `git checkout other -- fresh/file.txt`,
		},
		"absent": {
			`mv dirty.txt b.txt && git checkout b.txt`, `echo x >>b.txt && git checkout b.txt`, `echo x >>link.txt && git restore a.txt`,
			`sed -i s/a/b/ src/one.go; git restore src`, `mv dirty.txt docs; git clean -f docs`, `tar xf x.tar; git restore a.txt`,
			`echo >"src/$(date +%s).go"; git restore src`, `cat dirty.txt >>a.txt; rm a.txt`, `git mv dirty.txt new && git rm -f new`,
			`git stash pop && git checkout -- b.txt`, `git stash apply; git restore docs`,
			`git reset HEAD~1 && git checkout -- docs`, `git reset --soft other; git restore -SW b.txt`, `git update-ref HEAD other; git rm -f b.txt`,
			`git reset && git restore staged.txt`, `git reset HEAD staged.txt; git restore staged.txt`, `git restore --staged . && git restore staged.txt`,
			`git rm --cached a.txt && git clean -f a.txt`,
			`git add -N untracked.txt && git restore untracked.txt`,
			`git checkout other -- conf`, `git restore -s other conf`, `git rm -f $(git diff --name-only)`,
		},
		"false": {
			`git status && git checkout -- a.txt`, `npm test; git checkout a.txt`, `git stash && git checkout main`, `git stash pop && git checkout other`,
			`make >out.log 2>"$LOG"; git restore src`, `make >log-$(date +%s); git restore src`, `mkdir src/new; rm src/one.go; git restore src`,
			`git stash && git pull && git restore a.txt`, `git checkout other -- b.txt; git checkout HEAD b.txt`,
			`git reset && git restore a.txt`, `git reset HEAD a.txt; git restore staged.txt`, `git add -A && git commit -m x && git restore conf`,
			`git checkout HEAD -- conf`, `git restore -s other src`, `git checkout other -- fresh/missing.txt`, `git rm -f a.txt`,
			`git worktree add ../new && cd ../new && git restore dirty.txt`,
		},
	} {
		for _, line := range lines {
			if got := unsavedAtEnd(d, line); got != want {
				t.Errorf("%s: %s, want %s", line, got, want)
			}
		}
	}
}

func TestAWorktreeThatTheLineAddsSharesItsHistory(t *testing.T) {
	d := newDesk(t)
	for line, want := range map[string]string{
		`git worktree add $TMPDIR/w docs && cd $TMPDIR/w && git stash clear`:                         ".git/**",
		`git worktree add -b x $TMPDIR/w; git -C $TMPDIR/w/src branch -D main`:                       ".git/**",
		`git worktree add ../w; git worktree move ../w $TMPDIR/v; git -C $TMPDIR/v stash clear`:      ".git/**",
		`w=$(mktemp -d); git worktree add "$w"; cd "$w"; git reflog expire --all`:                    ".git/**",
		`w=$(mktemp -d); v=$(mktemp -d); git worktree add "$w"; git -C "$v" stash clear`:             "$T/tmp.*/.git/**",
		`mkdir $TMPDIR/w; echo "gitdir: $PWD/.git" >$TMPDIR/w/.git; git -C $TMPDIR/w branch -D main`: ".git/**",
	} {
		effects := d.of(Call{Line: line}).Effects
		if got := d.short(effects[len(effects)-1].Path); got != want {
			t.Errorf("%s: writes %s, want %s", line, got, want)
		}
	}
}
