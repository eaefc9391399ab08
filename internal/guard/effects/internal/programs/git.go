package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/options"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

const (
	logOptions = "-n|--max-count= -S= -G= -L= -U[=] --since|--after= --until|--before= --author= --grep= --format[=] --output=output " +
		"-p|-u|--patch --stat|--numstat|--shortstat|--name-status|--quiet|-s --name-only"
	commitOptions = "-m|--message= -F|--file=read -C= -c= -s -X= --author= --date= --fixup= --onto= -x|--exec="
	// The options below are listed so that guards find each under all its names.
	forceOptions  = "-f|--force -n|--dry-run -q|--quiet "
	branchOptions = "-d|--delete -D -m|--move -M -c|--copy -C -l|--list --contains= --merged[=] --sort= -u|--set-upstream-to= --unset-upstream"
	pathOptions   = "-p|--patch --ours --theirs --conflict= --pathspec-from-file=read "
)

func versionControl() rows {
	return rows{"git": {
		Options: "-C=folder -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path[=]",
		Opaque:  true,
		Does:    gitAlias,
		Subcommands: rows{
			"rev-list ls-tree describe shortlog show-ref for-each-ref merge-base check-ignore name-rev count-objects cherry version help": git("", nil),

			"status ls-files":     git("", repository.printsFiles),
			"rev-parse":           git("--show-toplevel", repository.revParse),
			"log whatchanged":     git(logOptions, repository.log),
			"show diff diff-tree": git(logOptions, repository.showsFiles),
			"blame cat-file":      git("-L=", repository.showsFiles),
			"grep":                git(searchOptions+"-L|--files-without-match --name-only", repository.grep),

			"prune repack pack-refs":  git(forceOptions, repository.writesHistory),
			"add stage":               git(forceOptions+"-N|--intent-to-add --pathspec-from-file=read", repository.add),
			"update-index":            git(forceOptions, repository.rewritesIndex),
			"update-ref symbolic-ref": git("-d -m=", repository.updateRef),

			"branch":       git(forceOptions+branchOptions, repository.branch),
			"tag":          git(forceOptions+"-d|--delete -l|--list -m|--message= -F|--file=read --contains= --sort=", repository.listsOrWrites),
			"remote notes": git("", repository.listsOrWrites),
			"reflog":       git("-n|--dry-run --expire= --expire-unreachable= --all", repository.listsOrWrites),
			"config":       git("--global --system -f|--file= -l|--list|--get|--get-all|--get-regexp --unset|--unset-all|-e|--edit --type=", repository.config),

			"commit": hooked(git(commitOptions, repository.writesHistory)),
			"fetch":  hooked(git("-f|--force --dry-run --depth= -j|--jobs= --filter=", repository.fetch)),
			"gc":     hooked(git("--prune[=] --aggressive", repository.writesHistory)),
			"push": hooked(git(forceOptions+"-d|--delete --mirror --prune --force-with-lease[=] --force-if-includes --follow-tags -o|--push-option= --repo=",
				repository.writesHistory)),

			"merge pull cherry-pick revert am sparse-checkout": hooked(git(commitOptions, repository.writesTree)),
			"filter-branch filter-repo":                        hooked(git("--analyze --dry-run --version --tree-filter= --index-filter= --env-filter= --msg-filter=", repository.writesTree)),

			"rebase":    hooked(git(commitOptions, repository.rebase)),
			"bisect":    hooked(leading(git("", repository.bisect))),
			"submodule": hooked(leading(git("", repository.submodule))),
			"stash":     git("-m|--message= -u|--include-untracked -a|--all -p|--patch", repository.stash),

			"reset":          git("--hard --soft --mixed --merge --keep -p|--patch --pathspec-from-file=read", repository.reset),
			"checkout":       hooked(git(pathOptions+"-f|--force -b= -B= --orphan= -m|--merge --detach", repository.checkout)),
			"switch":         hooked(git("-f|--force|--discard-changes -c|--create= -C|--force-create= --orphan= --conflict=", repository.switchBranch)),
			"restore":        git(pathOptions+"-s|--source= -S|--staged -W|--worktree", repository.restore),
			"checkout-index": git("-f|--force -a|--all --prefix=", repository.checkoutIndex),
			"read-tree":      git("--reset -u --prefix=", repository.readTree),
			"clean":          git(forceOptions+"-i|--interactive -e|--exclude= -x -X", repository.clean),
			"rm":             git(forceOptions+"--cached -r --pathspec-from-file=read", repository.remove),
			"mv":             git(forceOptions, repository.move),
			"apply":          git("-p= -R|--reverse --check|--stat|--numstat|--summary --cached --index|-3|--3way --directory= --reject", repository.apply),
			"worktree":       git(forceOptions+"-b= -B= --reason=", repository.worktree),
			"init":           git("-b|--initial-branch= --template= --bare --separate-git-dir=write --object-format=", repository.init),
			"clone":          hooked(git("-b|--branch= --depth= -o|--origin= -c|--config= --filter= --reference= -j= --template= --bare|--mirror", repository.clone)),
			"archive":        git("-o|--output=output --format= --prefix= --remote=", repository.archive),
		},
	}}
}

