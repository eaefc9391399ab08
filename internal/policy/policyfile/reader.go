package policyfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

// reader turns TOML's values into a policy's, and gives each mistake its line.
// A path is keys in lower case, each after a dot, such as .plugin.0.source.
type reader struct {
	limits *limits.Limits
	places map[string]place
}

// place is where a key is written. Value is the range of its value, if that is a text.
type place struct {
	line  int
	value unstable.Range
}

// lineOf is that of a key, or of the nearest table that holds it.
func (r reader) lineOf(path string) int {
	for path = strings.ToLower(path); path != ""; path = path[:strings.LastIndex(path, ".")] {
		if at, found := r.places[path]; found {
			return at.line
		}
	}
	return 0
}

func (r reader) mistake(path, format string, args ...any) error {
	return &rules.Mistake{Line: r.lineOf(path), Message: fmt.Sprintf(format, args...)}
}

// members returns those of a table that are among keys, in any letter case, and the first mistake.
func (r reader) members(path, what string, table map[string]any, keys ...string) (found map[string]any, err error) {
	found = map[string]any{}
	for _, written := range slices.Sorted(maps.Keys(table)) {
		switch key := strings.ToLower(written); {
		case !slices.Contains(keys, key) && err == nil:
			err = r.mistake(path+"."+key, "%s has no key %.80q; the nearest is %s", what, written, text.Nearest(text.CutBytes(key, 80), keys))
		case !slices.Contains(keys, key):
		case found[key] != nil:
			err = cmp.Or(err, r.mistake(path+"."+key, "%s has %s twice; write it in one letter case", what, key))
		default:
			found[key] = table[written]
		}
	}
	return found, err
}

// textsOf takes only a list of texts.
func textsOf(value any) (texts []string, ok bool) {
	items, isList := value.([]any)
	for _, item := range items {
		written, isText := item.(string)
		if !isText {
			return nil, false
		}
		texts = append(texts, written)
	}
	return texts, isList
}

// placesIn finds the keys of a valid file, by their paths.
func placesIn(file []byte) map[string]place {
	const deepest = 400 // bytes of a path, so that a hostile file costs little
	places, counts := map[string]place{}, map[string]int{}
	table, line, counted := "", 1, 0
	var p unstable.Parser
	for p.Reset(file); p.NextExpression(); {
		expression, path := p.Expression(), ""
		if expression.Kind == unstable.KeyValue {
			path = table
		}
		for parts := expression.Key(); parts.Next() && len(path) < deepest; {
			offset := int(parts.Node().Raw.Offset)
			line += strings.Count(string(file[counted:offset]), "\n")
			counted = offset
			path += "." + strings.ToLower(string(parts.Node().Data))
			if _, found := places[path]; !found {
				places[path] = place{line: line}
			}
		}
		switch {
		case expression.Kind == unstable.ArrayTable:
			table = fmt.Sprint(path, ".", counts[path])
			counts[path]++
			places[table] = place{line: line}
		case expression.Kind == unstable.Table:
			table = path
		case expression.Value().Kind == unstable.String:
			places[path] = place{line, expression.Value().Raw}
		}
	}
	return places
}
