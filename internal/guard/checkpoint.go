package guard

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// When checkpoints are taken, and when the host looks at what has changed since.

// workspaceChanged is the topic on which the console hears that a call has ended.
const workspaceChanged = "workspaceChanged"

func (s *Service) takesCheckpoints() bool {
	return s.config.Checkpoints != nil && !s.config.CheckpointsOff
}

// checkAndHold is checkCall, and then the checkpoint of a call that needs no more from the host to
// run. If that is not as the guards were told, they judge again. Queued means that an ask waits for the owner here.
func (s *Service) checkAndHold(ctx context.Context, c caller, request client.ToolRequest, changes string, queued bool) checkedCall {
	mayRun := func(checked checkedCall) bool {
		return checked.Decision != pipeline.Deny && (checked.Decision != pipeline.Ask || !queued)
	}
	began := time.Now()
	checked := s.checkCall(ctx, c, request, changes)
	if !s.takesCheckpoints() || !mayRun(checked) {
		return checked
	}
	timeLeft := s.registry.Limits.Guard - time.Since(began) // the hook waits no longer
	if checked.tool.bareEffects != nil {
		timeLeft /= 2 // the rest is for a second verdict
	}
	held := s.hold(ctx, c, &checked.tool, timeLeft)
	if wasForeseen(checked.tool, c.Workspace, held) {
		return checked
	}
	first := checked.tool
	c.held, request.ID = &held, first.ID
	checked = s.checkCall(ctx, c, request, changes)
	checked.tool.heldIn = first.heldIn
	if !mayRun(checked) {
		s.endCall(ctx, c, first)()
	}
	return checked
}

// holdApproved takes the checkpoint of a call that has waited for the owner, who may have changed files meanwhile.
func (s *Service) holdApproved(ctx context.Context, c caller, call *knownCall, v client.Verdict) {
	if s.takesCheckpoints() && v.Decision != pipeline.Deny {
		s.hold(ctx, c, call, s.registry.Limits.Guard)
	}
}

// hold takes a call's checkpoint. One that is late, or cannot be stored, holds nothing, and the call goes on.
func (s *Service) hold(ctx context.Context, c caller, call *knownCall, timeLeft time.Duration) checkpoints.Coverage {
	if !needsCheckpoint(call.Tool) {
		return checkpoints.Coverage{}
	}
	wanted := scopeOf(call.Effects, c.Workspace)
	wanted.Opaque = wanted.Opaque || call.Opaque
	wanted.Key, wanted.Summary = call.ID, titleOf(call.Tool, c.Workspace)
	call.heldIn = c.Workspace
	return s.takeCheckpoint(ctx, c.AssistantSession, wanted, min(timeLeft, s.registry.Limits.Checkpoint))
}

func (s *Service) takeCheckpoint(ctx context.Context, session topics.AssistantSession, call checkpoints.Call, patience time.Duration) checkpoints.Coverage {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	call.Session = keyOf(session).String()
	call.Summary = s.registry.AllSecrets.Abridge(call.Summary, s.registry.Limits.ActivityTextBytes)
	held, err := s.config.Checkpoints.Before(ctx, session.Workspace, call)
	if err != nil {
		s.registry.Log.Warn("a call is not covered by a checkpoint", "workspace", session.Workspace, "error", err)
	}
	return held
}

func titleOf(tool topics.Tool, workspace string) string {
	paths := make([]string, len(tool.Paths))
	for i, path := range tool.Paths {
		paths[i] = strings.TrimPrefix(path, workspace+"/")
	}
	return cmp.Or(tool.Command, strings.TrimSpace(tool.Name+" "+strings.Join(paths, ", ")))
}

// endCall begins to learn what a call has changed. The result's hook waits for that, while the plugins
// work: once it has returned, the person may edit a file, and undo must not take that for the call's.
func (s *Service) endCall(ctx context.Context, c caller, call knownCall) (wait func()) {
	if !s.takesCheckpoints() || !needsCheckpoint(call.Tool) {
		return func() {}
	}
	var looking sync.WaitGroup
	looking.Go(func() {
		s.look(ctx, func(ctx context.Context) error {
			return s.config.Checkpoints.After(ctx, cmp.Or(call.heldIn, c.Workspace), keyOf(c.AssistantSession).String(), call.ID)
		})
		s.registry.Publish(registry.Event{Topic: workspaceChanged})
	})
	return looking.Wait
}

// look bounds the wait for some work of the store, which goes on without its caller.
func (s *Service) look(ctx context.Context, work func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, s.registry.Limits.CheckpointLook)
	defer cancel()
	if err := work(ctx); err != nil && ctx.Err() == nil {
		s.registry.Log.Warn("what a call changed could not be stored", "error", err)
	}
}

// followState reads a workspace ahead of a session's first call, and closes the calls whose end never came.
func (s *Service) followState(ctx context.Context, session topics.AssistantSession, state string) {
	switch {
	case !s.takesCheckpoints():
	case state == started:
		s.config.Checkpoints.Start(session.Workspace)
	case state == idle, state == ended:
		s.look(ctx, func(ctx context.Context) error {
			return s.config.Checkpoints.EndTurn(ctx, session.Workspace, keyOf(session).String())
		})
	}
}

// followPrompt adds to a prompt's answer which files have been taken back since the last one.
func (s *Service) followPrompt(ctx context.Context, session topics.AssistantSession, answer *pipeline.Answer, beginsTurn bool) {
	if !s.takesCheckpoints() || answer.Decision == pipeline.Deny {
		return
	}
	var undone []string
	s.look(ctx, func(ctx context.Context) (err error) {
		undone, err = s.config.Checkpoints.Prompt(ctx, session.Workspace, keyOf(session).String(), beginsTurn)
		return err
	})
	s.config.Checkpoints.Start(session.Workspace) // while the model thinks
	if len(undone) > 0 {
		answer.Context = joinContexts(answer.Context, s.registry.AllSecrets.Mask(undoNote(undone)))
	}
}

// undoNote is short enough for every assistant to pass it on whole.
func undoNote(paths []string) string {
	const mostBytes = 3000
	var names []string
	for bytes := 0; len(names) < len(paths) && bytes < mostBytes; bytes += len(names[len(names)-1]) {
		names = append(names, strconv.Quote(paths[len(names)]))
	}
	if more := len(paths) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "The user took back changes with patchbay undo, so these files are not as you last saw them: " + strings.Join(names, ", ") +
		". Read them again before you rely on them, and do not redo those changes unless you are asked to."
}

// holdJob makes one call of a whole job, since its assistant may run no hooks. End may be called again.
func (s *Service) holdJob(ctx context.Context, session topics.AssistantSession, begun pipeline.Job, answer pipeline.Answer) (end func()) {
	if !s.takesCheckpoints() || begun.IsHarmless || answer.Decision == pipeline.Deny {
		return func() {}
	}
	whole := knownCall{Tool: topics.Tool{ID: session.JobID, Opaque: true}}
	s.takeCheckpoint(ctx, session, checkpoints.Call{Key: whole.ID, Summary: "job " + whole.ID, Opaque: true}, s.registry.Limits.Checkpoint)
	return sync.OnceFunc(func() { s.endCall(context.WithoutCancel(ctx), caller{AssistantSession: session}, whole)() })
}
