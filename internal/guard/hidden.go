package guard

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
)

// A plugin that answers at the first rule which objects hides what its other rules
// have against the rest of a call. So once an exception has removed that objection,
// the plugin is shown each part by itself.

func (s *Service) findHiddenObjections(ctx context.Context, c caller, checked *checkedCall, deadline time.Time) {
	if checked.Decision == pipeline.Deny {
		return
	}
	began := time.Now()
	for _, removed := range checked.Excepted { // not those that this adds
		if removed.MayHide && removed.Rule != "" {
			s.askAboutParts(ctx, c, checked, removed, deadline)
		}
	}
	if o := pipeline.Strongest(checked.Objections); o.Decision != "" {
		checked.Decision, checked.Reason, checked.Plugin, checked.Rule = o.Decision, o.Reason, o.Plugin, o.Rule
	}
	checked.took += time.Since(began)
}

func (s *Service) askAboutParts(ctx context.Context, c caller, checked *checkedCall, removed pipeline.Objection, deadline time.Time) {
	for _, part := range partsOf(checked.tool) {
		sub := &subject{known: s.secretsOf(c), original: string(part.Input)}
		if checked.changed { // a plugin must not have its own words searched for secrets
			sub.original = ""
		}
		sub.call.Store(&part)
		r := s.ask(ctx, c.AssistantSession, pipeline.Question{
			Input: topics.OnToolCall{Session: c.AssistantSession, Tool: part}, Subject: sub, SentBytes: len(part.Input),
			Only: removed.Plugin, Deadline: deadline,
			Excepts: func(o pipeline.Objection) pipeline.Objection { return s.exceptions.Match(checked.attempt.Call, o) },
			Revise:  func(pipeline.Change) (topics.Input, func(), error) { return nil, nil, nil }, // only the whole call is changed
		})
		checked.Excepted = append(checked.Excepted, r.Excepted...)
		hasFailed := slices.ContainsFunc(r.Runs, func(run registry.HookRun) bool { return run.Error != "" })
		if hasFailed { // which is an objection that the owner can lift, whether or not the plugin is required
			s.objectToFailure(checked, removed.Plugin, r.Runs[0])
			return
		}
		if len(r.Objections) > 0 {
			checked.Objections, checked.Runs = append(checked.Objections, r.Objections...), append(checked.Runs, r.Runs...)
		}
	}
}

func (s *Service) objectToFailure(checked *checkedCall, plugin string, run registry.HookRun) {
	reason := "an exception covers one of its rules, but it could not check the rest of this: " + s.shownRun(run).Error
	o := pipeline.Objection{Plugin: plugin, Decision: pipeline.Deny, Reason: reason, Failed: true}
	o = s.exceptions.Match(checked.attempt.Call, o)
	if o.Exception != "" {
		checked.Excepted = append(checked.Excepted, o)
		return
	}
	run.Decision, run.Reason = o.Decision, o.Reason
	checked.Objections, checked.Runs = append(checked.Objections, o), append(checked.Runs, run)
}

// partsOf returns each command of a line, or each file of a call that has no line. A
// part keeps what was worked out for the whole, such as its folder after a cd.
func partsOf(call knownCall) (parts []topics.Tool) {
	for i := range call.Commands {
		parts = append(parts, commandPart(call, int64(i)))
	}
	if len(call.Commands) == 0 {
		for _, edit := range call.Edits {
			parts = append(parts, filePart(call.Tool, edit))
		}
	}
	if len(parts) < 2 {
		return nil
	}
	return parts
}

func filePart(tool topics.Tool, edit topics.Edit) topics.Tool {
	tool.Edits, tool.Paths = []topics.Edit{edit}, []string{edit.Path}
	tool.Effects = slices.DeleteFunc(slices.Clone(tool.Effects), func(e topics.Effect) bool { return e.Path != edit.Path && e.Path != edit.MovedTo })
	return tool
}

// commandPart is one command with those that feed it.
func commandPart(call knownCall, last int64) topics.Tool {
	kept := []int64{last}
	for i := 0; i < len(kept); i++ {
		command := call.Commands[kept[i]]
		for _, source := range slices.Concat(command.From, command.CodeFrom) {
			if !slices.Contains(kept, source) {
				kept = append(kept, source)
			}
		}
	}
	slices.Sort(kept)
	renumbered := func(indexes []int64) (within []int64) {
		for _, i := range indexes {
			within = append(within, int64(slices.Index(kept, i)))
		}
		return within
	}

	part := call.Tool
	part.Commands, part.Effects = nil, []topics.Effect{}
	var texts []string
	for _, i := range kept {
		command := call.Commands[i]
		command.From, command.CodeFrom = renumbered(command.From), renumbered(command.CodeFrom)
		part.Commands, texts = append(part.Commands, command), append(texts, commandText(command))
	}
	for _, effect := range call.Effects {
		if effect.Command != nil && slices.Contains(kept, *effect.Command) {
			effect.Command = &renumbered([]int64{*effect.Command})[0]
			part.Effects = append(part.Effects, effect)
		}
	}
	part.Edits = slices.DeleteFunc(slices.Clone(call.Edits), func(edit topics.Edit) bool {
		return !slices.ContainsFunc(part.Effects, func(e topics.Effect) bool { return e.Path == edit.Path })
	})
	part.Command = strings.Join(texts, " | ")
	input := members(call.Input)
	input[call.lineMember] = registry.MustEncode(part.Command)
	part.Input = registry.MustEncode(input)
	return part
}

// commandText is for plugins that read the line. It leaves $HOME and *.o as they were written.
func commandText(command topics.ShellCommand) string {
	var words []string
	for _, word := range command.Argv {
		if word == "" || strings.ContainsAny(word, " \t\n'\";&|<>()\\") {
			word = text.SingleQuoted(word)
		}
		words = append(words, word)
	}
	for _, path := range command.Reads {
		words = append(words, "<", path)
	}
	for _, path := range command.Writes {
		words = append(words, ">", path)
	}
	return strings.Join(words, " ")
}
