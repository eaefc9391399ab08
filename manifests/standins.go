package manifests

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/pattern"
)

// standIns holds the patterns of one schema that only ECMAScript can read. The
// library knows only Go's, so it is given a word in the place of each.
type standIns map[string]*pattern.ECMAScript

// withStandIns returns source as the library is to see it. A pattern that is
// valid in neither syntax stays, for the library to report. So does one that is too
// complex, of which the error tells; it may be in a part that nothing uses.
func withStandIns(source []byte) ([]byte, standIns, error) {
	if !bytes.Contains(source, []byte(`"pattern`)) {
		return source, nil, nil
	}
	var schema any
	_ = newDecoder(source).Decode(&schema) // compiling reports what is not JSON
	// No pattern can hold the digest of the schema that it is in.
	digest := sha256.Sum256(source)
	words := standIns{}
	var tooComplex error
	replacePatterns(schema, func(written string) string {
		if pattern.Size(written) > 0 {
			return written
		}
		compiled, err := pattern.CompileECMAScript(written)
		if errors.Is(err, pattern.ErrComplex) {
			tooComplex = fmt.Errorf("the pattern %s is too complex; use fewer groups, and capture nothing in a lookaround that repeats", quoted(written))
		}
		if err != nil {
			return written
		}
		word := fmt.Sprintf("%xx%dx", digest[:16], len(words))
		words[word] = compiled
		return word
	})
	if len(words) > 0 {
		source, _ = json.Marshal(schema) // it came from JSON
	}
	return source, words, tooComplex
}

// restore puts the patterns back in a message of the library's.
func (words standIns) restore(message string) string {
	for word, p := range words {
		message = strings.ReplaceAll(message, word, shortened(p.String()))
	}
	return message
}

// replacePatterns looks under unknown keywords too, since a reference can make any
// object a schema. It leaves alone the values that a document is compared with.
func replacePatterns(schema any, replace func(string) string) {
	if list, isList := schema.([]any); isList {
		for _, each := range list {
			replacePatterns(each, replace)
		}
	}
	object, _ := schema.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		members, _ := object[keyword].(map[string]any)
		names := slices.Sorted(maps.Keys(members))
		switch keyword {
		case "const", "enum":
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			for _, name := range names {
				replacePatterns(members[name], replace)
			}
		default:
			replacePatterns(object[keyword], replace)
		}
		if written, isString := object[keyword].(string); isString && keyword == "pattern" {
			object[keyword] = replace(written)
		}
		if keyword == "patternProperties" {
			for _, name := range names {
				member := members[name]
				delete(members, name)
				members[replace(name)] = member
			}
		}
	}
}