// git is the row of a subcommand.
func git(own options.Syntax, does func(repository)) Program {
	return Program{Options: own, Does: func(c *Call) {
		if c.Outer.Has("-c", "--config-env", "--exec-path") { // a setting may name a program
			c.Opaque()
		}
		if does != nil && !c.Has("--help") {
			does(repositoryOf(c))
		}
	}}
}

// hooked is for a subcommand that often runs a repository's hooks, or reaches another machine.
func hooked(row Program) Program {
	row.Opaque = true
	return row
}

func leading(row Program) Program {
	row.Leading = true
	return row
}

// gitAlias follows one that the line itself defines.
func gitAlias(c *Call) {
	for _, setting := range c.Values("-c") {
		name, value, _ := strings.Cut(setting, "=")
		if !strings.EqualFold(name, "alias."+c.operand(0)) {
			continue
		}
		args := skip(c.rest(), 1)
		if script, isScript := strings.CutPrefix(value, "!"); isScript {
			c.RunScript(script+` "$@"`, append([]string{"git"}, valuesOf(args)...))
		} else {
			c.Run(slices.Concat(Words("git"), Words(splitQuoted(value)...), args))
		}
	}
}

func (r repository) printsFiles() { r.Print(r.someBelow(".") + "\n") }

func (r repository) revParse() {
	if !r.Has("--show-toplevel") {
		r.Print(r.madeFrom())
	} else if real, ok := r.Locate(r.top, true); ok {
		r.Print(real + "\n")
	}
}

func (r repository) log() {
	if r.Has("--patch", "-L") {
		r.showsFiles()
		return
	}
	r.output(r.madeFrom())
}

// showsFiles reads the operands that are files, or that name one in a commit, as HEAD:a.go does.
func (r repository) showsFiles() {
	if r.Has("--name-only") && !r.Has("--output") {
		r.printsFiles()
		return
	}
	var contents []string
	for i, operand := range r.Operands {
		_, name, inCommit := strings.Cut(operand, ":")
		switch {
		case isExclusion(operand), r.Has("--stat", "--name-only"):
		case inCommit && strings.HasPrefix(name, "./"), inCommit && strings.HasPrefix(name, "../"):
			contents = append(contents, r.read(name))
		case inCommit:
			contents = append(contents, r.read(join(r.top, name)))
		case i >= len(r.Operands)-len(r.AfterDashes), r.kind(operand) > disk.Missing, r.namesFileByItsLook(operand):
			contents = append(contents, r.ReadTree(operand, nil))
		}
	}
	r.output(r.madeFrom(contents...))
}

func (r repository) grep() {
	names := slices.DeleteFunc(slices.Clone(r.searched()), isExclusion)
	r.search(orElse(names, "."), nil)
}

