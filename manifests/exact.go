package manifests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A schema sees the last of two equal keys, and tells "level" from "LEVEL".
// encoding/json merges the two, and takes either for a field's name. What
// follows finds the documents on which they would disagree.

// countMembers counts the keys that survived decoding.
func countMembers(value any) (count int) {
	switch v := value.(type) {
	case map[string]any:
		for _, member := range v {
			count += 1 + countMembers(member)
		}
	case []any:
		for _, item := range v {
			count += countMembers(item)
		}
	}
	return count
}

// repeatedKey finds, in a valid document, the first key that its object already has.
func repeatedKey(document []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber() // so that no number is too large
	key, _ := findRepeat(decoder)
	return key
}

func findRepeat(decoder *json.Decoder) (key string, found bool) {
	opening, _ := decoder.Token()
	if _, isContainer := opening.(json.Delim); !isContainer {
		return "", false
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key, _ := token.(string)
			if seen[key] {
				return key, true
			}
			seen[key] = true
		}
		if key, found := findRepeat(decoder); found {
			return key, true
		}
	}
	_, _ = decoder.Token() // the closing one
	return "", false
}

// checkSpelling refuses a key that differs only in letter case from one that
// the schema describes at the same place.
func checkSpelling(schema *jsonschema.Schema, value any) error {
	return checkSpellingAt([]*jsonschema.Schema{schema}, value)
}

func checkSpellingAt(schemas []*jsonschema.Schema, value any) error {
	if len(schemas) == 0 {
		return nil
	}
	switch v := value.(type) {
	case map[string]any:
		return checkObject(withAlternatives(schemas), v)
	case []any:
		schemas = withAlternatives(schemas)
		for i, item := range v {
			if err := checkSpellingAt(schemasOfItem(schemas, i), item); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkObject(schemas []*jsonschema.Schema, object map[string]any) error {
	var named map[string]string // by folded name; made only if some key is not among them
	var first map[string]string // the same for the object's own keys
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.Properties[key] != nil }) {
			if named == nil {
				named = foldedNames(schemas)
			}
			if meant, found := named[fold(key)]; found && !slices.ContainsFunc(schemas, naming(key)) {
				return errSpelling(key, meant)
			}
		}
		// Between two schemas, or beside a pattern, one of two twins could go unchecked.
		if len(schemas) > 1 || len(schemas[0].PatternProperties) > 0 {
			if first == nil {
				first = map[string]string{}
			}
			twin, found := first[fold(key)]
			if found && slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return describes(s, key) != describes(s, twin) }) {
				return errSpelling(twin, key)
			}
			first[fold(key)] = key
		}
		if err := checkSpellingAt(schemasOfMember(schemas, key), object[key]); err != nil {
			return err
		}
	}
	return nil
}

func errSpelling(key, meant string) error {
	return fmt.Errorf("the key %.80q differs from %.80q only in letter case; write that", key, meant)
}

// namesIn lists the keys that s says anything about by name.
func namesIn(s *jsonschema.Schema) []string {
	names := slices.Concat(s.Required, slices.Collect(maps.Keys(s.Properties)), slices.Collect(maps.Keys(s.DependentSchemas)), slices.Collect(maps.Keys(s.Dependencies)))
	for name, others := range s.DependentRequired {
		names = append(append(names, name), others...)
	}
	return names
}

func naming(key string) func(*jsonschema.Schema) bool {
	return func(s *jsonschema.Schema) bool { return slices.Contains(namesIn(s), key) }
}

// describes reports whether s has a schema for key, by name or by pattern.
func describes(s *jsonschema.Schema, key string) bool {
	for pattern := range s.PatternProperties {
		if pattern.MatchString(key) {
			return true
		}
	}
	return s.Properties[key] != nil
}

func foldedNames(schemas []*jsonschema.Schema) map[string]string {
	folded := map[string]string{}
	for _, s := range schemas {
		for _, name := range namesIn(s) {
			folded[fold(name)] = max(folded[fold(name)], name) // the same one each time
		}
	}
	return folded
}

// fold gives the same string for any two that [strings.EqualFold] takes as equal.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, s)
}

// withAlternatives adds every schema that may apply to the same value. Weighing
// has shown that no schema leads back to itself.
func withAlternatives(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Clip(schemas)
	for i := 0; i < len(all); i++ { //nolint:intrange // the list grows meanwhile
		all = append(all, sameValue(all[i])...)
	}
	return all
}

func schemasOfMember(schemas []*jsonschema.Schema, key string) (found []*jsonschema.Schema) {
	for _, s := range schemas {
		before := len(found)
		found = appendSchemas(found, s.Properties[key])
		for pattern, matching := range s.PatternProperties {
			if pattern.MatchString(key) {
				found = append(found, matching)
			}
		}
		if len(found) == before {
			found = appendSchemas(found, s.AdditionalProperties, s.UnevaluatedProperties)
		}
	}
	return found
}

func schemasOfItem(schemas []*jsonschema.Schema, index int) (found []*jsonschema.Schema) {
	for _, s := range schemas {
		tuple := s.PrefixItems
		if older, isTuple := s.Items.([]*jsonschema.Schema); isTuple {
			tuple = older
		}
		found = appendSchemas(found, s.Contains)
		if index < len(tuple) {
			found = append(found, tuple[index])
		} else {
			found = appendSchemas(found, s.Items, s.Items2020, s.AdditionalItems, s.UnevaluatedItems)
		}
	}
	return found
}

// appendSchemas skips the keywords that are absent, or hold no single schema.
func appendSchemas(to []*jsonschema.Schema, keywords ...any) []*jsonschema.Schema {
	for _, keyword := range keywords {
		if s, _ := keyword.(*jsonschema.Schema); s != nil {
			to = append(to, s)
		}
	}
	return to
}
