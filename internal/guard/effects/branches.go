package effects

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// After a branch, a variable has each value that some way through gives it. A
// command that uses such a variable is walked once for each.

// mostChoices bounds the variables of one command that are tried like that.
const mostChoices = 3

// andOr takes each command to succeed, unless it is a test or a || follows it.
func (w *walker) andOr(last *syntax.BinaryCmd, s scope) stream {
	links := chain(last)
	start, before := s.shell.variables, s.shell.folders
	out := stream{}.merge(w.statement(links[0].X, s))
	previous := links[0].X
	var skipping []*binding // the variables at each test that may skip what follows
	s.conditional = true
	var tested presenceTest // the last one since a ||
	for _, link := range links {
		tested = cmp.Or(w.presenceTestOf(previous, s), tested)
		if link.Op == syntax.AndStmt {
			if isTest(previous) {
				skipping = append(skipping, s.shell.variables)
			}
			before = s.shell.folders
			out = out.merge(w.statement(link.Y, tested.after(true, s)))
		} else {
			fallback := tested.after(false, s).subshell()
			fallback.shell.folders = before
			if w.isInMissedFolder(s) {
				w.export(fallback, "PWD", s.shell.missedFrom)
			}
			out = out.merge(w.statement(link.Y, fallback))
			s.shell.folders.follow(before, fallback.shell.folders)
			if leaves(link.Y) {
				s.shell.missedFrom = ""
			} else {
				w.join(s, start, fallback.shell.variables)
			}
			skipping, tested = nil, presenceTest{}
		}
		previous = link.Y
	}
	w.join(s, start, skipping...)
	return out
}

// programOf is the first word of a simple command, or "".
func programOf(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// isTest reports whether a statement is one that people expect to fail.
func isTest(statement *syntax.Stmt) bool {
	switch statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	tests := []string{"[", "test", "false", "grep", "cmp", "diff", "which", "type", "command"}
	return statement.Negated || slices.Contains(tests, programOf(statement))
}

// leaves reports whether nothing runs after a statement.
func leaves(statement *syntax.Stmt) bool {
	if block, ok := statement.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		statement = block.Stmts[len(block.Stmts)-1]
	}
	return slices.Contains([]string{"exit", "return", "continue", "break"}, programOf(statement))
}

func (w *walker) isInMissedFolder(s scope) bool { return s.shell.missedFrom != "" }

// goOnAfterMissedFolder is for "cd typo; rm -r *", which deletes where the shell was.
func (w *walker) goOnAfterMissedFolder(s scope) {
	if w.isInMissedFolder(s) && !s.shell.exitsOnError {
		stayed := s.subshell()
		w.export(stayed, "PWD", s.shell.missedFrom)
		w.join(s, s.shell.variables, stayed.shell.variables)
	}
	s.shell.missedFrom = ""
}

// alternatives walks the branches of an if or a case, which all start alike.
type alternatives struct {
	*walker
	scope scope
	start process
	ends  []*binding
	out   stream
}

func (w *walker) alternatives(s scope) *alternatives {
	s.conditional = true
	return &alternatives{walker: w, scope: s, start: *s.shell}
}

func (a *alternatives) branch(body []*syntax.Stmt) {
	s, own := a.scope, a.start
	s.shell = &own
	a.out = a.out.merge(a.nested(body, s))
	a.scope.shell.folders.follow(a.start.folders, own.folders)
	if len(body) == 0 || !leaves(body[len(body)-1]) {
		a.ends = append(a.ends, own.variables)
	}
}

// end is told whether one of the branches is always taken.
func (a *alternatives) end(exhaustive bool) stream {
	if exhaustive && len(a.ends) > 0 {
		a.scope.shell.variables = a.ends[0]
	}
	a.join(a.scope, a.start.variables, a.ends...)
	return a.out
}

func (w *walker) ifClause(clause *syntax.IfClause, s scope) stream {
	branches, hasElse := w.alternatives(s), false
	for ; clause != nil; clause = clause.Else {
		hasElse = len(clause.Cond) == 0
		var tested presenceTest
		if len(clause.Cond) == 1 {
			tested = w.presenceTestOf(clause.Cond[0], s)
		}
		untested := branches.scope
		branches.scope = tested.after(true, untested)
		branches.branch(slices.Concat(clause.Cond, clause.Then))
		branches.scope = tested.after(false, untested)
	}
	return branches.end(hasElse)
}

func (w *walker) caseClause(clause *syntax.CaseClause, s scope) stream {
	w.substitutions(clause.Word, s)
	branches, hasDefault := w.alternatives(s), false
	passedOver := w.itemsPassedOver(clause, s)
	for i, item := range clause.Items {
		for _, pattern := range item.Patterns {
			w.substitutions(pattern, s)
			hasDefault = hasDefault || pattern.Lit() == "*"
		}
		if passedOver[i] { // its commands are still listed
			muted := s.subshell()
			muted.muted = true
			w.nested(item.Stmts, muted)
		} else {
			branches.branch(item.Stmts)
		}
	}
	return branches.end(hasDefault)
}

// itemsPassedOver tells which items are surely not taken by a case that sorts a file by its name.
func (w *walker) itemsPassedOver(clause *syntax.CaseClause, s scope) []bool {
	passedOver := make([]bool, len(clause.Items))
	fallsThrough := slices.ContainsFunc(clause.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break })
	name := w.spell(clause.Word, unquotedNoGlob, s).value()
	if at := w.locate(name, false, s); fallsThrough || name == "" || !at.sure || !at.known || w.disk.Stat(at.path).Kind <= disk.Missing {
		return passedOver
	}
	isTaken := false
	for i, item := range clause.Items {
		passedOver[i] = true
		wasTaken := isTaken
		for _, written := range item.Patterns {
			pattern := written.Lit()
			isPlain := pattern != "" && !strings.ContainsAny(pattern, `\[(<~^#`) && !unknown.In(pattern) && w.spend(len(pattern)*len(name))
			// The shell may have been told to ignore case.
			mayMatch := !isPlain || disk.MatchText(strings.ToLower(pattern), strings.ToLower(name))
			passedOver[i] = passedOver[i] && (wasTaken || !mayMatch)
			isTaken = isTaken || isPlain && disk.MatchText(pattern, name)
		}
	}
	return passedOver
}

// undecided returns a variable with several possible values that a simple command uses, or nil.
func (w *walker) undecided(statement *syntax.Stmt, s scope) *binding {
	_, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall && statement.Cmd != nil || s.choices >= mostChoices {
		return nil
	}
	source := s.sourceOf(statement)
	for _, name := range w.joined {
		if !w.spend(1 + len(source)/nodeCost) {
			return nil
		}
		if name == "PWD" || strings.Contains(source, "$"+name) || strings.Contains(source, "${"+name) {
			if b := w.lookUp(s.shell.variables, name); len(b.choices) > 1 {
				return &b
			}
		}
	}
	return nil
}

func (w *walker) eachChoice(statement *syntax.Stmt, variable *binding, s scope) (out stream) {
	start := *s.shell
	var ends []*binding
	for i, choice := range variable.choices {
		trial, own := s, start
		trial.shell, trial.choices, trial.again = &own, s.choices+1, s.again || i > 0
		w.assignList(trial, variable.name, choice)
		out = out.merge(w.statement(statement, trial))
		ends = append(ends, own.variables)
		*s.shell = own
	}
	w.join(s, start.variables, ends...)
	return out
}
