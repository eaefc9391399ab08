// Package undo provides checkpoints.*, by which the owner sees what calls changed and takes it back.
package undo

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Config is what the operations work with.
type Config struct {
	// Store is nil in a host that keeps no checkpoints. Off means that it takes no new ones.
	Store   *checkpoints.Store
	Off     bool
	Machine effects.Machine
	// Variables say where the user's things are.
	Variables map[string]string
	// LearnSecrets has the registry's finder know the values in a workspace.
	LearnSecrets func(workspace string)
}

type service struct {
	Config
	registry *registry.Registry
}

// Provide registers the operations.
func Provide(r *registry.Registry, config Config) {
	s := &service{config, r}
	r.ProvideCancellable("checkpoints.list", registry.Typed(s.list))
	r.ProvideCancellable("checkpoints.diff", registry.Typed(s.diff))
	r.ProvideCancellable("checkpoints.plan", registry.Typed(s.preview))
	r.Provide("checkpoints.undo", registry.Typed(s.undo))
}

// workspaceOf looks upward from a folder that is in no repository, since a session may have
// begun above it, or deleted its .git. It stops below the user's home, which has everything in it.
func (s *service) workspaceOf(ctx context.Context, folder string) (string, error) {
	if s.Store == nil {
		return "", abi.Errorf(abi.OperationUnavailable, "this host keeps no checkpoints").Next("use one that has a home")
	}
	if !filepath.IsAbs(folder) {
		return "", abi.Errorf(abi.InvalidInput, "the folder %q is not absolute", folder).Next("give its whole path")
	}
	own, home := s.Machine.Workspace(folder), s.Machine.RealPath(filepath.Join("/", s.Variables["HOME"]))
	isInRepository := s.Machine.Workspace(filepath.Join(own, "any")) == own
	for above := own; !isInRepository && above != home && above != "/"; above = filepath.Dir(above) {
		if s.Store.Knows(ctx, above) {
			return above, nil
		}
	}
	return own, nil
}

func (s *service) list(ctx context.Context, _ *registry.Call, in client.CheckpointsListInput) (out client.CheckpointsListOutput, err error) {
	out.Workspace, err = s.workspaceOf(ctx, in.Folder)
	if err != nil {
		return out, err
	}
	all, err := s.Store.List(ctx, out.Workspace)
	all = slices.DeleteFunc(all, func(c checkpoints.Checkpoint) bool {
		_, session, _ := strings.Cut(c.Session, "/")
		return in.Session != "" && session != in.Session && !c.IsUndo
	})
	out.Checkpoints, out.Off = s.shownCheckpoints(all), s.Off
	return out, err
}

// request is the input of checkpoints.plan and checkpoints.undo.
type request struct {
	Folder, Since, Digest string
	Turn, Force           bool
	Paths                 []string
}

func (s *service) plan(ctx context.Context, in request) (workspace string, plan checkpoints.Plan, err error) {
	if in.Since != "" && in.Turn {
		return "", plan, abi.Errorf(abi.InvalidInput, "an undo goes back either to a checkpoint or by a turn").Next("leave one out")
	}
	workspace, err = s.workspaceOf(ctx, in.Folder)
	if err != nil {
		return "", plan, err
	}
	wanted := checkpoints.Request{Turn: in.Turn, Paths: in.Paths, Force: in.Force}
	if in.Since != "" {
		wanted.Since = numberOf(in.Since)
	}
	plan, err = s.Store.Plan(ctx, workspace, wanted)
	return workspace, plan, s.explain(err, workspace, in.Since)
}

// numberOf gives a number that no checkpoint has for what is no id.
func numberOf(id string) int64 {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil || number <= 0 {
		return -1
	}
	return number
}

func (s *service) explain(err error, workspace, id string) error {
	const seeList = "see patchbay checkpoints, in the folder where the assistant worked"
	switch {
	case errors.Is(err, checkpoints.ErrNotFound):
		return abi.Errorf(abi.InvalidInput, "%s has no checkpoint %q", workspace, id).Next(seeList)
	case errors.Is(err, checkpoints.ErrNothingToUndo) && s.Off:
		return abi.Errorf(abi.InvalidInput, "there is nothing to undo in %s, and checkpoints are off", workspace).Next("see [checkpoints] in config.toml")
	case errors.Is(err, checkpoints.ErrNothingToUndo):
		return abi.Errorf(abi.InvalidInput, "there is nothing to undo in %s", workspace).Next(seeList)
	}
	return err
}

func (s *service) preview(ctx context.Context, _ *registry.Call, in request) (client.UndoPlan, error) {
	workspace, plan, err := s.plan(ctx, in)
	return s.shownPlan(workspace, plan), err
}

func (s *service) undo(ctx context.Context, _ *registry.Call, in request) (client.UndoPlan, error) {
	workspace, plan, err := s.plan(ctx, in)
	if err != nil {
		return client.UndoPlan{}, err
	}
	if in.Digest != "" && in.Digest != plan.Digest() {
		return client.UndoPlan{}, abi.Errorf(abi.InvalidInput, "nothing was undone, since files have changed meanwhile").Next("look again at what it would do")
	}
	// One that has begun runs to its end, and must be audited, even if its caller leaves.
	outcome, err := s.Store.Undo(context.WithoutCancel(ctx), plan)
	if err != nil {
		return client.UndoPlan{}, err
	}
	failed := len(plan.Steps) - len(outcome.Done)
	digest := plan.Digest()
	plan.Steps, plan.Left = outcome.Done, outcome.Left
	done := s.shownPlan(workspace, plan)
	done.Digest, done.Failed = digest, int64(failed)
	if outcome.ID != 0 {
		done.ID = strconv.FormatInt(outcome.ID, 10)
	}
	return done, nil
}