func (r repository) listsOrWrites() {
	lists := len(r.Operands) == 0 && !r.Has("--set-upstream-to", "--unset-upstream") || r.Has("--list") ||
		slices.Contains([]string{"show", "list", "get-url"}, r.operand(0)) && r.Outer.Operands[0] != "branch" && r.Outer.Operands[0] != "tag"
	if !lists {
		r.writesHistory()
	}
}

func (r repository) config() {
	switch reads := r.Has("--list") || len(r.Operands) < 2 && !r.Has("--unset") || r.operand(0) == "get" || r.operand(0) == "list"; {
	case reads:
	case r.Has("--file"):
		r.change(r.Value("--file"))
	case r.Has("--global"):
		r.change(cmp.Or(r.Variable("HOME"), r.madeFrom()) + "/.gitconfig")
	case r.Has("--system"):
		r.change("/etc/gitconfig")
	default:
		r.change(r.history + "/config")
	}
}

func (r repository) rebase() {
	r.writesTree()
	for _, script := range r.Values("--exec") {
		r.RunScript(script, nil)
	}
}

func (r repository) bisect() {
	r.writesTree()
	if r.operand(0) == "run" {
		r.Run(r.rest()[1:])
	}
}

func (r repository) submodule() {
	switch r.operand(0) {
	case "", "status", "summary":
	case "foreach":
		r.ChangeFolder(r.someBelow(r.top))
		r.RunScript(strings.Join(options.Syntax("").ParseLeading(r.Operands[1:]).Operands, " "), nil)
	default:
		r.writesTree()
	}
}

func (r repository) stash() {
	switch r.operand(0) {
	case "list", "show":
	case "drop", "clear", "create", "store":
		r.writesHistory()
	case "pop", "apply", "branch":
		r.writesTree()
		r.alter(Written, nil)
	default:
		r.writesTree()
	}
}

func (r repository) apply() {
	files, spelledOut := r.diffIn(r.readAll(r.Operands))
	if r.Has("--check") {
		return
	}
	if r.Has("--cached", "--index") {
		r.writesHistory()
	}
	if r.Has("--reject") {
		r.Opaque()
	}
	inTree := func(name string) string {
		if name == "" {
			return ""
		}
		return path.Join(r.top, r.Value("--directory"), stripped(name, cmp.Or(r.Value("-p"), "1")))
	}
	for i := 0; i < len(files) && !r.Has("--cached"); i++ {
		files[i].Path, files[i].MovedTo = inTree(files[i].Path), inTree(files[i].MovedTo)
		r.patchFile(files[i], spelledOut)
	}
}

func (r repository) worktree() {
	switch r.operand(0) {
	case "list":
		return
	case "add":
		r.Opaque()
		r.Touch(Access{Do: Write, Path: r.someBelow(r.operand(1)), FromHistory: true})
		r.AddWorktree(r.operand(1), r.history)
		r.forceBranchOf("-B", r.operand(2))
	case "move":
		if top, history := r.AddedWorktree(r.operand(1)); top != "" {
			r.AddWorktree(r.operand(2), history)
		}
		r.Call.move(transfer{r.operand(1), r.operand(2)})
	case "remove":
		r.Touch(Access{Do: Delete, Path: r.operand(1), Recursive: true, Unsaved: new(r.Has("--force"))})
	}
	r.writesHistory()
}

func (r repository) init() {
	folder := cmp.Or(r.operand(0), ".")
	if !r.Has("--bare") {
		folder = join(folder, ".git")
	}
	r.Touch(Access{Do: Write, Path: r.someBelow(folder)})
}

func (r repository) clone() {
	source := strings.TrimSuffix(strings.TrimRight(r.operand(0), "/"), "/.git")
	name := strings.TrimSuffix(source[strings.LastIndexAny(source, "/:")+1:], ".git")
	if unknown.In(name) {
		name = r.someName()
	}
	folder := cmp.Or(r.operand(1), name)
	r.Touch(Access{Do: Write, Path: r.someBelow(folder)})
	r.Touch(Access{Do: Write, Path: r.someBelow(join(folder, ".git"))})
}

func (r repository) archive() { r.output(r.madeFrom()) }
