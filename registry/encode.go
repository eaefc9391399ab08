package registry

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Encode is json.Marshal without the escaping of <, > and &, which only makes
// text longer and harder to read. It encodes nil as an empty object.
func Encode(value any) (json.RawMessage, error) {
	if value == nil {
		return emptyObject, nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// MustEncode is Encode for values that cannot fail to encode.
func MustEncode(value any) json.RawMessage {
	encoded, err := Encode(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// AppendString appends s as JSON. A plain one, as ids are, costs no encoder.
func AppendString(to []byte, s string) []byte {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(to, MustEncode(s)...)
	}
	return append(append(append(to, '"'), s...), '"')
}

var emptyObject = json.RawMessage("{}")

func orEmpty(object json.RawMessage) json.RawMessage {
	if len(object) == 0 {
		return emptyObject
	}
	return object
}
