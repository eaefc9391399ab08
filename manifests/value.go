package manifests

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

const (
	// valuesAtOnce is the most that are decoded without a look at the context.
	valuesAtOnce = 20_000
	// Units of work: for a token of JSON, and for an exact fraction of any size.
	unitsPerToken, unitsPerNumber = 16, 256
)

func newDecoder(document []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber() // 64-bit integers are compared exactly
	return decoder
}

// decode reads a document whose census has been taken, so it is valid.
func (w *work) decode(document []byte, counted census) (value any) {
	w.spend(len(document) / bytesPerUnit)
	if counted.values > valuesAtOnce {
		return (&tokenReader{work: w, decoder: newDecoder(document)}).value()
	}
	_ = newDecoder(document).Decode(&value)
	return value
}

// tokenReader decodes a valid document. It is slower than Decode, but can be
// interrupted, and sees the keys that appear twice.
type tokenReader struct {
	work     *work
	decoder  *json.Decoder
	repeated *string // the first such key
}

func (r *tokenReader) next() json.Token {
	r.work.spend(unitsPerToken)
	token, _ := r.decoder.Token()
	return token
}

func (r *tokenReader) value() any {
	switch token := r.next(); token {
	case json.Delim('['):
		list := []any{}
		for r.decoder.More() {
			list = append(list, r.value())
		}
		r.next()
		return list
	case json.Delim('{'):
		object := map[string]any{}
		for r.decoder.More() {
			key, _ := r.next().(string)
			if _, seen := object[key]; seen && r.repeated == nil {
				r.repeated = new(key)
			}
			object[key] = r.value()
		}
		r.next()
		return object
	default:
		return token
	}
}

func typeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

func isContainer(value any) bool { return typeOf(value) == "array" || typeOf(value) == "object" }

func (w *work) fraction(number json.Number) *big.Rat {
	w.spend(unitsPerNumber)
	exact, _ := new(big.Rat).SetString(string(number))
	return exact
}

func (w *work) isInteger(number json.Number) bool {
	return !strings.ContainsAny(string(number), ".eE") || w.fraction(number).IsInt()
}

func (w *work) sortedKeys(object map[string]any) []string {
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int {
		w.spendOn(a)
		return strings.Compare(a, b)
	})
}

// equal takes 1 and 1.0 for the same, as JSON Schema does.
func (w *work) equal(a, b any) bool {
	w.spend(1)
	if typeOf(a) != typeOf(b) {
		return false
	}
	if s, isString := b.(string); isString {
		w.spendOn(s)
		return a == b
	}
	return bytes.Equal(w.appendCanonical(nil, a), w.appendCanonical(nil, b))
}

// appendCanonical writes the same bytes for two values only if they are equal.
func (w *work) appendCanonical(to []byte, value any) []byte {
	w.spend(1)
	switch v := value.(type) {
	case bool:
		to = strconv.AppendBool(to, v)
	case json.Number:
		to, _ = w.fraction(v).AppendText(to) // it cannot fail
	case string:
		w.spendOn(v)
		to = strconv.AppendInt(append(to, '"'), int64(len(v)), 10)
		to = append(append(to, ':'), v...)
	case []any:
		to = append(to, '[')
		for _, item := range v {
			to = w.appendCanonical(to, item)
		}
		to = append(to, ']')
	case map[string]any:
		to = append(to, '{')
		for _, key := range w.sortedKeys(v) {
			to = w.appendCanonical(w.appendCanonical(to, key), v[key])
		}
		to = append(to, '}')
	}
	return append(to, ',')
}
