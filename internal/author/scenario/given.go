package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/glob"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/manifests"
)

// Given is the world outside the plugin. A step's adds to the scenario's, and
// its answers go before the earlier ones. The first answer that fits is used.
type Given struct {
	HTTP  []HTTPAnswer  `json:"http,omitempty"`
	Shell []ShellAnswer `json:"shell,omitempty"`
	Calls []CallAnswer  `json:"calls,omitempty"`
	// Commands are the trusted ones of the project's policy, by name.
	Commands map[string]rehearsal.PolicyCommand `json:"commands,omitempty"`

	// The paths of these are from the project, from ~, or absolute. Null removes a file.
	Files        map[string]*string `json:"files,omitempty"`
	Folders      []string           `json:"folders,omitempty"`
	Links        map[string]string  `json:"links,omitempty"`
	Repositories map[string]Git     `json:"repositories,omitempty"`
	// Git is the project's own repository.
	Git *Git `json:"git,omitempty"`
}

// HTTPAnswer is a server's. URL is a pattern, like those of [Expectations].
type HTTPAnswer struct {
	Method  string            `json:"method"`
	URL     json.RawMessage   `json:"url"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	JSON    json.RawMessage   `json:"json"`
	// Error makes the connection fail.
	Error string `json:"error"`
}

// ShellAnswer is what a command prints. Command is a pattern.
type ShellAnswer struct {
	Command  json.RawMessage `json:"command"`
	Stdout   string          `json:"stdout"`
	Stderr   string          `json:"stderr"`
	ExitCode int             `json:"exitCode"`
}

// CallAnswer is that of a plugin that is not loaded, or of an embedder. Input is a pattern.
type CallAnswer struct {
	Operation string          `json:"operation"`
	Input     json.RawMessage `json:"input"`
	Output    json.RawMessage `json:"output"`
	Error     *CallError      `json:"error"`
}

// CallError is another plugin's refusal.
type CallError struct {
	Code    abi.Code `json:"code"`
	Message string   `json:"message"`
}

// Git is the state of a repository.
type Git struct {
	Branch string `json:"branch,omitempty"`
	// Branches are its other branches, and its tags.
	Branches []string      `json:"branches,omitempty"`
	Commit   string        `json:"commit,omitempty"`
	Changed  []ChangedFile `json:"changed,omitempty"`
	// Ignored are the files that it would not commit.
	Ignored []string `json:"ignored,omitempty"`
	// Unpushed means that it has a stash, or a commit that no remote has.
	Unpushed bool `json:"unpushed,omitempty"`
	// Unmerged are the branches with commits that are nowhere else.
	Unmerged []string `json:"unmerged,omitempty"`
}

// ChangedFile is as project.git reports it. Staged means that the index has all of the change.
type ChangedFile struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	Staged bool   `json:"staged,omitempty"`
}

func (g *Given) check(c *extension.Catalogue) (err error) {
	complain := func(list string, i int, fault error) {
		if fault != nil {
			err = cmp.Or(err, fmt.Errorf("%s[%d]: %w", list, i, fault))
		}
	}
	for i, answer := range g.HTTP {
		complain("http", i, answer.check())
	}
	for i, answer := range g.Shell {
		complain("shell", i, checkTextPattern("command", answer.Command))
	}
	for i, answer := range g.Calls {
		complain("calls", i, answer.check(c))
	}
	for _, name := range slices.Sorted(maps.Keys(g.Commands)) {
		for i, pattern := range g.Commands[name].Files {
			complain("commands."+name+".files", i, glob.Check(pattern))
		}
	}
	return cmp.Or(err,
		checkPaths("files", slices.Sorted(maps.Keys(g.Files))),
		checkPaths("folders", g.Folders),
		checkPaths("links", slices.Sorted(maps.Keys(g.Links))),
		checkPaths("repositories", slices.Sorted(maps.Keys(g.Repositories))))
}

func checkPaths(key string, paths []string) error {
	for _, path := range paths {
		if plain := strings.TrimPrefix(path, "/"); !fs.ValidPath(plain) || plain == "." {
			return fmt.Errorf(`%s: %.80q is not inside the project, or not a plain path; write one such as "docs/a.md", "~/.ssh/config" or "/etc/hosts"`, key, path)
		}
	}
	return nil
}

func (a HTTPAnswer) check() error {
	switch {
	case a.Body != "" && a.JSON != nil:
		return errors.New(`it has both "body" and "json"; keep one`)
	case a.Status != 0 && (a.Status < 200 || a.Status > 599):
		return fmt.Errorf("%d is not a status; write 200 to 599", a.Status)
	}
	return checkTextPattern("url", a.URL)
}

func (a CallAnswer) check(c *extension.Catalogue) error {
	plugin, operation, _ := strings.Cut(a.Operation, "/")
	isPlugins := manifests.ValidID(plugin) && manifests.ValidID(operation) && !strings.EqualFold(plugin, manifests.HostID)
	if !isPlugins && !c.Own.HasOperation(a.Operation) {
		return fmt.Errorf(`%.80q does not name another plugin's operation; write "plugin.id/operation", or one of --catalogue's`, a.Operation)
	}
	return checkMatchers(decode(a.Input))
}

func checkTextPattern(key string, document json.RawMessage) error {
	switch pattern := decode(document).(type) {
	case string:
		return nil
	case map[string]any:
		if len(pattern) == 1 && (pattern[contains] != nil || pattern[matches] != nil) {
			return checkMatchers(pattern)
		}
	}
	return fmt.Errorf(`%q needs a string, or {%q: TEXT} or {%q: PATTERN}`, key, contains, matches)
}
