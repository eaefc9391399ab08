// Package pipeline is what passes between the host's pipeline of plugins and
// the providers that put questions to it.
package pipeline

import (
	"context"
	"encoding/json"
	"time"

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
	// Subject goes with each call that a plugin makes during the hook; see [registry.HookCall].
	Subject any
	// Session, if set, is whose question it is. Sessions take turns at each plugin,
	// wait for each other outside a hook's budget, and have their overruns counted apart.
	Session string
	// Rules are asked about a tool call before any plugin is.
	Rules []NamedRules
	// Home returns the real path of the user's home. A tool call needs it.
	Home func() string
	// Depth counts the jobs and plugin calls that led to the question.
	Depth int
	// LoadWait is how long to wait for plugins that are still loading. Zero
	// means the catalogue's loadWaitMs.
	LoadWait time.Duration
	// Deadline, if set, is when the answer is due, even if the turn's limit is longer.
	Deadline time.Time
	// MaxBytes, if set, is the most input and text that any plugin is shown.
	MaxBytes int
	// SentBytes, if set, is how much of the input the session sent. The host has
	// derived the rest from that, so it does not count against MaxBytes.
	SentBytes int
	// Confined are asked after the installed plugins.
	Confined []Confined
	// Together asks for verdicts on every core at once. The answer is the same,
	// but a plugin sees the input even if an earlier one denies or changes it.
	Together bool
	// Only, if set, is the one plugin to ask for a verdict.
	Only string
	// Paused, if set, picks the plugins that give no verdict, and do not fail closed.
	Paused func(plugin string) bool
	// Excepts, if set, returns an objection with the exception that removes it, if one does.
	Excepts func(Objection) Objection
	// Revise returns the input as a verdict's change would leave it, or nil if
	// that changes nothing. Apply is called if the change is to stand. A hook
	// whose reply can change its input needs it.
	Revise func(Change) (revised topics.Input, apply func(), err error)
	// Run runs a command that a plugin has asked for. Its time is not the plugins'.
	// A hook whose reply can name one needs it.
	Run func(context.Context, RunRequest) (topics.Ran, error)
}

// Change is a plugin's wish for another input. One member is set.
type Change struct {
	Command *string         `json:"command"`
	Input   json.RawMessage `json:"input"`
}

// The decisions, from the weakest to the strongest.
const (
	None  = "none"
	Allow = "allow"
	Ask   = "ask"
	Deny  = "deny"
)

// Answer is what the plugins made of a question.
type Answer struct {
	// Text is the body as the last plugin left it. After Deny it is empty.
	Text string
	// Decision is None unless some plugin decided. Plugin is that one, or else
	// the last that changed something.
	Decision, Reason, Plugin string
	// Rule is the deciding plugin's, if it named one.
	Rule string
	// Context is what the plugins have to add to the text.
	Context string
	// Advice is what each has to tell a model, at a hook that takes advice.
	Advice []Advice
	// Runs has an entry for each plugin that has the hook, asked or not.
	Runs []registry.HookRun
	// Objections are all that stand, and Excepted those that exceptions removed.
	Objections, Excepted []Objection
	// Paused lists the plugins that were not asked for that reason. They have no run.
	Paused []string
	// Asleep lists those whose manifests do not want the call. Nor have they.
	Asleep []string
}

// Objection is the catalogue's CallObjection.
type Objection struct {
	Plugin    string `json:"plugin"`
	Rule      string `json:"rule,omitempty"`
	Decision  string `json:"decision"`
	Reason    string `json:"reason"`
	Failed    bool   `json:"failed,omitempty"`
	Exception string `json:"exception,omitempty"`
	// Once means that its exception is for one time.
	Once bool `json:"-"`
	// MayHide means that its plugin has not said whether it has others.
	MayHide bool `json:"-"`
}

// Strongest returns the first denial, or else the first ask. With neither, it is the zero value.
func Strongest(objections []Objection) (strongest Objection) {
	for _, o := range objections {
		if strongest.Decision == "" || strongest.Decision == Ask && o.Decision == Deny {
			strongest = o
		}
	}
	return strongest
}

// Denial returns the run that denied a turn, if one did.
func Denial(runs []registry.HookRun) (registry.HookRun, bool) {
	for _, run := range runs {
		if run.Decision == Deny {
			return run, true
		}
	}
	return registry.HookRun{}, false
}

// Expected is a plugin that the owner has enabled, whether or not it runs.
type Expected struct {
	ID       string
	Required bool
	// Hooks are those that it has been granted. AnyHook means that they are not
	// known until it has loaded.
	Hooks   []string
	AnyHook bool
	Loading bool
	// Failure is why it did not load.
	Failure string
}
