package exceptions

import (
	"context"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// What hooks ask of the book. While it is empty, none of this costs anything.

// Any reports whether there may be an exception to match.
func (b *Book) Any() bool { return len(*b.all.Load()) > 0 }

// Paused is for [pipeline.Question]. It is nil if no plugin is paused.
func (b *Book) Paused() func(plugin string) bool {
	isPause := func(e Exception) bool { return e.Kind == Pause }
	if !slices.ContainsFunc(*b.all.Load(), isPause) {
		return nil
	}
	pauses := b.where(func(e Exception) bool { return isPause(e) && (e.Plugin.ID == "" || b.isInstalled(e.Plugin)) })
	return func(plugin string) bool {
		return slices.ContainsFunc(pauses, func(e Exception) bool { return e.Plugin.ID == "" || strings.EqualFold(e.Plugin.ID, plugin) })
	}
}

// Match returns an objection with the exception that removes it, if one does. It prefers one that lasts.
func (b *Book) Match(call Call, o pipeline.Objection) pipeline.Objection {
	for _, e := range b.List() {
		if !e.Removes(call, o) || !b.isInstalled(e.Plugin) {
			continue
		}
		o.Exception, o.Once = e.ID, e.Kind == Once
		if !o.Once {
			break
		}
	}
	if o.Exception == "" {
		o.Reason += b.whyNotExcepted(call, o)
	}
	return o
}

// whyNotExcepted is for a call that leaves the folder in which the owner has lifted a rule.
func (b *Book) whyNotExcepted(call Call, o pipeline.Objection) string {
	for _, e := range b.List() {
		if e.Kind == Rule && e.isAbout(o) && holds(e.Path, call.Cwd) && b.isInstalled(e.Plugin) {
			return " (The owner's exception to this rule covers only calls that stay within " + e.Path + ".)"
		}
	}
	return ""
}

// Spend uses up the exceptions for one time that let a call through, and stores that
// before it returns. It uses none, and reports false, if any that it needs is gone.
func (b *Book) Spend(ctx context.Context, excepted []pipeline.Objection) bool {
	if !slices.ContainsFunc(excepted, func(o pipeline.Objection) bool { return o.Once }) {
		return true
	}
	b.changing.TakeWhenFree()
	defer b.changing.Release()
	var spent []Exception
	for _, o := range excepted {
		found := b.where(func(e Exception) bool { return e.ID == o.Exception })
		if len(found) == 0 {
			return false
		}
		if found[0].Kind == Once {
			spent = append(spent, found[0])
		}
	}
	ctx = context.WithoutCancel(ctx)
	err := b.commit(ctx, spent, nil)
	if err == nil {
		err = b.checkErased(ctx, spent)
	}
	if err != nil { // the next host might let the call through again
		b.replace(spent, nil)
		b.changing.AfterRelease(func() { b.registry.Log.Error("the use of an exception could not be stored", "error", err) })
	}
	return err == nil
}

// checkErased fails if a full disk still has one of these. One that was made while the disk was full never got there.
func (b *Book) checkErased(ctx context.Context, spent []Exception) error {
	behind := b.store.Behind()
	if behind == nil {
		return nil
	}
	stored, err := store.List(ctx, b.store, store.Column[string], "SELECT id FROM exceptions")
	if slices.ContainsFunc(spent, func(e Exception) bool { return slices.Contains(stored, e.ID) }) {
		return behind
	}
	return err
}

func (b *Book) isInstalled(plugin Plugin) bool { return slices.Contains(b.installed(), plugin) }

// Plugin returns the one that has an id now, in any letter case.
func (b *Book) Plugin(id string) (Plugin, error) {
	var ids []string
	for _, p := range b.installed() {
		if strings.EqualFold(p.ID, id) {
			return p, nil
		}
		ids = append(ids, p.ID)
	}
	return Plugin{}, registry.NotFound("plugin", id).Next("%s", text.Suggest(id, ids))
}
