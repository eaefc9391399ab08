// Package portable rewrites a JSON Schema in the few keywords that MCP clients
// and models' APIs all take, since one schema that they dislike makes them refuse
// every tool. The result says less than the original, which the host enforces.
//
// These are refused somewhere, and so never written:
//   - anyOf, oneOf, allOf, enum or not at the top (Anthropic's and OpenAI's APIs);
//   - a property's name outside [A-Za-z0-9_.-]{1,64} at the top (Anthropic's);
//   - an array without items, or an object without properties (OpenAI's);
//   - $ref, a list of types, an enum of anything but strings, or a required
//     name that is no property (Google's);
//   - true or false for a property's schema, and whatever Ajv reads otherwise than
//     the host: $id, $schema, prefixItems, pattern, format, multipleOf (the official
//     TypeScript client, which checks answers by draft 7).
package portable

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/registry"
)

const (
	// maxDepth is how many levels of values and alternatives are described.
	maxDepth = 12
	// textBytes bounds a description or an enum, so that one cannot take the room of all else.
	textBytes = 8000
	// remarkBytes is how much a description tells of the keywords that were left out.
	remarkBytes = 1000
)

// nameAtTop is what Anthropic's API takes as the name of a tool's parameter.
// It is compiled when needed, since that would be a fiftieth of every command's start.
var nameAtTop = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]{1,64}$`) })

// Input returns the form of a schema that guides a model, in at most limit bytes.
// What the keywords cannot say is in the descriptions.
func Input(schema json.RawMessage, limit int) json.RawMessage {
	return fit(schema, limit, func(s *shape) keywords {
		s.types = []string{"object"}
		return writer{forModel: true}.write(s, nameAtTop().MatchString)
	})
}

// Output returns a form that every valid answer fits, also with a member added,
// in at most limit bytes. It is nil unless the answer is always an object, as MCP demands.
func Output(schema json.RawMessage, limit int) json.RawMessage {
	return fit(schema, limit, func(s *shape) keywords {
		if !slices.Equal(s.types, []string{"object"}) {
			return nil
		}
		return writer{}.write(s, anyName)
	})
}

// fit writes as many levels of schema as there is room for.
func fit(schema json.RawMessage, limit int, write func(*shape) keywords) json.RawMessage {
	var document any
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	_ = decoder.Decode(&document) // no schema is one that takes anything

	for depth := maxDepth; depth > 0; depth-- {
		r := newReader(document, limit)
		s := r.read(document, r.root, depth)
		if r.room < 0 {
			continue
		}
		written := write(s)
		if written == nil {
			return nil
		}
		if encoded := registry.MustEncode(written); len(encoded) <= limit {
			return encoded
		}
	}
	if written := write(&shape{}); written != nil {
		return registry.MustEncode(written)
	}
	return nil
}
