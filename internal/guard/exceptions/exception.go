// Package exceptions keeps what the owner has overruled: one call once, one call or
// one rule from now on, and plugins that are paused.
package exceptions

import (
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Kind is what an exception applies to.
type Kind string

// The kinds, as the catalogue has them.
const (
	Once     Kind = "once"
	SameCall Kind = "call"
	Rule     Kind = "rule"
	Pause    Kind = "pause"
)

// Plugin tells a plugin from a namesake that is installed later.
type Plugin struct {
	ID string `json:"id"`
	// Since is when its first version was installed. Folder is set instead for one under development.
	Since  string `json:"since,omitempty"`
	Folder string `json:"folder,omitempty"`
}

// Exception removes one objection, or is a pause. Its JSON is stored.
type Exception struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Plugin is the zero value in a pause of all.
	Plugin Plugin `json:"plugin"`
	Rule   string `json:"rule,omitempty"`
	// Path is the real folder in which it holds, or "" for everywhere.
	Path string `json:"path,omitempty"`

	// These are for one call, and say what it met. Summary is only for people.
	Digest   string `json:"digest,omitempty"`
	Summary  string `json:"summary,omitempty"`
	Decision string `json:"decision,omitempty"`
	Failed   bool   `json:"failed,omitempty"`

	CreatedAt string `json:"createdAt"`
	ExpiresAt string `json:"expiresAt,omitempty"`
}

// Call is a prompt or a tool call, as far as exceptions go by it.
type Call struct {
	// Digest is the same when it comes again.
	Digest string
	// Cwd is the real folder that it is made from.
	Cwd string
	// Reach is where it would act.
	Reach Reach
}

func (e Exception) hasExpired(now string) bool { return e.ExpiresAt != "" && e.ExpiresAt <= now }

// isAbout goes by the plugin's id alone.
func (e Exception) isAbout(o pipeline.Objection) bool {
	return e.Kind != Pause && strings.EqualFold(e.Plugin.ID, o.Plugin) && strings.EqualFold(e.Rule, o.Rule) && e.Failed == o.Failed
}

// Removes reports whether it lifts an objection to a call.
func (e Exception) Removes(call Call, o pipeline.Objection) bool {
	switch {
	case !e.isAbout(o):
		return false
	case e.Kind == Rule:
		return e.Path == "" || call.Reach.Outside(e.Path) == ""
	}
	// What was only asked about, and is now denied, has become worse than the owner knew.
	return e.Digest == call.Digest && (e.Decision == pipeline.Deny || o.Decision == pipeline.Ask)
}

// replaces holds for two that do the same, so that allowing a call twice lets it run only once.
func (e Exception) replaces(other Exception) bool {
	return e.Kind == other.Kind && e.Plugin == other.Plugin && strings.EqualFold(e.Rule, other.Rule) &&
		e.Path == other.Path && e.Digest == other.Digest && e.Failed == other.Failed
}

// Shown returns it as the catalogue has it.
func (e Exception) Shown() client.Exception {
	return client.Exception{
		ID: e.ID, Kind: string(e.Kind), Plugin: e.Plugin.ID, Rule: e.Rule, Path: e.Path,
		Covers: text.Visible(e.covers()), CreatedAt: e.CreatedAt, ExpiresAt: e.ExpiresAt,
	}
}

func (e Exception) covers() string {
	objector := e.Plugin.ID
	switch {
	case e.Failed:
		objector = "the failure of " + objector
	case e.Rule != "":
		objector += "/" + e.Rule
	}
	call := "one exact call in " + e.Path
	if e.Summary != "" {
		call = "exactly this, in " + e.Path + ": " + e.Summary
	}
	switch {
	case e.Kind == Once:
		return objector + " does not stop, once, " + call
	case e.Kind == SameCall:
		return objector + " never stops " + call
	case e.Kind == Rule && e.Path == "":
		return objector + " stops no call, in any folder"
	case e.Kind == Rule:
		return objector + " stops no call that stays within " + e.Path
	case objector == "":
		return "no plugin is asked about any prompt or tool call; results are still masked"
	}
	return objector + " is not asked about any prompt or tool call; results are still masked"
}

func holds(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}
