package guard

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/guard/exceptions"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The operations on exceptions and pauses that start from no stop.

func (s *Service) provideExceptions(r *registry.Registry) {
	r.Provide("exceptions.list", registry.Typed(s.listExceptions))
	r.Provide("exceptions.preview", registry.Typed(s.previewAllowance))
	r.Provide("exceptions.allow", registry.Typed(s.allow))
	r.Provide("exceptions.add", registry.Typed(s.exceptRule))
	r.Provide("exceptions.remove", registry.Typed(s.removeException))
	r.Provide("exceptions.pause", registry.Typed(s.pause))
	r.Provide("exceptions.resume", registry.Typed(s.resume))
}

// Exceptions lists them for anyone, and so without the calls' text.
func (s *Service) Exceptions() (others, pauses []client.Exception) {
	all := s.exceptions.List()
	for i := range all {
		all[i].Summary = ""
	}
	return splitPauses(all)
}

// EraseExceptions is part of deleting a plugin.
func (s *Service) EraseExceptions(tx *store.Tx, plugin string) error {
	return s.exceptions.Erase(tx, plugin)
}

func isPause(e exceptions.Exception) bool { return e.Kind == exceptions.Pause }

func splitPauses(all []exceptions.Exception) (others, pauses []client.Exception) {
	others, pauses = []client.Exception{}, []client.Exception{}
	for _, e := range all {
		if isPause(e) {
			pauses = append(pauses, e.Shown())
		} else {
			others = append(others, e.Shown())
		}
	}
	return others, pauses
}

func shownExceptions(list []exceptions.Exception) []client.Exception {
	shown := make([]client.Exception, len(list))
	for i, e := range list {
		shown[i] = e.Shown()
	}
	return shown
}

func (s *Service) listExceptions(context.Context, *registry.Call, registry.None) (out client.ExceptionsListOutput, _ error) {
	out.Exceptions, out.Pauses = splitPauses(s.exceptions.List())
	return out, nil
}

type ruleInput struct {
	Plugin, Rule, Path, WorkspaceOf string
	Everywhere                      bool
	ForMs                           int64
}

func (s *Service) exceptRule(ctx context.Context, _ *registry.Call, in ruleInput) (out client.ExceptionsAddOutput, _ error) {
	plugin, pluginErr := s.exceptions.Plugin(in.Plugin)
	path, pathErr := s.folderOf(in)
	warning, ruleErr := s.checkRule(ctx, plugin.ID, in.Rule, path)
	if err := cmp.Or(pluginErr, pathErr, ruleErr); err != nil {
		return out, err
	}
	added, err := s.exceptions.Add(ctx, time.Duration(in.ForMs)*time.Millisecond, exceptions.Exception{Kind: exceptions.Rule, Plugin: plugin, Rule: in.Rule, Path: path})
	if err != nil {
		return out, err
	}
	out.Exception, out.Warning = added[0].Shown(), warning
	if stop, found := s.stops.lastBy(plugin.ID, in.Rule); found && stop.Retry.Workspace == path && stop.Retry.Leaves {
		out.Warning = fmt.Sprintf("this does not cover call %[1]s, which reaches outside the workspace; "+
			"use --path DIR for the folder that it reaches, --everywhere, or patchbay allow %[1]s --always", stop.Call)
	}
	return out, nil
}

// checkRule only warns for a plugin with code, which may name any rule.
func (s *Service) checkRule(ctx context.Context, plugin, rule, folder string) (warning string, _ error) {
	names, err := s.activity.countedRules(ctx, plugin)
	listed, areKnown := s.config.RulesOf(plugin, folder)
	if areKnown {
		names = nil
		for _, r := range listed {
			names = append(names, r.Rule)
		}
	}
	next := cmp.Or(text.Suggest(rule, names), "patchbay explain shows which rule stops a line")
	switch {
	case err != nil, slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, rule) }):
		return "", err
	case areKnown:
		return "", abi.Errorf(abi.InvalidInput, "%s has no rule %s", plugin, rule).Next("%s", next)
	}
	return fmt.Sprintf("%s has not lately named a rule %s; %s", plugin, rule, next), nil
}

// folderOf is "" for everywhere.
func (s *Service) folderOf(in ruleInput) (string, error) {
	switch {
	case in.Everywhere && in.Path+in.WorkspaceOf == "":
		return "", nil
	case !in.Everywhere && in.WorkspaceOf == "" && filepath.IsAbs(in.Path):
		return s.config.Machine.RealPath(in.Path), nil
	case !in.Everywhere && in.Path == "" && filepath.IsAbs(in.WorkspaceOf):
		return s.config.Machine.Workspace(in.WorkspaceOf), nil
	}
	return "", abi.Errorf(abi.InvalidInput, "an exception holds in one absolute folder, or everywhere").Next("give one of path, workspaceOf and everywhere")
}

func (s *Service) removeException(ctx context.Context, _ *registry.Call, in struct{ ID string }) (client.Exception, error) {
	removed, err := s.exceptions.Remove(ctx, func(e exceptions.Exception) bool { return strings.EqualFold(e.ID, in.ID) })
	switch {
	case err != nil:
		return client.Exception{}, err
	case len(removed) == 0:
		return client.Exception{}, registry.NotFound("exception", in.ID).Next("patchbay exceptions lists them")
	}
	return removed[0].Shown(), nil
}

func (s *Service) pause(ctx context.Context, _ *registry.Call, in client.ExceptionsPauseInput) (out client.ExceptionsPauseOutput, _ error) {
	length := time.Duration(in.ForMs) * time.Millisecond
	if longest := s.registry.Limits.Pause; length > longest {
		return out, abi.Errorf(abi.InvalidInput, "a pause lasts at most %g hours", longest.Hours()).Next("for longer, disable the plugin")
	}
	var pauses []exceptions.Exception
	for _, id := range in.Plugins {
		plugin, err := s.exceptions.Plugin(id)
		if err != nil {
			return out, err
		}
		if pause := (exceptions.Exception{Kind: exceptions.Pause, Plugin: plugin}); !slices.Contains(pauses, pause) {
			pauses = append(pauses, pause)
		}
	}
	if len(pauses) == 0 {
		pauses = []exceptions.Exception{{Kind: exceptions.Pause}}
	}
	added, err := s.exceptions.Add(ctx, length, pauses...)
	out.Pauses = shownExceptions(added)
	return out, err
}

func (s *Service) resume(ctx context.Context, _ *registry.Call, _ registry.None) (out client.ExceptionsResumeOutput, _ error) {
	ended, err := s.exceptions.Remove(ctx, isPause)
	out.Pauses = shownExceptions(ended)
	return out, err
}
