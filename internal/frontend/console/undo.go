package console

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// undo takes back what the page showed, and goes to the timeline, which then has the undo.
func (c *Console) undo(r *http.Request) (next string, err error) {
	done, err := ask[client.UndoPlan](c.ctx, c, "checkpoints.undo", r.PostForm)
	c.changed()
	if err == nil && done.Failed > 0 {
		last := done.Left[len(done.Left)-1]
		err = abi.Errorf(abi.ProviderFailed, "%d of the paths could not be taken back, such as %s: %s", done.Failed, last.Path, last.Note)
	}
	if err != nil {
		return "", err
	}
	return "/checkpoints?" + url.Values{"folder": {done.Workspace}, "session": {r.PostForm.Get("session")}}.Encode(), nil
}

// diffLine is one of a unified diff. Its Sign is "+", "-", "@" or " ".
type diffLine struct{ Sign, Text string }

// diffLines leaves out the heading, which only names the file.
func diffLines(unified any) (lines []diffLine) {
	for line := range strings.Lines(stringOf(unified)) {
		if lines != nil || line[0] == '@' {
			lines = append(lines, diffLine{line[:1], show(strings.TrimRight(line, "\r\n"))})
		}
	}
	return lines
}

// portion is the start of a list, and how many items follow.
type portion struct {
	Items []any
	More  int
}

// firstOf also counts the items that the host has left out of the list.
func firstOf(most int, list, leftOut any) portion {
	all, _ := list.([]any)
	shown := min(most, len(all))
	return portion{all[:shown], len(all) - shown + int(number(leftOut))}
}
