package translate

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Explain is a verdict's reason, for the model and the person.
func Explain(v client.Verdict) string {
	by := "patchbay"
	if v.Plugin != "" {
		by += " (" + v.Plugin + ")"
	}
	return by + ": " + cmp.Or(v.Reason, "it gave no reason")
}

// AnswerTo has the event's row word a verdict. Where that says nothing, the person
// hears of any plugin that failed, or never got to look.
func (e *Event) AnswerTo(v client.Verdict) assistants.Answer {
	told := assistants.Verdict{Decision: v.Decision, Reason: Explain(v), Context: v.Context, Input: v.Input, Text: v.Text}
	if e.result != nil && v.Decision == assistants.Deny {
		told.Text = new("The tool ran, and its result was withheld by " + told.Reason)
	}
	switch {
	case told.Text == nil || e.result == nil:
	case e.result.isWorded && e.Can.Appends && v.Text != nil: // the nearest thing to replacing it
		told.Text, told.Context = nil, strings.TrimSpace(*v.Text+"\n\n"+v.Context)
	case e.Can.Final:
		warning := cmp.Or(v.Leak, "a guard would have changed or withheld this result, which the model is shown as it is")
		return e.withWarning(e.answer(assistants.Verdict{Context: v.Context}), warning)
	default:
		told.Result = e.result.with(*told.Text)
	}

	r := e.answer(told)
	if v.Warning != "" {
		return e.withWarning(r, v.Warning)
	}
	if r.Output == nil && r.Refusal == "" && len(v.Skipped) > 0 {
		return Warning(e.from, fmt.Sprintf("%s was skipped: %s", v.Skipped[0].Plugin, v.Skipped[0].Error))
	}
	return r
}

func (e *Event) answer(told assistants.Verdict) assistants.Answer {
	if e.Answer == nil {
		return assistants.Answer{}
	}
	return e.Answer(e.Name, told)
}

func (e *Event) withWarning(r assistants.Answer, text string) assistants.Answer {
	warning := Warning(e.from, text)
	if r.Output == nil {
		return warning
	}
	maps.Copy(r.Output, warning.Output)
	return r
}

// Warning is shown to the person, and decides nothing.
func Warning(d *assistants.Description, text string) assistants.Answer {
	if d.Dialect.Warn == nil {
		return assistants.Answer{}
	}
	return d.Dialect.Warn("patchbay: " + text)
}
