package manifests

import (
	"cmp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// unset is the library's value for a bound that a schema does not state.
const unset = -1

func (c *checker) checkObject(s *jsonschema.Schema, object map[string]any, covered evaluated) (f fault) {
	if s.MinProperties != unset && len(object) < s.MinProperties {
		f.add(c.faultf("minimum %d properties allowed, but found %d properties", s.MinProperties, len(object)))
	}
	if s.MaxProperties != unset && len(object) > s.MaxProperties {
		f.add(c.faultf("maximum %d properties allowed, but found %d properties", s.MaxProperties, len(object)))
	}
	if missing := c.missing(object, s.Required); missing != nil {
		f.add(c.faultf("missing properties: %s", strings.Join(missing, ", ")))
	}
	for key, part := range object {
		c.spendOn(key)
		f.add(c.checkKey(s, key))
		f.add(c.checkMember(s, key, part, covered))
		f.add(c.checkDependents(s, object, key, covered))
	}
	return f
}

// missing returns those of keys that object lacks, quoted.
func (c *checker) missing(object map[string]any, keys []string) (missing []string) {
	for _, key := range keys {
		c.spendOn(key)
		if _, present := object[key]; !present {
			missing = append(missing, quoted(key))
		}
	}
	return missing
}

func (c *checker) checkKey(s *jsonschema.Schema, key string) (f fault) {
	if s.PropertyNames != nil {
		f.add(c.checkPart(s.PropertyNames, member(key), key))
	}
	if s.RegexProperties && !c.hasFormat(key, "regex") {
		f.add(c.faultf("patternProperty %s is not valid regex", quoted(key)))
	}
	return f
}

func (c *checker) checkMember(s *jsonschema.Schema, key string, part any, covered evaluated) (f fault) {
	described := false
	if named := s.Properties[key]; named != nil {
		described = true
		f.add(c.checkPart(named, member(key), part))
	}
	for pattern, matching := range s.PatternProperties {
		if c.match(pattern, key) {
			described = true
			f.add(c.checkPart(matching, member(key), part))
		}
	}
	if described || s.AdditionalProperties != nil {
		covered.add(member(key))
	}
	if described {
		return f
	}
	switch additional := s.AdditionalProperties.(type) {
	case *jsonschema.Schema:
		return c.checkPart(additional, member(key), part)
	case bool:
		if !additional {
			return c.faultf("unknown key %s", quoted(key))
		}
	}
	return ""
}

// checkDependents applies what s asks of an object that has key.
func (c *checker) checkDependents(s *jsonschema.Schema, object map[string]any, key string, covered evaluated) (f fault) {
	olderKeys, _ := s.Dependencies[key].([]string)
	for _, keys := range [][]string{olderKeys, s.DependentRequired[key]} {
		for _, other := range c.missing(object, keys) {
			f.add(c.faultf("property %s is required, if %s property exists", other, quoted(key)))
		}
	}
	olderSchema, _ := s.Dependencies[key].(*jsonschema.Schema)
	for _, dependent := range []*jsonschema.Schema{olderSchema, s.DependentSchemas[key]} {
		if dependent != nil {
			f.add(c.check(dependent, object, covered))
		}
	}
	return f
}

func (c *checker) checkList(s *jsonschema.Schema, list []any, covered evaluated) (f fault) {
	if s.MinItems != unset && len(list) < s.MinItems {
		f.add(c.faultf("minimum %d items required, but found %d items", s.MinItems, len(list)))
	}
	if s.MaxItems != unset && len(list) > s.MaxItems {
		f.add(c.faultf("maximum %d items required, but found %d items", s.MaxItems, len(list)))
	}
	if s.UniqueItems {
		f.add(c.checkUnique(list))
	}
	if s.Contains != nil {
		f.add(c.checkContains(s, list, covered))
	}
	f.add(c.checkItems(s, list, covered))
	return f
}

func (c *checker) checkUnique(list []any) fault {
	indexes := map[string]int{}
	for i, part := range list {
		canonical := string(c.appendCanonical(nil, part))
		if earlier, seen := indexes[canonical]; seen {
			return c.faultf("items at index %d and %d are equal", earlier, i)
		}
		indexes[canonical] = i
	}
	return ""
}

func (c *checker) checkContains(s *jsonschema.Schema, list []any, covered evaluated) (f fault) {
	var ofItems fault
	fitting := 0
	for i, part := range list {
		found := c.checkPart(s.Contains, item(i), part)
		ofItems.add(found)
		if found == "" {
			fitting++
		}
		if found == "" && s.ContainsEval {
			covered.add(item(i))
		}
	}
	if fitting < s.MinContains {
		f.add(cmp.Or(ofItems, c.faultf("valid must be >= %d, but got %d", s.MinContains, fitting)))
	}
	if s.MaxContains != unset && fitting > s.MaxContains {
		f.add(c.faultf("valid must be <= %d, but got %d", s.MaxContains, fitting))
	}
	return f
}

func (c *checker) checkItems(s *jsonschema.Schema, list []any, covered evaluated) (f fault) {
	tuple, rest := s.PrefixItems, s.Items2020
	switch older := s.Items.(type) {
	case *jsonschema.Schema:
		rest = older
	case []*jsonschema.Schema:
		tuple = older
		rest, _ = s.AdditionalItems.(*jsonschema.Schema)
	}
	allowsMore, saysSo := s.AdditionalItems.(bool)
	if saysSo && !allowsMore && len(list) > len(tuple) {
		f.add(c.faultf("only %d items are allowed, but found %d items", len(tuple), len(list)))
	}
	for i, part := range list {
		switch {
		case i < len(tuple):
			f.add(c.checkPart(tuple[i], item(i), part))
		case rest != nil:
			f.add(c.checkPart(rest, item(i), part))
		case allowsMore:
			c.spend(1)
		default:
			return f
		}
		covered.add(item(i))
	}
	return f
}
