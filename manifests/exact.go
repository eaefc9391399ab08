package manifests

import (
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
func (w *work) repeatedKey(document []byte) string {
	r := &tokenReader{work: w, decoder: newDecoder(document)}
	r.value()
	return *r.repeated
}

// checkSpelling refuses a key that differs only in letter case from one that
// the schemas describe at the same place.
func (w *work) checkSpelling(schemas []*jsonschema.Schema, value any) error {
	w.spend(1 + len(schemas))
	if len(schemas) == 0 {
		return nil
	}
	switch v := value.(type) {
	case map[string]any:
		return w.checkKeys(w.withAlternatives(schemas), v)
	case []any:
		schemas = w.withAlternatives(schemas)
		for i, item := range v {
			w.spend(len(schemas))
			if err := w.checkSpelling(schemasOfItem(schemas, i), item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *work) checkKeys(schemas []*jsonschema.Schema, object map[string]any) error {
	var named map[string]string // by folded name; made only if some key is not among them
	var first map[string]string // the same for the object's own keys
	for _, key := range w.sortedKeys(object) {
		w.spend(len(schemas) * (1 + len(key)/bytesPerUnit))
		if !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.Properties[key] != nil }) {
			if named == nil {
				named = w.foldedNames(schemas)
			}
			if meant, found := named[w.fold(key)]; found && !slices.ContainsFunc(schemas, w.naming(key)) {
				return errSpelling(key, meant)
			}
		}
		// Between two schemas, or beside a pattern, one of two twins could go unchecked.
		if len(schemas) > 1 || len(schemas[0].PatternProperties) > 0 {
			if first == nil {
				first = map[string]string{}
			}
			twin, found := first[w.fold(key)]
			if found && slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return w.describes(s, key) != w.describes(s, twin) }) {
				return errSpelling(twin, key)
			}
			first[w.fold(key)] = key
		}
		if err := w.checkSpelling(w.schemasOfMember(schemas, key), object[key]); err != nil {
			return err
		}
	}
	return nil
}

func errSpelling(key, meant string) error {
	return fmt.Errorf("the key %.80q differs from %.80q only in letter case; write that", key, meant)
}

// namesIn lists the keys that s says anything about by name.
func (w *work) namesIn(s *jsonschema.Schema) []string {
	names := slices.Concat(s.Required, slices.Collect(maps.Keys(s.Properties)), slices.Collect(maps.Keys(s.DependentSchemas)), slices.Collect(maps.Keys(s.Dependencies)))
	for name, others := range s.DependentRequired {
		names = append(append(names, name), others...)
	}
	w.spend(len(names))
	return names
}

func (w *work) naming(key string) func(*jsonschema.Schema) bool {
	return func(s *jsonschema.Schema) bool { return slices.Contains(w.namesIn(s), key) }
}

// describes reports whether s has a schema for key, by name or by pattern.
func (w *work) describes(s *jsonschema.Schema, key string) bool {
	for pattern := range s.PatternProperties {
		if w.match(pattern, key) {
			return true
		}
	}
	return s.Properties[key] != nil
}

func (w *work) foldedNames(schemas []*jsonschema.Schema) map[string]string {
	folded := map[string]string{}
	for _, s := range schemas {
		for _, name := range w.namesIn(s) {
			folded[w.fold(name)] = max(folded[w.fold(name)], name) // the same one each time
		}
	}
	return folded
}

// fold gives the same string for any two that [strings.EqualFold] takes as equal.
func (w *work) fold(s string) string {
	return strings.Map(func(r rune) rune {
		w.spend(1)
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, s)
}

// withAlternatives adds every schema that may apply to the same value. Weighing
// has shown that no schema leads back to itself that way.
func (w *work) withAlternatives(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	if w.recursive {
		return w.withDistinctAlternatives(schemas)
	}
	all := slices.Clip(schemas)
	for i := 0; i < len(all); i++ { //nolint:intrange // the list grows meanwhile
		w.spend(4 + len(all[i].Dependencies))
		all = append(all, sameValue(all[i])...)
	}
	return all
}

// withDistinctAlternatives is for a recursive schema, whose repeats would multiply
// with every level of the document.
func (w *work) withDistinctAlternatives(schemas []*jsonschema.Schema) (all []*jsonschema.Schema) {
	seen := map[*jsonschema.Schema]bool{}
	for queue := slices.Clip(schemas); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		w.spend(4 + len(s.Dependencies))
		if !seen[s] {
			seen[s] = true
			all = append(all, s)
			queue = append(queue, sameValue(s)...)
		}
	}
	return all
}

func (w *work) schemasOfMember(schemas []*jsonschema.Schema, key string) (found []*jsonschema.Schema) {
	for _, s := range schemas {
		before := len(found)
		found = appendSchemas(found, s.Properties[key])
		for pattern, matching := range s.PatternProperties {
			if w.match(pattern, key) {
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
