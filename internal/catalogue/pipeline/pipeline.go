// Package pipeline is what passes between the host's pipeline of plugins and
// the providers that put questions to it.
package pipeline

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
)

// Asker puts a question to every plugin that has its hook, in order, and
// combines their replies as the hook's entry in the catalogue says.
type Asker interface {
	Ask(context.Context, Question) Answer
}

// Question is one call of a hook that returns something.
type Question struct {
	// Input names the hook, by its type.
	Input topics.Input
	// Text is the body, for a hook that has one.
	Text string
	// Depth counts the jobs and plugin calls that led to the question.
	Depth int
}

// Answer is what the plugins made of a question.
type Answer struct {
	// Text is the body as the last plugin left it.
	Text string
	// Runs has an entry for each plugin that has the hook, asked or not.
	Runs []registry.HookRun
}
