package rules

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/manifests"
)

// Mistake is what is wrong with a file of rules.
type Mistake struct {
	// Line is 0 if it is about the whole file.
	Line    int
	Message string
}

func (m *Mistake) Error() string {
	if m.Line == 0 {
		return m.Message
	}
	return fmt.Sprintf("line %d: %s", m.Line, m.Message)
}

// InFile turns a [*Mistake] into the problem of a named file, and leaves any other error as it is.
func InFile(name string, err error) error {
	m, isMistake := errors.AsType[*Mistake](err)
	if !isMistake {
		return err
	}
	problem := manifests.Problem{File: name, Message: m.Message}
	if m.Line > 0 {
		problem.Place = strconv.Itoa(m.Line)
	}
	return manifests.Problems{problem}
}

func mistake(line int, format string, args ...any) *Mistake {
	return &Mistake{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Parse reads a file of rules, and checks each against its examples. Unless ctx
// has ended, an error is a [*Mistake].
func Parse(ctx context.Context, file []byte, bounds *limits.Limits) (*Set, error) {
	if len(file) > bounds.RulesBytes {
		return nil, mistake(0, "the file is larger than %s; split it into several plugins", text.Size(int64(bounds.RulesBytes)))
	}
	document, err := Decode(file)
	if err != nil {
		return nil, err
	}
	return document.Rules(ctx, bounds)
}

// Document is a file that is valid TOML.
type Document struct {
	// Text is the file as UTF-8.
	Text   []byte
	Values map[string]any
}

// Decode is the first half of [Parse], for a file that has more than rules.
func Decode(file []byte) (Document, error) {
	file, err := text.Decode(file)
	if err != nil || !utf8.Valid(file) || slices.Contains(file, 0) {
		return Document{}, mistake(0, "the file is not UTF-8; save it as UTF-8")
	}
	document := Document{Text: file}
	if err := toml.Unmarshal(file, &document.Values); err != nil {
		return Document{}, syntaxMistake(err, file)
	}
	return document, nil
}

// Rules is the second half, once Values has no other key. If ctx ends before all
// the examples are checked, it returns the rules with that error.
func (d Document) Rules(ctx context.Context, bounds *limits.Limits) (*Set, error) {
	tables, err := d.tables(bounds)
	if err != nil {
		return nil, err
	}
	p := parser{bounds: bounds, firstLines: map[string]int{}}
	all := make([]*rule, len(tables))
	for i, t := range tables {
		all[i], err = p.rule(t)
		if err != nil {
			return nil, err
		}
		all[i].index = i
		if ctx.Err() != nil {
			continue
		}
		if err := checkExamples(ctx, all[i], t, bounds); err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	set := newSet(all)
	set.mostOthers = bounds.OtherObjections
	return set, ctx.Err()
}

// table is one [[rule]] as it is written. Its keys are in lower case.
type table struct {
	values map[string]any
	// lines has the line of each key, and that of its heading under "".
	lines map[string]int
}

func (t table) lineOf(key string) int { return max(t.lines[key], t.lines[""]) }

func (d Document) tables(bounds *limits.Limits) ([]table, error) {
	top, lines := linesIn(d.Text)
	var written []any
	for _, key := range slices.Sorted(maps.Keys(d.Values)) {
		list, isList := d.Values[key].([]any)
		line := top[strings.ToLower(key)]
		switch {
		case !strings.EqualFold(key, "rule"):
			return nil, mistake(line, "there is no key %.80q here; the nearest is rule. Begin each rule with [[rule]]", key)
		case !isList:
			return nil, mistake(line, "begin each rule with [[rule]], in two pairs of brackets")
		case written != nil:
			return nil, mistake(line, "write [[rule]] in the same letter case each time")
		}
		written = list
	}
	if len(written) > bounds.Rules {
		return nil, mistake(0, "the file has %d rules, and the most is %d", len(written), bounds.Rules)
	}
	tables := make([]table, len(written))
	for i, value := range written {
		tables[i].lines = map[string]int{"": top["rule"]} // all that an inline table has
		if i < len(lines) {
			tables[i].lines = lines[i]
		}
		if err := tables[i].fill(value); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func (t *table) fill(value any) error {
	members, isTable := value.(map[string]any)
	if !isTable {
		return mistake(t.lineOf(""), "begin each rule with [[rule]]")
	}
	t.values = map[string]any{}
	for _, written := range slices.Sorted(maps.Keys(members)) {
		key := strings.ToLower(written)
		switch {
		case !slices.Contains(keys, key):
			return mistake(t.lineOf(key), "a rule has no key %.80q; the nearest is %s", written, text.Nearest(key, keys))
		case t.values[key] != nil:
			return mistake(t.lineOf(key), "the rule has %s twice", key)
		}
		t.values[key] = members[written]
	}
	return nil
}

func syntaxMistake(err error, file []byte) *Mistake {
	m := mistake(0, "%s", strings.TrimPrefix(err.Error(), "toml: "))
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		m.Line, _ = broken.Position()
	}
	lines := strings.Split(string(file), "\n")
	switch {
	case m.Line < 1 || m.Line > len(lines):
	case strings.ContainsAny(lines[m.Line-1], "“”‘’"):
		m.Message += "; the line has curly quotes, where TOML needs straight ones"
	case strings.Contains(lines[m.Line-1], "\u00a0"):
		m.Message += "; the line has a no-break space, where TOML needs a plain one"
	case strings.Contains(m.Message, "escape"):
		m.Message += "; put a text that has a backslash in 'single quotes'"
	}
	return m
}

// linesIn finds the keys of a valid file: those at its top, and those of each [[rule]].
func linesIn(file []byte) (top map[string]int, rules []map[string]int) {
	top = map[string]int{}
	current, line, counted := top, 1, 0
	var p unstable.Parser
	for p.Reset(file); p.NextExpression(); {
		expression := p.Expression()
		parts := expression.Key()
		parts.Next()
		key, offset := strings.ToLower(string(parts.Node().Data)), int(parts.Node().Raw.Offset)
		line += strings.Count(string(file[counted:offset]), "\n")
		counted = offset
		switch {
		case expression.Kind == unstable.KeyValue:
			current[key] = line
		case expression.Kind == unstable.ArrayTable && key == "rule" && parts.IsLast():
			current = map[string]int{"": line}
			top[key], rules = line, append(rules, current)
		default:
			top[key], current = line, map[string]int{}
		}
	}
	return top, rules
}
