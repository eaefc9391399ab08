package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/secrets"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// One event in, one answer out.

// event is the input of guard.event.
type event struct {
	Session   topics.AssistantSession
	Variables map[string]string
	State     string

	Hook     string
	Tool     *client.ToolRequest
	Text     string
	Members  map[string]json.RawMessage
	Question bool
	Unknown  string

	// What its caller can do with an answer.
	Asks, Final, Appends, First bool
	Changes                     string
}

// step is one value of guard.event.
type step = client.GuardEventOutput

func (s *Service) event(ctx context.Context, _ *registry.Call, e event, emit func(step) error) error {
	v, err := s.answer(ctx, e, emit)
	// A host that is stopping has cut the plugins short. That is no verdict, and its caller asks the next host.
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	return emit(step{Verdict: v})
}

// answer emits the steps before the verdict, if a plugin has the owner asked.
func (s *Service) answer(ctx context.Context, e event, emit func(step) error) (client.Verdict, error) {
	hook, err := s.hookOf(e)
	if err != nil {
		return client.Verdict{}, err
	}
	c := s.identify(e.Session, e.Variables)
	s.reportUnknown(c, e.Unknown)
	if c.job != nil && hook != nil && hook.decidesCalls {
		c.job.endWhole() // its assistant runs hooks, so each call has a checkpoint of its own
	}
	switch {
	case e.Question:
		return s.question(ctx, c, e), nil
	case hook == nil:
		s.noteState(ctx, c, e.State)
		return client.Verdict{Decision: pipeline.None}, nil
	case hook.decidesCalls:
		return s.beforeCall(ctx, c, e, emit)
	case hook.Name == abi.OnPrompt:
		return s.prompt(ctx, c, e.Text), nil
	}
	return s.runHook(ctx, c, hook, e)
}

// noteState leaves it to a job to say when it begins and ends.
func (s *Service) noteState(ctx context.Context, c caller, state string) {
	if state != "" && (c.job == nil || state == working) {
		s.sessions.set(c.AssistantSession, state)
		s.followState(ctx, c.AssistantSession, state)
	}
}

// runHook serves any hook that needs no more than its entry in the catalogue says.
func (s *Service) runHook(ctx context.Context, c caller, hook *sessionHook, e event) (client.Verdict, error) {
	var tool *knownCall
	if hook.hasTool {
		tool = new(s.afterCall(ctx, c, *e.Tool))
		defer s.endCall(ctx, c, *tool)()
		s.sessions.withdrawQuestions(c.AssistantSession, tool.identity) // it has run, so it was answered elsewhere
		s.activity.countOverruled(tool.askedAbout)
	}
	input, err := hook.inputOf(c.AssistantSession, tool, e.Members)
	if err != nil {
		return client.Verdict{}, err
	}
	s.noteState(ctx, c, e.State)
	sub := &subject{known: s.secretsOf(c), original: e.Text}
	r := s.ask(ctx, c.AssistantSession, pipeline.Question{Input: input, Text: e.Text, Subject: sub, SentBytes: e.sentBytes(tool)})
	if c.job != nil {
		c.job.trace(r.Runs)
	}

	if hook.Name == abi.OnToolResult && s.pausedPluginFailed(r.Runs) {
		r.Text = secrets.Mask(r.Text, sub.knownIn(r.Text))
	}

	v := s.verdictOf(r)
	if hook.Combine == manifests.Rewrite && r.Decision != pipeline.Deny && r.Text != e.Text {
		v = withText(v, e, r.Text)
	}
	if e.Final && (v.Text != nil || v.Decision == pipeline.Deny) {
		v.Leak = s.reportLeak(c, tool, sub, r.Text)
	} else if hook.Name == abi.OnToolResult && secrets.Masks(r.Text) != nil {
		v.Context = strings.TrimSpace(v.Context + "\n\n" + secrets.MaskNote)
	}
	if v.Decision != pipeline.None || v.Text != nil || v.Context != "" || v.Skipped != nil {
		s.activity.add(hookEntry(c, e, tool, v, r.took))
	}
	return v, nil
}

// pausedPluginFailed means that a result is not withheld, though a plugin may have failed to mask it.
func (s *Service) pausedPluginFailed(runs []registry.HookRun) bool {
	paused := s.exceptions.Paused()
	return paused != nil && slices.ContainsFunc(runs, func(run registry.HookRun) bool { return run.Error != "" && paused(run.Plugin) })
}

// sentBytes is how much of a hook's input is the event's own.
func (e event) sentBytes(tool *knownCall) (bytes int) {
	if tool != nil {
		bytes = len(tool.Input)
	}
	for name, value := range e.Members {
		bytes += len(name) + len(value)
	}
	return bytes
}

// withText gives what was only added at a text's end as context. That reaches the
// model whatever the tool, and does not make a result look like a failure.
func withText(v client.Verdict, e event, changed string) client.Verdict {
	if added, isAddition := strings.CutPrefix(changed, e.Text); isAddition && e.Appends {
		v.Context = strings.TrimSpace(v.Context + "\n\n" + added)
	} else {
		v.Text = &changed
	}
	return v
}

// hookEntry says only what took effect.
func hookEntry(c caller, e event, tool *knownCall, v client.Verdict, took time.Duration) entry {
	record := newEntry(c.AssistantSession, aboutEvent, v, took)
	record.Summary, record.Changed = e.Hook, v.Text != nil || v.Context != ""
	if tool != nil {
		record.Subject, record.Tool, record.Summary = aboutResult, tool.Name, summary(tool.Tool)
	}
	if e.Final && (v.Text != nil || v.Decision == pipeline.Deny) {
		record.Decision, record.Changed = pipeline.None, false
		record.Reason = cmp.Or(v.Leak, "the model saw this result as it was, since its assistant lets no hook replace it")
	}
	return record
}
