package programs

import (
	"cmp"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// The subcommands of Git that can move a branch away from its commits.

// forceBranch writes the history. MovedTo is "" for a commit that is not here yet.
func (r repository) forceBranch(branch, movedTo string) {
	if r.Has("--dry-run") {
		return
	}
	write := Access{Do: Write, Path: r.someBelow(r.history)}
	branch, movedTo = unknown.WithoutDoubt(branch), unknown.WithoutDoubt(movedTo)
	isFromHead := strings.HasPrefix(movedTo, "HEAD") || strings.HasPrefix(movedTo, "@")
	if unknown.In(movedTo) || isFromHead && r.found && r.IsAltered(Switched, r.top) {
		movedTo = ""
	}
	if r.found && branch != "" && !unknown.In(branch) {
		write.DropsCommits = r.DropsCommits(r.top, branch, movedTo)
	}
	r.Touch(write)
}

// forceBranchOf is for an option that names a branch to make or reset, as checkout's -B does.
func (r repository) forceBranchOf(option, start string) {
	if r.Has(option) {
		r.forceBranch(r.Value(option), cmp.Or(start, "HEAD"))
	}
}

func (r repository) branch() {
	renames := r.Has("-M", "-C") || r.Has("--force") && r.Has("--move", "--copy")
	switch {
	case len(r.Operands) == 0, r.Has("--list", "--delete", "-D"):
		r.listsOrWrites()
	case renames && len(r.Operands) == 1:
		r.forceBranch(r.operand(0), "HEAD")
	case renames:
		r.forceBranch(r.operand(1), r.operand(0))
	case r.Has("--force"):
		r.forceBranch(r.operand(0), cmp.Or(r.operand(1), "HEAD"))
	default:
		r.writesHistory()
	}
}

// updateRef may also move the branch away from under the files, as a reset does.
func (r repository) updateRef() {
	if branch, isBranch := strings.CutPrefix(r.operand(0), "refs/heads/"); isBranch && len(r.Operands) > 1 && !r.Has("-d") {
		r.forceBranch(branch, r.operand(1))
	} else {
		r.writesHistory()
	}
	if len(r.Operands) > 1 || r.Has("-d", "--stdin") {
		r.alter(Written, nil)
	}
}

// fetch forces a branch with a refspec such as +main:main.
func (r repository) fetch() {
	r.writesHistory()
	for _, refspec := range skip(r.Operands, 1) {
		_, destination, _ := strings.Cut(refspec, ":")
		branch := strings.TrimPrefix(destination, "refs/heads/")
		isForced := r.Has("--force") || strings.HasPrefix(refspec, "+")
		if isForced && branch != "" && !strings.HasPrefix(branch, "refs/") {
			r.forceBranch(branch, "")
		}
	}
}
