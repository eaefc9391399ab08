package authorcmd

import (
	"strings"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/manifests"
)

// parseEvent reads "NAME [KEY=VALUE]...".
func parseEvent(c *manifests.Catalogue, line string) (board.Event, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	if c.Event(name) == nil {
		var valid []string
		for _, event := range c.Events {
			valid = append(valid, event.Name)
		}
		return board.Event{}, cmdio.Usagef("unknown event %q; did you mean %q?", name, text.Nearest(name, valid))
	}
	fields, err := cmdio.EventFields(strings.Fields(rest))
	return board.Event{Name: name, Fields: fields}, err
}
