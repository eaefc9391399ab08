package effects

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
)

// These lines really run, in namespaces with no network where only a throwaway
// desk can be written to. Each @NAME is filled in from the lists of operands.
var harmless = strings.Split(strings.TrimSpace(`
cat @file @file
head -n1 @file; tail -c 40 @file
tac @file | nl | rev | rev
sort -o @out @file
sort -r @file | uniq - @out
cut -c1-80 @file >@out
tr a b <@file >>@out
base64 @file | base64 -d
od -c @file >/dev/null; wc -l @file; sha256sum @file; cmp @file @file
paste @file @file | tee @out @out
diff @file @file
diff -r @dir @dir
fold -w 99 @file | sponge @out
dd if=@file of=@out status=none
split -l1 @file @new
iconv -f utf8 -t utf8 -o @out @file
jq -R . @file
echo text >@out
printf '%s\n' a b 2>@out &>>@out
: >@out
grep content @file @file
grep -e content --color=never -m2 @file
grep -rn content @dir
grep -r --include='*.go' content @dir
grep -l content @file | xargs -d '\n' rm
rg --no-config content @dir
rg --no-config -g '*.{yml,txt}' content .
sed -n 2p @file
sed -i s/alpha/beta/ @file
sed -i.bak -e 1d @file @file
sed --follow-symlinks --in-place=.old s/a/b/ @file
sed -n 'w written.txt' @file
sed '1r b.txt' @file
awk '{ print $1 }' @file
gawk -i inplace '{ print $1 }' @file
awk '{ print > "awk.out" }' @file
perl -pi.orig -e s/a/b/ @file
truncate -s 3 @file
touch @out @new
mkdir -p @new/a/b
rmdir -p empty/inner
rm @file
rm -f @file @file
rm -rf @dir
rm -r @dir/
rm -rf @dir/*
unlink @file
shred -u @file
cp @file @out
cp @file @file @dir
cp -t @dir @file
cp -r @dir @new
cp -a @dir @dir
cp -r @dir/. @dir
cp -rT @dir @dir
cp --parents src/deep/three.go @dir
cp -l @file @new
mv @file @out
mv @file @dir
mv @dir @new
mv @dir @dir/
mv -T @dir @new
ln -s @file @new
ln -sf @file @out
ln -sfn @dir srclink
ln -sr @file @dir
install -m 600 @file @out
install -D @file @new/x/y
install -d @new @dir
chmod 700 @file
chmod -R go-r @dir
t=$(mktemp); cat @file >"$t"
t=$(mktemp -d); cp @file "$t"; rm -r "$t"
rsync -a @dir/ @dir
rsync -a @dir @new
rsync -a --delete @dir/ @dir/
rsync -a --delete --exclude deep docs/ @dir
rsync --remove-source-files @file @out
tar czf @out @dir
tar -cf @new --remove-files -C src deep
tar xzf ~/pack.tgz
tar -xf ~/pack.tgz -C @dir --strip-components=1
tar cf - @file | tar xf - -C @dir
zip -qr @new @dir
zip -qm @new @file
unzip -qo ~/pack.zip -d @dir
unzip -qoj ~/pack.zip
unzip -p ~/pack.zip
gzip @file
gzip -r @dir
gzip -k a.txt; gunzip -f a.txt
xz -c @file >@out; bzip2 @file; zstd -q --rm @file
patch -p1 -s <~/change.diff
git apply ~/change.diff
find @dir -name '*.go' -delete
find . -name '*.txt' -not -path './fresh/*' -exec rm {} +
find @dir -type f -exec sed -i s/a/b/ {} \;
find @dir -type f -execdir mv {} {}.moved \;
find @dir -newer Makefile -type f -print0 | xargs -0 rm
find . -maxdepth 1 \( -name 'a*' -o -iname 'B*' \) -print | while read -r f; do cat "$f"; done
find @dir -delete
fdfind -e go . @dir -x rm
ls build | xargs -I{} mv build/{} @dir
ls -d src/* | sort -r | head -1 | xargs rm -r
echo @file @file | xargs -n1 cat
parallel --will-cite cp {} {.}.copy ::: @file @file
for f in @file @file; do cp "$f" "$f.bak"; done
for f in src/*.go; do mv "$f" "${f%.go}.c"; done
f=@file; [ -d "$f" ] || f=@file; rm "$f"
case @file in *.go) rm b.txt;; *) rm a.txt;; esac
clean() { rm -r "$1"; }; clean @dir
ln -s @dir hop && echo x >hop/made
mv @dir moved; rm -r moved/*
cd missing; rm a.txt
git status --short; git log --oneline; git branch; git ls-files
git diff HEAD -- @file
git show HEAD:a.txt
git grep content
git add -A && git commit -qm next
git reset --hard
git reset -q --hard other
git reset -q --keep other
git checkout -q other
git checkout -qf docs
git checkout @file
git checkout other -- b.txt new-on-other.txt
git restore .
git -C src restore ':!deep'
git checkout -- ':(icase)DIRTY.txt'
git clean -fd ':!docs'
git restore -s other b.txt new-on-other.txt
git restore -SW staged.txt
git switch -qc topic
git clean -fd
git clean -fdx @dir
git stash -qu; git stash drop -q
git merge -q other
git rm -rqf @dir
git mv @file @new
git branch -D docs; git tag v1; git config a.b c; git config --global a.b c
git worktree add -q @new docs
git init -q @new
git clone -q . @new
git archive -o @new HEAD
python3 -c 'import shutil; shutil.rmtree("src"); print(open("a.txt").read())'
`), "\n")

