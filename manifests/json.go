package manifests

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Numbers are validated as exact fractions, which takes time and memory in
// proportion to their value's digits: 1e999999999 is a gigabyte.
const (
	maxNumberBytes    = 400
	maxExponentDigits = 3
)

// CheckJSON reports whether document is one JSON value in UTF-8, nested at
// most depth deep, and free of numbers too large to compare.
func CheckJSON(document []byte, depth int) error {
	_, err := takeCensus(document, depth)
	return err
}

// census is what a document holds.
type census struct {
	values  int // at most
	members int // of objects, as written
}

// takeCensus is CheckJSON that also counts.
func takeCensus(document []byte, depth int) (census, error) {
	if !utf8.Valid(document) {
		return census{}, errors.New("the JSON is not UTF-8")
	}
	counted, err := scanShape(document, depth)
	if err == nil && !json.Valid(document) {
		err = json.Unmarshal(document, new(json.RawMessage)) // for its error
	}
	return counted, err
}

func scanShape(document []byte, limit int) (census, error) {
	counted := census{values: 1}
	depth, number, exponent := 0, 0, -1
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case c >= '0' && c <= '9':
			if exponent >= 0 {
				exponent++
			}
			number++
			if number > maxNumberBytes || exponent > maxExponentDigits {
				return census{}, fmt.Errorf("a number has more than %d digits, or an exponent of more than %d", maxNumberBytes, maxExponentDigits)
			}
			continue
		case c == 'e' || c == 'E':
			exponent = 0
			continue
		case c == '.' || c == '+' || c == '-':
			continue
		case c == '"':
			for i++; i < len(document) && document[i] != '"'; i++ {
				if document[i] == '\\' {
					i++
				}
			}
		case c == ':':
			counted.members++
		case c == ',':
			counted.values++
		case c == '{' || c == '[':
			counted.values++
			depth++
			if depth > limit {
				return census{}, fmt.Errorf("the JSON is nested more than %d deep", limit)
			}
		case c == '}' || c == ']':
			depth--
		}
		number, exponent = 0, -1
	}
	return counted, nil
}

// IsObject reports whether a valid JSON document is an object.
func IsObject(document []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(document, " \t\r\n"), []byte("{"))
}
