package manifests

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// The library reads a schema, and resolves its references. Applying it is done
// here, because the library's Validate cannot be interrupted, and keeps every
// fault that it finds. A test holds the two to the same verdicts and words.

// faultBytes is the length of a fault.
const faultBytes = 500

// fault says how a value breaks a schema. It is "" if the value does not.
type fault string

// add keeps the fault that sorts first, so that the same input always gives the
// same words, whatever the order of its maps.
func (f *fault) add(other fault) {
	if *f == "" || other != "" && other < *f {
		*f = other
	}
}

// step leads from an object to a member, or from a list to an item.
type step struct {
	key   string
	index int // -1 for a member
}

func member(key string) step { return step{key, -1} }
func item(index int) step    { return step{index: index} }

// evaluated holds the parts of one value that some keyword has covered. It is nil
// unless unevaluatedProperties or unevaluatedItems will ask.
type evaluated map[step]bool

func (e evaluated) add(s step) {
	if e != nil {
		e[s] = true
	}
}

// checker applies a schema that has been weighed, so none leads back to itself
// for the same value.
type checker struct {
	work
	path []step // to the value being checked

	nesting, checks int // the calls of check that are under way, and in all
	verdicts        map[application]fault
}

// check applies s to value. If that fits, what s covered is added to outer.
func (c *checker) check(s *jsonschema.Schema, value any, outer evaluated) fault {
	if c.nesting == maxNesting {
		panic(stopped{errors.New("the document is nested too deeply to check against this schema; flatten it, or simplify the schema")})
	}
	c.spend(4)
	c.checks++
	c.nesting++
	f := c.checkKeywords(s, value, outer)
	c.nesting--
	return f
}

func (c *checker) checkKeywords(s *jsonschema.Schema, value any, outer evaluated) (f fault) {
	if s.Always != nil && !*s.Always {
		return c.faultf("not allowed")
	}
	if len(s.Types) > 0 && !c.hasType(value, s.Types) {
		return c.faultf("expected %s, but got %s", strings.Join(s.Types, " or "), typeOf(value))
	}
	var covered evaluated
	if outer != nil || s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil {
		covered = evaluated{}
	}
	switch v := value.(type) {
	case map[string]any:
		f = c.checkObject(s, v, covered)
	case []any:
		f = c.checkList(s, v, covered)
	case string:
		f = c.checkString(s, v)
	case json.Number:
		f = c.checkNumber(s, v)
	}
	f.add(c.checkChoices(s, value))
	f.add(c.checkCombinations(s, value, covered))
	f.add(c.checkUnevaluated(s, value, covered))
	if f == "" && outer != nil {
		c.spend(len(covered))
		maps.Copy(outer, covered)
	}
	return f
}

// checkPart applies s to the part of the current value that at leads to.
func (c *checker) checkPart(s *jsonschema.Schema, at step, part any) (f fault) {
	c.path = append(c.path, at)
	if c.recursive {
		f = c.checkOnce(s, part)
	} else {
		f = c.check(s, part, nil)
	}
	c.path = c.path[:len(c.path)-1]
	return f
}

func (c *checker) hasType(value any, types []string) bool {
	if slices.Contains(types, typeOf(value)) {
		return true
	}
	number, isNumber := value.(json.Number)
	return isNumber && slices.Contains(types, "integer") && c.isInteger(number)
}

// checkChoices applies const and enum.
func (c *checker) checkChoices(s *jsonschema.Schema, value any) (f fault) {
	isValue := func(choice any) bool { return c.equal(value, choice) }
	if len(s.Constant) > 0 && !isValue(s.Constant[0]) {
		f.add(c.choiceFault("const", s.Constant))
	}
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, isValue) {
		f.add(c.choiceFault("enum", s.Enum))
	}
	return f
}

