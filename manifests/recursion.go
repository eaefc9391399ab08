package manifests

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A schema may refer to itself for a part of its value, since a document has only
// so many levels. Such a schema cannot be written out, so it is weighed otherwise.

var (
	errEndlessSchema = errors.New("a schema may refer to itself only for a part of its value; move the $ref under properties or items")
	errDynamicRef    = errors.New("$dynamicRef and $recursiveRef are not supported; write $ref")
)

// reach lists each schema that root leads to, once, and reports whether any leads
// back to itself.
func reach(root *jsonschema.Schema) (all []*jsonschema.Schema, recursive bool) {
	open := map[*jsonschema.Schema]bool{}
	var visit func(*jsonschema.Schema)
	visit = func(s *jsonschema.Schema) {
		if isOpen, seen := open[s]; seen {
			recursive = recursive || isOpen
			return
		}
		open[s] = true
		for _, next := range slices.Concat(sameValue(s), namedParts(s), listedParts(s)) {
			visit(next)
		}
		open[s] = false
	}
	if root != nil {
		visit(root)
	}
	return slices.Collect(maps.Keys(open)), recursive
}

// recursiveLoad takes every value of a document to meet the heaviest of all.
func recursiveLoad(all []*jsonschema.Schema, nodes int) (l load, err error) {
	const open = -1
	loads := map[*jsonschema.Schema]int{}
	var here func(*jsonschema.Schema) int
	here = func(s *jsonschema.Schema) int {
		switch loads[s] {
		case open:
			err = errEndlessSchema
			return 0
		case 0:
			loads[s] = open
			total := 1 + ownWeight(s)/32
			for _, next := range sameValue(s) {
				total = min(total+here(next), nodes+1)
			}
			loads[s] = total
		}
		return loads[s]
	}
	heaviest := 0
	for _, s := range all {
		heaviest = max(heaviest, here(s))
	}
	if err == nil && max(len(all), heaviest) > nodes {
		err = errTooManyParts(nodes)
	}
	return load{here: heaviest, below: heaviest, listed: heaviest}, err
}

const (
	// maxNesting bounds the stack. Only a recursive schema has parts enough to reach it.
	maxNesting = 20_000
	// A verdict is kept if it took worthKeeping checks, until there are maxKept.
	worthKeeping, maxKept = 64, 1 << 14
)

// application is one schema applied to one list or object of a document.
type application struct {
	schema *jsonschema.Schema
	part   unsafe.Pointer // only compared
}

// checkOnce remembers its verdicts. The alternatives of a recursive schema each
// check the same parts, so that time would otherwise multiply with every level.
func (c *checker) checkOnce(s *jsonschema.Schema, part any) fault {
	if !isContainer(part) || reflect.ValueOf(part).Len() == 0 {
		return c.check(s, part, nil)
	}
	key := application{s, reflect.ValueOf(part).UnsafePointer()}
	if f, known := c.verdicts[key]; known {
		c.spend(1)
		return f
	}
	before := c.checks
	f := c.check(s, part, nil)
	if c.checks-before >= worthKeeping {
		if c.verdicts == nil || len(c.verdicts) == maxKept {
			c.verdicts = map[application]fault{}
		}
		c.verdicts[key] = f
	}
	return f
}
