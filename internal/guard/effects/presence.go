package effects

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// presenceTest asks whether a file is there, as in "[ -f .env ] || cp .env.example .env",
// where the copy replaces nothing. The zero value stands for any other statement.
type presenceTest struct {
	real    string
	negated bool
}

var presenceOperators = []string{"-e", "-f", "-s"}

func (w *walker) presenceTestOf(statement *syntax.Stmt, s scope) presenceTest {
	name, negated := testedFile(statement)
	if name == nil {
		return presenceTest{}
	}
	at := w.locate(w.spell(name, unquotedNoGlob, s).value(), true, s)
	if !at.known {
		return presenceTest{}
	}
	return presenceTest{at.path, negated != statement.Negated}
}

// after returns the scope of what runs once the test has succeeded, or failed.
func (t presenceTest) after(succeeded bool, s scope) scope {
	if t.real != "" && succeeded == t.negated {
		s.absent = append(slices.Clip(s.absent), t.real)
	}
	return s
}

// testedFile returns nil unless a statement tests for one file, and for nothing else.
func testedFile(statement *syntax.Stmt) (name *syntax.Word, negated bool) {
	if clause, ok := statement.Cmd.(*syntax.TestClause); ok {
		return testedInBrackets(clause.X)
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil, false
	}
	var args []*syntax.Word
	switch program := programOf(statement); {
	case (program == "ls" || program == "stat") && len(call.Args) == 2:
		return call.Args[1], false
	case program == "test":
		args = call.Args[1:]
	case program == "[" && len(call.Args) > 1:
		args = call.Args[1 : len(call.Args)-1]
	}
	if len(args) > 0 && args[0].Lit() == "!" {
		args, negated = args[1:], true
	}
	if len(args) != 2 || !slices.Contains(presenceOperators, args[0].Lit()) {
		return nil, false
	}
	return args[1], negated
}

func testedInBrackets(expression syntax.TestExpr) (name *syntax.Word, negated bool) {
	for {
		test, ok := expression.(*syntax.UnaryTest)
		switch {
		case ok && test.Op == syntax.TsNot:
			expression, negated = test.X, !negated
		case ok && slices.Contains(presenceOperators, test.Op.String()):
			name, _ = test.X.(*syntax.Word)
			return name, negated
		default:
			return nil, false
		}
	}
}
