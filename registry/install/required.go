package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Required plugins, which fail closed and which only the owner can remove.

type requireInput struct {
	ID       string
	Required bool
}

func (m *Manager) require(ctx context.Context, _ *registry.Call, in requireInput) (Plugin, error) {
	return m.edit(ctx, in.ID, func(next records, r *record) error {
		r.Required = in.Required
		if next.isRequired(r) != in.Required {
			return abi.Errorf(abi.OperationUnavailable, "plugin %s is under development, and its manifest or its installed namesake makes it required", r.ID).
				Next(`take "required" out of its plugin.json, or stop developing it first`)
		}
		return m.apply(update{next: next})
	})
}

// isRequired also holds for a folder under development that proposes it, or
// that stands in front of a required plugin.
func (rs records) isRequired(r *record) bool {
	if r.Required || !r.Development {
		return r.Required
	}
	return r.Current.proposesRequired() || slices.ContainsFunc(rs, func(other record) bool {
		return !other.Development && other.Enabled && other.Required && strings.EqualFold(other.ID, r.ID)
	})
}

// anyRequired leaves out what the owner has disabled.
func (rs records) anyRequired() bool {
	return slices.ContainsFunc(rs, func(r record) bool { return r.Current != nil && r.Enabled && rs.isRequired(&r) })
}

// proposesRequired reports whether the manifest does, and the owner agreed.
func (v *version) proposesRequired() bool {
	return v != nil && slices.Contains(v.Granted, manifests.RequiredGrant)
}

// refuseUnlessOwner keeps anyone else from deleting or replacing a required plugin.
func refuseUnlessOwner(caller *registry.Principal, r *record, verb string) error {
	if r == nil || !r.Required || caller.Kind == manifests.Owner {
		return nil
	}
	return abi.Errorf(abi.PermissionDenied, "plugin %s is required, so only the owner can %s it", r.ID, verb).
		Next("ask the owner to run this in a terminal")
}

// refuseReplacing is refuseUnlessOwner for all that an install would replace.
func (c *candidate) refuseReplacing(caller *registry.Principal, rs records) error {
	replaced := c.displaced(rs)
	for _, pkg := range c.packages {
		if r := c.predecessor(rs, pkg.Manifest.ID); r != nil {
			replaced = append(replaced, *r)
		}
	}
	for _, r := range replaced {
		if err := refuseUnlessOwner(caller, &r, "replace"); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) markRequired(required bool) error {
	if m.config.MarkRequired == nil {
		return nil
	}
	if err := m.config.MarkRequired(required); err != nil {
		return fmt.Errorf("record whether a plugin is required: %w", err)
	}
	return nil
}

// announce tells the pipeline, and hooks that find no host, what should run.
func (m *Manager) announce(rs records) {
	if err := m.markRequired(rs.anyRequired()); err != nil {
		m.registry.Log.Error("assistants' hooks may misjudge a host that is down", "error", err)
	}
	if m.config.Expect == nil {
		return
	}
	var expected []pipeline.Expected
	for _, r := range rs.active() {
		if r.Enabled {
			expected = append(expected, pipeline.Expected{
				ID:       r.ID,
				Required: rs.isRequired(&r),
				Hooks:    r.Current.grantedHooks(),
				AnyHook:  r.Development && r.Current.Manifest.Hooks == nil,
				Loading:  r.failure == "" && !m.isRunning(r.ID),
				Failure:  r.failure,
			})
		}
	}
	m.config.Expect(expected)
}

func (v *version) grantedHooks() (hooks []string) {
	for _, grant := range v.Granted {
		if hook, isHook := strings.CutPrefix(grant, manifests.HookGrant); isHook {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}
