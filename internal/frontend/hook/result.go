package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// result is what a tool returned. Each tool has a shape of its own, which Claude
// Code wants back, so the text is the strings within it, a line or more each.
type result struct {
	value any
	parts []part
}

// part is one string within a result.
type part struct {
	text    string
	replace func(string)
}

// notText are the members that say what a result is, or hold an image, or are
// for the person alone.
var notText = []string{"type", "mode", "status", "filePath", "mimeType", "media_type", "base64", "inlineData", "returnDisplay"}

func resultOf(e *event) *result {
	given := e.ToolResponse
	if given == nil {
		given = e.Error
	}
	r := &result{}
	decoder := json.NewDecoder(bytes.NewReader(given))
	decoder.UseNumber()
	_ = decoder.Decode(&r.value) // it is valid, or absent
	r.collect(r.value, func(s string) { r.value = s })
	return r
}

func (r *result) collect(value any, replace func(string)) {
	switch v := value.(type) {
	case string:
		r.parts = append(r.parts, part{v, replace})
	case []any:
		for i, item := range v {
			r.collect(item, func(s string) { v[i] = s })
		}
	case object:
		isMedia := v["type"] == "image" || v["type"] == "audio" || v["isImage"] == true
		if isMedia {
			return
		}
		for _, key := range slices.SortedFunc(maps.Keys(v), outputFirst) {
			if !slices.Contains(notText, key) {
				r.collect(v[key], func(s string) { v[key] = s })
			}
		}
	}
}

// outputFirst sorts keys, with a shell's output before its errors.
func outputFirst(a, b string) int {
	rank := func(key string) int { return slices.Index([]string{"stdout"}, key) }
	return cmp.Or(rank(b)-rank(a), strings.Compare(a, b))
}

func (r *result) filled() []part {
	return slices.DeleteFunc(slices.Clone(r.parts), func(p part) bool { return p.text == "" })
}

func (r *result) text() string {
	var texts []string
	for _, p := range r.filled() {
		texts = append(texts, p.text)
	}
	return strings.Join(texts, "\n")
}

// with returns the result, in its own shape, with another text. If that has as
// many lines, each stays where it was. Otherwise the longest part gets them all.
func (r *result) with(text string) any {
	filled := r.filled()
	lines := strings.Split(text, "\n")
	if len(filled) > 0 && len(lines) == strings.Count(r.text(), "\n")+1 {
		for _, p := range filled {
			count := strings.Count(p.text, "\n") + 1
			p.replace(strings.Join(lines[:count], "\n"))
			lines = lines[count:]
		}
		return r.value
	}
	for _, p := range filled {
		p.replace("")
	}
	if len(r.parts) > 0 {
		slices.MaxFunc(r.parts, func(a, b part) int { return len(a.text) - len(b.text) }).replace(text)
	}
	return r.value
}