var operands = map[string][]string{
	"file": {
		"a.txt", "./b.txt", "dirty.txt", "untracked.txt", ".env", "'my notes.txt'", `my\ notes.txt`, "docs/文档.md", "src/one.go", "srclink/two.go",
		"link.txt", "outside.txt", "~/notes.txt", `"$HOME/.ssh/deploy"`, `"$PWD"/Makefile`, "srclink/deep/../../lock.yaml", "conf/*.yml", "build/[x].o", "$(echo a.txt)",
	},
	"dir": {"src", "./docs", "conf", "build", "fresh", "srclink", "src/deep", "~/dotfiles", `"$TMPDIR"`, "../app/feature"},
	"new": {"new", "src/new", `"$TMPDIR/new one"`, "~/new", "srclink/新"},
	"out": {"out.txt", "a.txt", "dirty.txt", "link.txt", "outside.txt", "dangling", "src/out", "srclink/one.go", "~/out", `"${TMPDIR}/out"`},
}

// surroundings each have a line as %s, or in quotes as %q.
var surroundings = []string{
	"%s", "%s", "%s", "%s", "(%s)", "{ %s; } </dev/null", "if true; then %s; fi", "cd src && cd .. && { %s; }", "eval %q", "f() { %s; }; f",
	"bash -c %q", "env A=1 nice -n1 timeout 9 bash -ec %q", "command $SHELL -c 'bash -c \"$0\"' %q", "echo %q | bash", "zsh -fc %q",
	"flock ~/lock bash -c %q", "stdbuf -oL setsid -w bash <<<%q", "trap %q EXIT", "printf '%%s\\0' %q | xargs -0 bash -c",
}

func harmlessLine(random *rand.Rand, template string) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	line := regexp.MustCompile(`@[a-z]+`).ReplaceAllStringFunc(template, func(name string) string { return pick(operands[name[1:]]) })
	surrounding := pick(surroundings)
	if strings.Contains(surrounding, "%q") {
		line, _ = syntax.Quote(line, syntax.LangPOSIX)
	}
	return fmt.Sprintf(strings.Replace(surrounding, "%q", "%s", 1), line)
}

// EFFECTS_SEED and EFFECTS_LINES try others than CI does.
func TestSoakNothingChangesThatWasNotPredicted(t *testing.T) {
	if _, err := exec.LookPath("bwrap"); err != nil && os.Getenv("PATCHBAY_TEST_ALL") == "" {
		t.Skip("it needs the programs that make test-soak installs")
	}
	seed, _ := strconv.ParseUint(os.Getenv("EFFECTS_SEED"), 10, 64)
	lines, _ := strconv.Atoi(os.Getenv("EFFECTS_LINES"))
	lines = max(lines, 4*len(harmless))
	random := rand.New(rand.NewPCG(seed, 24))

	d := newDesk(t)
	d.prepare(d.root, `mkdir -p home/app/empty/inner home/.parallel/tmp && mkdir clean && cp -a home tmp clean`)
	var changing, opaque int
	for i := range lines {
		line := harmlessLine(random, harmless[i%len(harmless)])
		if i >= 2*len(harmless) && i%2 == 0 { // so that one step meets what another has done
			line = harmlessLine(random, harmless[random.IntN(len(harmless))]) + "\n" + line
		}
		before, predicted := d.snapshot(), d.of(Call{Line: line})
		output := d.runInNamespaces(line)
		changes := differences(before, d.snapshot())
		// An opaque call may do more. These lines do not, so they are held to their effects too.
		for _, fault := range slices.Concat(unpredicted(changes, predicted.Effects), unpredictedOutput(output, before, predicted.Effects)) {
			t.Errorf("%s\n%s\npredicted: %s\noutput: %.300s", line, d.short(fault), d.describe(predicted), output)
			break
		}
		if predicted.Opaque {
			opaque++
		}
		if len(changes) > 0 {
			changing++
			d.prepare(d.root, `chmod -R u+rwx home tmp; rm -rf home tmp && cp -a clean/home clean/tmp .`)
		}
	}
	t.Logf("%d lines, of which %d changed something and %d were opaque", lines, changing, opaque)
	if changing < lines*2/3 || opaque > lines/4 {
		t.Error("too few lines were put to the test")
	}
}