func (c *checker) choiceFault(keyword string, choices []any) fault {
	if len(choices) == 0 {
		return c.faultf("not allowed")
	}
	if slices.ContainsFunc(choices, isContainer) {
		return c.faultf("%s failed", keyword)
	}
	listed := fmt.Appendf(nil, "%#v", choices[0])
	if len(choices) == 1 {
		return c.faultf("value must be %s", listed)
	}
	for i := 1; i < len(choices) && len(listed) < faultBytes; i++ {
		listed = fmt.Appendf(listed, ", %#v", choices[i])
	}
	return c.faultf("value must be one of %s", listed)
}

// checkCombinations applies the schemas that s names for the same value.
func (c *checker) checkCombinations(s *jsonschema.Schema, value any, covered evaluated) (f fault) {
	if s.Ref != nil {
		f.add(c.check(s.Ref, value, covered))
	}
	if s.Not != nil && c.check(s.Not, value, covered) == "" {
		f.add(c.faultf("not failed"))
	}
	for _, each := range s.AllOf {
		f.add(c.check(each, value, covered))
	}
	f.add(c.checkAnyOf(s.AnyOf, value, covered))
	f.add(c.checkOneOf(s.OneOf, value, covered))
	if s.If != nil {
		branch := s.Else
		if c.check(s.If, value, covered) == "" {
			branch = s.Then
		}
		if branch != nil {
			f.add(c.check(branch, value, covered))
		}
	}
	return f
}

// checkAnyOf tries every alternative, since each that fits may cover more.
func (c *checker) checkAnyOf(alternatives []*jsonschema.Schema, value any, covered evaluated) (f fault) {
	fits := false
	for _, alternative := range alternatives {
		found := c.check(alternative, value, covered)
		f.add(found)
		fits = fits || found == ""
	}
	if fits {
		return ""
	}
	return f
}

func (c *checker) checkOneOf(alternatives []*jsonschema.Schema, value any, covered evaluated) (f fault) {
	fitting := -1
	for i, alternative := range alternatives {
		switch found := c.check(alternative, value, covered); {
		case found != "":
			f.add(found)
		case fitting >= 0:
			return c.faultf("valid against schemas at indexes %d and %d", fitting, i)
		default:
			fitting = i
		}
	}
	if fitting >= 0 {
		return ""
	}
	return f
}

func (c *checker) checkUnevaluated(s *jsonschema.Schema, value any, covered evaluated) (f fault) {
	check := func(rest *jsonschema.Schema, at step, part any) {
		c.spendOn(at.key)
		if !covered[at] {
			f.add(c.checkPart(rest, at, part))
			covered.add(at)
		}
	}
	if object, isObject := value.(map[string]any); isObject && s.UnevaluatedProperties != nil {
		for key, part := range object {
			check(s.UnevaluatedProperties, member(key), part)
		}
	}
	if list, isList := value.([]any); isList && s.UnevaluatedItems != nil {
		for i, part := range list {
			check(s.UnevaluatedItems, item(i), part)
		}
	}
	return f
}

// faultf describes a fault of the current value, after the path to it.
func (c *checker) faultf(format string, args ...any) fault {
	var names []string
	for _, at := range c.path {
		if at.index >= 0 {
			names = append(names, strconv.Itoa(at.index))
		} else if at.key != "" {
			names = append(names, asPointer(shortened(at.key)))
		}
	}
	message := fmt.Sprintf(format, args...)
	if names != nil {
		message = strings.Join(names, ".") + ": " + message
	}
	c.spend(len(message))
	return fault(text.CutBytes(message, faultBytes))
}

// shortened keeps a little more of s than a fault has room for.
func shortened(s string) string { return text.CutBytes(s, faultBytes+8) }

// asPointer escapes a key as the fragment of a JSON Pointer does.
func asPointer(key string) string {
	return url.PathEscape(strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1"))
}

// quoted puts s between single quotes, which need no escaping in JSON.
func quoted(s string) string {
	double := strconv.Quote(shortened(s))
	inner := strings.ReplaceAll(double[1:len(double)-1], `\"`, `"`)
	return "'" + strings.ReplaceAll(inner, "'", `\'`) + "'"
}
