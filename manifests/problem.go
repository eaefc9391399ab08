package manifests

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
)

// Problem is one fault in a plugin's files.
type Problem struct {
	File string `json:"file"`
	// Place is a JSON path, or a line and column, or a line's bare number. It may be empty.
	Place string `json:"place,omitempty"`
	// Message says what is wrong and, after a semicolon, how to fix it.
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Place == "" {
		return p.File + ": " + p.Message
	}
	if _, err := strconv.Atoi(p.Place); err == nil {
		return p.File + ":" + p.Place + ": " + p.Message
	}
	return p.File + ": " + p.Place + ": " + p.Message
}

// Problems is an error of one line for each fault, always in the same order.
type Problems []Problem

// maxProblems keeps a report readable, and cheap to make.
const maxProblems = 20

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// report collects the problems of one file.
type report struct {
	file     string
	problems Problems
}

func (r *report) addf(place, format string, args ...any) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, Problem{r.file, place, fmt.Sprintf(format, args...)})
	}
}

func (r *report) unknown(place, what, name string, valid []string) {
	if len(r.problems) < maxProblems {
		r.addf(place, "unknown %s %.80q; did you mean %q?", what, name, text.Nearest(name, valid))
	}
}

func (r *report) err() error {
	if len(r.problems) == 0 {
		return nil
	}
	return r.problems
}
