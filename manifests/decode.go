package manifests

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/internal/base/text"
)

// Decode reads a JSON file that a person wrote into the struct that to points
// at. Unlike encoding/json it refuses keys that are unknown, repeated or in
// another letter case, and its error, [Problems], gives the place of each fault.
func (c *Catalogue) Decode(file string, document []byte, to any) error {
	r := &report{file: file}
	document, err := text.Decode(document)
	if err == nil {
		err = CheckJSON(document, c.Bounds().JSONDepth)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		r.addf(position(document, int(syntax.Offset)), "%v; write plain JSON, without comments or trailing commas", err)
	} else if err != nil && !utf8.Valid(document) {
		r.addf("", "the file is not UTF-8; save it as UTF-8")
	} else if err != nil {
		r.addf("", "%v; simplify it", err)
	} else {
		r.decodeValue("$", bytes.TrimSpace(document), reflect.ValueOf(to).Elem())
	}
	return r.err()
}

func position(document []byte, offset int) string {
	before := document[:max(offset-1, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func (r *report) decodeValue(place string, value json.RawMessage, to reflect.Value) {
	_, decodesItself := to.Addr().Interface().(json.Unmarshaler)
	switch kind := to.Kind(); {
	case kind == reflect.Pointer && string(value) != "null":
		to.Set(reflect.New(to.Type().Elem()))
		r.decodeValue(place, value, to.Elem())
	case kind == reflect.Struct && !decodesItself && value[0] == '{':
		r.decodeStruct(place, value, to)
	case kind == reflect.Slice && !decodesItself && value[0] == '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // the document is valid
		to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
		for i, item := range items {
			r.decodeValue(fmt.Sprintf("%s[%d]", place, i), item, to.Index(i))
		}
	default:
		if err := json.Unmarshal(value, to.Addr().Interface()); err != nil {
			r.addf(place, "%.40s does not fit here; write %s", text.Line(string(value)), expected(to.Type(), err))
		}
	}
}

func (r *report) decodeStruct(place string, object json.RawMessage, to reflect.Value) {
	var keys, seen []string
	for field := range to.Type().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // the document is valid, so none of these fails
	for decoder.More() {
		token, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		key, _ := token.(string)
		switch field, at := slices.Index(keys, key), place+"."+text.CutBytes(text.Line(key), 80); {
		case key == "$schema" && place == "$": // for editors
		case field < 0:
			r.unknown(at, "key", key, keys)
		case slices.Contains(seen, key):
			r.addf(at, "the key appears twice; keep one")
		default:
			seen = append(seen, key)
			r.decodeValue(at, value, to.Field(field))
		}
	}
}

func expected(t reflect.Type, err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "it as documented (" + err.Error() + ")"
	}
	if t.Kind() == reflect.Map && mismatch.Type != t {
		return "an object in which each value is " + expected(mismatch.Type, err)
	}
	switch t.Kind() {
	case reflect.String:
		return "a string in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list in square brackets"
	case reflect.Struct, reflect.Map:
		return "an object in braces"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
