package rules

import (
	"fmt"
	"reflect"
)

// conditions are the keys that decide which calls a rule stops.
var conditions = []string{"command", "options", "unless", "effect", "paths", "text", "mcp"}

// ChangesSince says which conditions differ in the rules that both sets have, one line for each. A nil set has none.
func (s *Set) ChangesSince(before *Set) (changes []string) {
	if s == nil || before == nil {
		return nil
	}
	earlier := map[string]*rule{}
	for _, r := range before.all {
		earlier[r.Rule] = r
	}
	for _, r := range s.all {
		if old := earlier[r.Rule]; old != nil {
			changes = append(changes, r.changesSince(old)...)
		}
	}
	return changes
}

func (r *rule) changesSince(old *rule) (changes []string) {
	for _, key := range conditions {
		switch value := r.written[key]; {
		case reflect.DeepEqual(value, old.written[key]):
		case value == nil:
			changes = append(changes, fmt.Sprintf("%s has no %s any more", r.Rule, key))
		default:
			changes = append(changes, fmt.Sprintf("%s has %s = %q", r.Rule, key, value))
		}
	}
	return changes
}
