// Package scenario runs the files of patchbay test: steps on a throwaway host
// with a virtual clock, and what to expect of each.
package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a scenario's zone must not depend on the machine

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Suffix ends the name of a scenario file.
const Suffix = ".scenario.json"

const hostHomeVariable = "PATCHBAY_HOME"

// Scenario is a valid scenario file.
type Scenario struct {
	Name        string            `json:"name,omitzero"`
	Settings    map[string]string `json:"settings,omitzero"`
	Withhold    []string          `json:"withhold,omitzero"`
	Checkpoints bool              `json:"checkpoints,omitzero"`
	Agent       string            `json:"agent,omitzero"`
	Now         string            `json:"now,omitzero"`
	TimeZone    string            `json:"timeZone,omitzero"`
	// Variables are those of the environment that say where things are, such as HOME.
	Variables map[string]string `json:"variables,omitzero"`
	Plugins   []Plugin          `json:"plugins,omitzero"`
	Given     Given             `json:"given,omitzero"`
	Steps     []Step            `json:"steps,omitzero"`
}

// Plugin is another one to load. Its Path is from the scenario's folder.
type Plugin struct {
	Path     string            `json:"path,omitzero"`
	Settings map[string]string `json:"settings,omitzero"`
}

// Step does at most one thing. A first step that does nothing sees the loading.
type Step struct {
	Event  string            `json:"event,omitzero"`
	Fields map[string]string `json:"fields,omitzero"`
	Turn   string            `json:"turn,omitzero"`
	// Answer is the assistant's during the step, in place of the instruction.
	Answer  *string           `json:"answer,omitzero"`
	Call    string            `json:"call,omitzero"`
	Input   json.RawMessage   `json:"input,omitzero"`
	Advance string            `json:"advance,omitzero"`
	Set     map[string]string `json:"set,omitzero"`

	Prompt string              `json:"prompt,omitzero"`
	Shell  string              `json:"shell,omitzero"`
	Tool   *client.ToolRequest `json:"tool,omitzero"`
	// Returns makes the step about what Shell or Tool returned, and not the call.
	Returns *string  `json:"returns,omitzero"`
	State   string   `json:"state,omitzero"`
	Session *Session `json:"session,omitzero"`
	// Start is the source of a session's start, and Stop the answer at a turn's end.
	Start string            `json:"start,omitzero"`
	Stop  *string           `json:"stop,omitzero"`
	Usage topics.TokenUsage `json:"usage,omitzero"`

	// Hook is one that an embedder has declared. It gets Input, and Text if it has a body.
	Hook string `json:"hook,omitzero"`
	Text string `json:"text,omitzero"`

	Given  *Given       `json:"given,omitzero"`
	Expect Expectations `json:"expect,omitzero"`
}

// Session is who a step's prompt, call or state comes from. Each member has a default.
type Session struct {
	ID        string `json:"id,omitzero"`
	Assistant string `json:"assistant,omitzero"`
	Cwd       string `json:"cwd,omitzero"`
	// Root is where it began. By default that is the Cwd of its first step.
	Root string `json:"root,omitzero"`
}

// Expectations are patterns for what a step causes. Of those left out, only
// Error, Denials, Failures and Unanswered are checked: there must be none.
type Expectations struct {
	Commands json.RawMessage `json:"commands,omitempty"`
	Executed json.RawMessage `json:"executed,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Verdict  json.RawMessage `json:"verdict,omitempty"`
	Values   json.RawMessage `json:"values,omitempty"`
	Ended    json.RawMessage `json:"ended,omitempty"`
	Jobs     json.RawMessage `json:"jobs,omitempty"`
	Logs     json.RawMessage `json:"logs,omitempty"`
	Error    json.RawMessage `json:"error,omitempty"`
	Denials  json.RawMessage `json:"denials,omitempty"`
	Failures json.RawMessage `json:"failures,omitempty"`

	Effects json.RawMessage `json:"effects,omitempty"`
	Edits   json.RawMessage `json:"edits,omitempty"`
	Opaque  json.RawMessage `json:"opaque,omitempty"`
	Runs    json.RawMessage `json:"runs,omitempty"`

	Notifications json.RawMessage `json:"notifications,omitempty"`
	Requests      json.RawMessage `json:"requests,omitempty"`
	Ran           json.RawMessage `json:"ran,omitempty"`
	Calls         json.RawMessage `json:"calls,omitempty"`
	Unanswered    json.RawMessage `json:"unanswered,omitempty"`
}

// Parse validates a scenario file. Its error is [manifests.Problems].
func Parse(c *extension.Catalogue, file string, document []byte) (*Scenario, error) {
	s := &Scenario{}
	if err := c.Decode(file, document, s); err != nil {
		return nil, err
	}
	var problems manifests.Problems
	complain := func(place string, err error) {
		if err != nil {
			problems = append(problems, manifests.Problem{File: file, Place: place, Message: err.Error()})
		}
	}
	_, err := s.start()
	complain("", err)
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		if !path.IsAbs(s.Variables[name]) {
			complain("$.variables", fmt.Errorf(`%.80s is not an absolute path; write one such as "/Users/me"`, name))
		}
	}
	complain("$.given", s.Given.check(c))
	for i, other := range s.Plugins {
		if other.Path == "" {
			complain(fmt.Sprintf("$.plugins[%d]", i), errors.New(`it has no "path"; name a plugin's folder`))
		}
	}
	if len(s.Steps) == 0 {
		complain("$.steps", fmt.Errorf("there are no steps; add one, such as %s", `{"event": "boot.click"}`))
	}
	for i, step := range s.Steps {
		complain(fmt.Sprintf("$.steps[%d]", i), step.check(c, i == 0))
		if step.Given != nil {
			complain(fmt.Sprintf("$.steps[%d].given", i), step.Given.check(c))
		}
	}
	if problems != nil {
		return nil, problems
	}
	return s, nil
}

