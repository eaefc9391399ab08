package topics

import (
	"reflect"

	"github.com/patchbay-host/patchbay/registry"
)

// Input is the payload of a hook that runs in a pipeline.
type Input interface {
	Payload
	AppendJSON(to []byte) []byte
}

// The generated AppendJSON methods are made of these. Each adds one member to an
// open object. Key has its quotes and its colon.

func appendKey(to []byte, key string) []byte {
	if to[len(to)-1] != '{' {
		to = append(to, ',')
	}
	return append(to, key...)
}

func appendString(to []byte, key, value string) []byte {
	return registry.AppendString(appendKey(to, key), value)
}

func appendValue[T any](to []byte, key string, value T) []byte {
	return append(appendKey(to, key), registry.MustEncode(value)...)
}

func appendUnlessZero[T any](to []byte, key string, value T) []byte {
	if reflect.ValueOf(&value).Elem().IsZero() {
		return to
	}
	return appendValue(to, key, value)
}