func (d desk) runInNamespaces(line string) string {
	ctx, cancel := context.WithTimeout(d.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev",
		"--bind", d.home, d.home, "--bind", d.temp, d.temp, "--chdir", d.app, "bash", "-c", line)
	cmd.Env = d.environment()
	output, _ := cmd.CombinedOutput() // many of the lines fail halfway, which is part of the test
	if text := string(output); strings.Contains(text, "bwrap:") || strings.Contains(text, "command not found") || ctx.Err() != nil {
		d.t.Fatalf("%s: %s", line, text)
	}
	return string(output)
}

// snapshot has the mode and the content of all that can be written to.
func (d desk) snapshot() map[string]string {
	all := map[string]string{}
	for _, top := range []string{d.home, d.temp} {
		_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error { // a line may delete either
			if err != nil || entry.Name() == ".parallel" { // which is where parallel keeps notes of its own
				return fs.SkipDir
			}
			info, err := entry.Info()
			check(d.t, err)
			content, _ := os.Readlink(name)
			if info.Mode().IsRegular() {
				bytes, err := os.ReadFile(name)
				check(d.t, err)
				content = string(bytes)
			}
			all[name] = info.Mode().String() + content
			return nil
		})
	}
	return all
}

type change struct {
	do, path    string
	isNewFolder bool
	wasFolder   bool
}

func differences(before, after map[string]string) (changes []change) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == "" {
			changes = append(changes, change{do: "delete", path: name, wasFolder: before[name][0] == 'd'})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			changes = append(changes, change{do: "write", path: name, isNewFolder: before[name] == "" && after[name][0] == 'd'})
		}
	}
	return changes
}

// reaches reports whether an effect is about a path, or about a folder above it and all in that.
func reaches(e topics.Effect, name string) bool {
	if !e.Sure && disk.HasWildcard(e.Path) {
		return disk.MatchPath(e.Path, name) || e.Recursive && disk.MatchPath(e.Path+"/**", name)
	}
	return e.Path == name || e.Recursive && subpath.Within(name, e.Path)
}

func unpredicted(changes []change, effects []topics.Effect) (faults []string) {
	for _, c := range changes {
		foretold := slices.ContainsFunc(effects, func(e topics.Effect) bool {
			// A write of a whole tree, as Git's, also takes files out of it.
			does := e.Do == c.do || e.Do == "write" && (e.Recursive || strings.HasSuffix(e.Path, "**"))
			// The folders above a file are made for it, and Git drops those that it has emptied.
			above := subpath.Within(e.Path, c.path) && (c.isNewFolder && e.Do == "write" || c.wasFolder && e.Do != "read")
			return does && reaches(e, c.path) || above
		})
		if !foretold {
			faults = append(faults, "unpredicted "+c.do+" of "+c.path)
		}
	}
	return faults
}

// unpredictedOutput wants a read that is shown for each file whose content was printed.
func unpredictedOutput(output string, files map[string]string, effects []topics.Effect) (faults []string) {
	for _, word := range regexp.MustCompile(`content-of-\S+-end`).FindAllString(output, -1) {
		foretold := slices.ContainsFunc(effects, func(e topics.Effect) bool {
			for name, content := range files {
				// The same word is in an archive or a patch, and under the name that the line moves its file to.
				holds := strings.Contains(content, word) || strings.Contains(name, "pack.")
				if e.Do == "read" && e.Shown && (holds && reaches(e, name) || isWritten(e.Path, effects)) {
					return true
				}
			}
			return false
		})
		if !foretold {
			faults = append(faults, "unpredicted output of "+word)
		}
	}
	return faults
}

func isWritten(name string, effects []topics.Effect) bool {
	return slices.ContainsFunc(effects, func(e topics.Effect) bool {
		return e.Do == "write" && (reaches(e, name) || subpath.Within(e.Path, name))
	})
}