// start is where the virtual clock begins: by default on a Monday morning in UTC.
func (s *Scenario) start() (time.Time, error) {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil {
		return time.Time{}, fmt.Errorf(`"timeZone": %.80q is unknown; write one such as "Europe/Berlin"`, s.TimeZone)
	}
	now := strings.Replace(cmp.Or(s.Now, "2026-01-05T09:00"), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, now, zone); err == nil {
			return t.In(zone), nil
		}
	}
	return time.Time{}, fmt.Errorf(`"now": %.80q is not a time; write one such as "2026-01-05T09:00"`, s.Now)
}

// environment is the scenario's variables, with the defaults.
func (s *Scenario) environment() map[string]string {
	home := cmp.Or(s.Variables["HOME"], defaultHome)
	variables := map[string]string{"HOME": home, hostHomeVariable: path.Join(home, ".local/state/patchbay"), "USER": path.Base(home)}
	maps.Copy(variables, s.Variables)
	return variables
}

// actions describes what the step does.
func (s *Step) actions() (all []string) {
	for _, action := range [][2]string{
		{"event", s.Event}, {"turn", s.Turn}, {"call", s.Call}, {"advance", s.Advance},
		{"prompt", s.Prompt}, {"shell", s.Shell}, {"state", s.State}, {"hook", s.Hook}, {"start", s.Start},
	} {
		if action[1] != "" {
			all = append(all, action[0]+" "+text.CutRunes(text.Line(action[1]), 40))
		}
	}
	if s.Tool != nil {
		all = append(all, "tool "+text.CutRunes(text.Line(s.Tool.Name), 40))
	}
	if s.Stop != nil {
		all = append(all, "stop "+text.CutRunes(text.Line(*s.Stop), 40))
	}
	if s.Set != nil {
		all = append(all, "set")
	}
	return all
}

func (s *Step) check(c *extension.Catalogue, first bool) error {
	switch count := len(s.actions()); {
	case count > 1 || count == 0 && !first:
		return fmt.Errorf(`the step does %d things; give it one of "event", "turn", "call", "advance", "set", "prompt", "shell", "tool", "start", "stop", "state" and "hook"`, count)
	case count == 0 && s.Given != nil:
		return errors.New(`this step sees the loading, which has begun by then; move its "given" to the top of the scenario`)
	case s.Fields != nil && s.Event == "":
		return fmt.Errorf(`%q has no use without "event"; add that`, "fields")
	case s.Input != nil && s.Call == "" && s.Hook == "":
		return fmt.Errorf(`%q has no use without "call" or "hook"; add one`, "input")
	case s.Text != "" && s.Hook == "":
		return fmt.Errorf(`%q has no use without "hook"; add that`, "text")
	case s.Hook != "" && !c.Own.HasHook(s.Hook):
		return fmt.Errorf("%.80q is not an embedder's own hook; name one that is in the file of --catalogue", s.Hook)
	case s.Returns != nil && s.Shell == "" && s.Tool == nil:
		return fmt.Errorf(`%q has no use without "shell" or "tool"; add one`, "returns")
	case s.Shell == "" && s.Tool == nil && (s.Expect.Effects != nil || s.Expect.Edits != nil || s.Expect.Opaque != nil):
		return errors.New(`only a "shell" or "tool" step has "effects", "edits" and "opaque" to expect`)
	case s.Session != nil && !s.isInSession():
		return fmt.Errorf(`%q has no use without "prompt", "shell", "tool", "start", "stop" or "state"; add one`, "session")
	case s.Start != "" && !slices.Contains(rehearsal.Sources, s.Start):
		return fmt.Errorf(`%.80q is no source of a start; write one of %q`, s.Start, rehearsal.Sources)
	case s.Usage != topics.TokenUsage{} && s.Stop == nil:
		return fmt.Errorf(`%q has no use without "stop"; add that`, "usage")
	case s.Event != "" && c.Event(s.Event) == nil:
		var valid []string
		for _, event := range c.Events {
			valid = append(valid, event.Name)
		}
		return fmt.Errorf("unknown event %.80q; did you mean %q?", s.Event, text.Nearest(s.Event, valid))
	}
	if d, err := time.ParseDuration(cmp.Or(s.Advance, "0")); err != nil || d < 0 {
		return fmt.Errorf(`%.80q is not a duration; write one such as "500ms", "25m" or "1h30m"`, s.Advance)
	}
	return checkMatchers(s.Expect.patterns())
}

// patterns returns the expectations as JSON values, with the defaults.
func (e Expectations) patterns() map[string]any {
	patterns := map[string]any{"error": nil, "denials": []any{}, "failures": []any{}, "unanswered": []any{}}
	document, _ := json.Marshal(e) // its parts are valid
	_ = json.Unmarshal(document, &patterns)
	return patterns
}

func checkMatchers(pattern any) (err error) {
	switch pattern := pattern.(type) {
	case []any:
		for _, item := range pattern {
			err = cmp.Or(err, checkMatchers(item))
		}
	case map[string]any:
		if expression, ok := pattern[matches].(string); ok {
			_, err = regexp.Compile(expression)
		}
		for _, member := range pattern {
			err = cmp.Or(err, checkMatchers(member))
		}
	}
	return err
}
