package manifests

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Schema is a JSON Schema, of draft 2020-12 unless it says otherwise.
type Schema struct {
	source json.RawMessage    // compact
	types  map[string]*Schema // what "#/types/NAME" refers to, in the catalogue
	owner  *Catalogue         // sets its bounds

	once     sync.Once
	compiled *jsonschema.Schema // nil if every value, or every object, is valid
	err      error

	weighed  sync.Once
	load     load
	tooHeavy error
}

// UnmarshalJSON keeps the schema's text, to be compiled when first needed.
func (s *Schema) UnmarshalJSON(source []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, source)
	s.source = compact.Bytes()
	return err
}

// MarshalJSON returns a schema that stands alone: see [Schema.JSON].
func (s *Schema) MarshalJSON() ([]byte, error) { return s.JSON(), nil }

// Source returns the schema as it was written, less white space.
func (s *Schema) Source() json.RawMessage { return s.source }

var typeReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{"\$ref":"#/types/(\w+)"\}`)
})

// JSON returns the schema with the catalogue's types written out in place.
func (s *Schema) JSON() json.RawMessage {
	if s.types == nil {
		return s.source
	}
	return typeReference().ReplaceAllFunc(s.source, func(reference []byte) []byte {
		if named := s.types[string(typeReference().FindSubmatch(reference)[1])]; named != nil {
			return named.JSON()
		}
		return reference // and Compile reports it
	})
}

const (
	anyValue  = `{}`
	anyObject = `{"type":"object"}`
)

// Compile reports whether the schema is one. Validate calls it.
func (s *Schema) Compile() error {
	s.once.Do(func() {
		if string(s.source) != anyValue && string(s.source) != anyObject {
			s.compiled, s.err = compile(s.JSON())
		}
	})
	return s.err
}

var errOutsideReference = errors.New("a schema may not refer to another document; copy what it needs into $defs")

func compile(source []byte) (_ *jsonschema.Schema, err error) {
	defer func() { // the library panics on some patterns and references
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%v", crash)
		}
	}()
	const url = "patchbay:///schema.json"
	compiler := jsonschema.NewCompiler()
	// By default the compiler reads local files, and quotes them in errors.
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errOutsideReference }
	if err := compiler.AddResource(url, bytes.NewReader(source)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(url)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return nil, describe(invalid)
	} else if err != nil {
		return nil, errors.New(strings.NewReplacer("jsonschema: ", "", url, "").Replace(cmp.Or(errors.Unwrap(err), err).Error()))
	}
	return compiled, nil
}

// weigh refuses a compiled schema whose cost has no bound.
func (s *Schema) weigh() error {
	s.weighed.Do(func() { s.load, s.tooHeavy = weigh(s.compiled, s.owner.Bounds().SchemaNodes) })
	return s.tooHeavy
}

// Validate reports the first way in which document breaks the schema.
func (s *Schema) Validate(document []byte) error { return s.validate(document, false) }

// ValidateExact is Validate for a document that encoding/json will then read.
// It also refuses what that would read otherwise than it was validated: a key
// that appears twice, and one of the schema's in another letter case.
func (s *Schema) ValidateExact(document []byte) error { return s.validate(document, true) }

func (s *Schema) validate(document []byte, exact bool) error {
	if err := cmp.Or(s.Compile(), s.weigh()); err != nil {
		return err
	}
	limits := s.owner.Bounds()
	counted, err := takeCensus(document, limits.JSONDepth)
	if err != nil {
		return err
	}
	if s.load.steps(counted.values, len(document)) > limits.SchemaSteps {
		return fmt.Errorf("%d values in %d bytes are too many to check against this schema; send fewer, or simplify the schema", counted.values, len(document))
	}
	if s.compiled == nil {
		if string(s.source) == anyObject && !IsObject(document) {
			return errors.New("expected an object")
		}
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber() // 64-bit integers are compared exactly
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	err = s.compiled.Validate(value)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return describe(invalid)
	}
	if err != nil || !exact {
		return err
	}
	if countMembers(value) != counted.members {
		return fmt.Errorf("the key %.80q appears twice; keep one", repeatedKey(document))
	}
	return checkSpelling(s.compiled, value)
}

// describe picks one cause. The library reports them in map order, so they are
// sorted to make the same input always give the same words.
func describe(invalid *jsonschema.ValidationError) error {
	var causes []string
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		for _, cause := range e.Causes {
			collect(cause)
		}
		if len(e.Causes) > 0 {
			return
		}
		message := e.Message
		if names, ok := strings.CutPrefix(message, "additionalProperties "); ok {
			unknown := strings.Split(strings.TrimSuffix(names, " not allowed"), ", ")
			message = "unknown key " + slices.Min(unknown)
		}
		if e.InstanceLocation != "" {
			message = strings.ReplaceAll(e.InstanceLocation[1:], "/", ".") + ": " + message
		}
		causes = append(causes, message)
	}
	collect(invalid)
	return errors.New(text.CutBytes(slices.Min(causes), 500))
}
