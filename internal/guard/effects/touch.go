package effects

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/patch"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// effect is one that has been found, with what the last steps need to complete it.
type effect struct {
	topics.Effect
	at     location
	remote bool
	// destroys means that what is there is lost. Existed is whether anything was there at that step.
	destroys, existed bool
	// followsWrite means that an earlier step may have put work there, of which Git knows nothing.
	followsWrite bool
	// repositories are the worktrees whose history, or whose link to one, it destroys.
	repositories []string
	// isOnlyMade means that it makes a folder, or finds it there.
	isOnlyMade bool
	// isCosmetic is as in [programs.Access].
	isCosmetic bool
}

// noEffect is the index of an access that touches no file.
const noEffect = -1

// terminal stands for any device whose output the assistant gets.
const terminal = "/dev/stderr"

func isStdin(name string) bool { return name == "/dev/stdin" || name == "/dev/fd/0" }

func isTerminal(name string) bool {
	return name == "/dev/stdout" || name == terminal || name == "/dev/tty" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

func isStream(name string) bool {
	return isStdin(name) || isTerminal(name) || slices.Contains([]string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}, name)
}

// touch records an access, and returns its index. For a read it also returns the content.
func (w *walker) touch(a programs.Access, s scope) (index int, content string) {
	part, _ := w.unknowns.First(a.Path)
	switch {
	case part.Pipe != nil:
		return noEffect, *part.Pipe
	case a.Do == programs.Read && isStdin(a.Path):
		return noEffect, w.input(s)
	case a.Path == "/dev/null" && a.Do == programs.Read:
		return noEffect, ""
	case isStream(a.Path) && a.Do != programs.Delete && !a.OnLink:
		w.store(a, noEffect, s)
		return noEffect, w.anything("")
	case a.Path == "" || len(a.Path) > longestValue || s.muted:
		return noEffect, w.anything("")
	case len(w.effects) >= w.Limits.Effects:
		w.stopped = true
		return noEffect, ""
	}
	if a.Remote {
		s.remote, s.shell = "elsewhere", &process{variables: &binding{name: machineBoundary}}
	}
	e := w.effectOf(a, s)
	index = len(w.effects)
	w.effects = append(w.effects, e)
	if a.Do == programs.Read {
		return index, w.contentOf(index)
	}
	w.opaque = w.opaque || e.at.anywhere && !e.remote
	w.plan(a, e, s)
	w.noteWritten(a, e)
	w.store(a, index, s)
	return index, ""
}

func (w *walker) effectOf(a programs.Access, s scope) effect {
	at := w.locate(a.Path, a.Do != programs.Delete && !a.OnLink, s)
	e := effect{
		Effect: topics.Effect{Do: a.Do, Path: at.path, Recursive: a.Recursive, Sure: at.sure, Unsaved: a.Unsaved, DropsCommits: a.DropsCommits},
		at:     at, remote: s.remote != "",
		destroys:   a.Replaces || a.Do == programs.Delete && a.MovedTo == "",
		isOnlyMade: a.Becomes.Kind == disk.Folder,
		isCosmetic: a.Cosmetic,
	}
	if at.known {
		kind := w.disk.Stat(at.path).Kind
		e.existed = kind > disk.Missing
		e.destroys = e.destroys && !slices.Contains(s.absent, at.path)
		e.Replaces = e.destroys && a.Do == programs.Write && kind == disk.File && w.before.Stat(at.path).Kind == disk.File
		e.followsWrite = e.destroys && w.isAltered(programs.Written, at.path)
		e.Recursive = e.Recursive && (kind != disk.File && kind != disk.Link || a.CopyOf != "")
	}
	if a.LosesStaged && valueOr(a.Unsaved, true) {
		e.Undoable = new(false)
	}
	if at.written != at.path {
		e.Via = at.written
	}
	if at.isPattern {
		e.Pattern = at.path
	}
	if a.MovedTo != "" {
		e.To = w.locate(a.MovedTo, false, s).path
	}
	return e
}

// attribute says which command has an effect, unless that is known already.
func (w *walker) attribute(index int, command int64) {
	if index != noEffect && command != noEffect && w.effects[index].Command == nil {
		w.effects[index].Command = &command
	}
}

// contentOf is what the line has written to the file of a read, or else unknown.
func (w *walker) contentOf(index int) string {
	at := w.effects[index].at
	part := unknown.Part{Source: "$(<" + at.path + ")", Pattern: "*", Anything: true, Reads: []int{index}}
	if !at.known {
		return w.unknown(part)
	}
	text, written := w.disk.Text(at.path)
	switch {
	case !written:
		part.File = at.path
	case unknown.Only(text):
		part.Reads = append(w.unknowns.Origin(text).Reads, index)
	case w.spend(len(text)):
		return text
	}
	return w.unknown(part)
}

// plan has the disk show a write or a delete to the steps that follow.
func (w *walker) plan(a programs.Access, e effect, s scope) {
	real := e.at.path
	switch {
	case e.remote:
	case !e.at.known:
		if a.Do == programs.Write && e.at.fixed != "/" && strings.Contains(strings.TrimPrefix(real, e.at.fixed), "**") {
			w.disk.MayAddBelow(e.at.fixed)
		}
	case a.Do == programs.Delete:
		kind := w.disk.Stat(real).Kind
		// A file that may stay must still be followed if it is a link, and matched by a pattern.
		mayStay := (s.conditional || !e.Sure) && kind != disk.Folder && a.MovedTo == ""
		if !mayStay && (kind != disk.Folder || a.Recursive) {
			w.disk.Put(real, disk.Entry{Kind: disk.Missing})
		}
	case a.CopyOf != "":
		if source := w.locate(a.CopyOf, false, s); source.known {
			w.disk.Copy(real, source.path)
		} else {
			w.disk.Put(real, disk.Entry{Kind: disk.Unknown})
		}
	case a.Becomes.Kind == disk.Folder && e.existed:
	case a.Becomes.Kind != disk.Unknown:
		w.disk.Put(real, a.Becomes)
	case e.Recursive && e.existed && a.Unsaved != nil: // Git may bring files back
		w.disk.MayAddBelow(real)
	case !e.existed, a.Replaces && w.disk.Stat(real).Kind != disk.Folder, a.OnLink && w.disk.Stat(real).Kind == disk.Link:
		w.disk.Put(real, disk.Entry{Kind: disk.File})
	}
}

// store takes the text of a write to the effect at index, or to a device.
func (w *walker) store(a programs.Access, index int, s scope) {
	if a.Text == nil {
		return
	}
	text := *a.Text
	if index == noEffect {
		if isTerminal(a.Path) || strings.HasPrefix(a.Path, "/dev/tcp/") {
			w.show(text)
		}
		return
	}
	e := w.effects[index]
	for _, read := range w.unknowns.Origin(text).Reads {
		if w.effects[read].Path != e.Path {
			w.effects[read].To = e.Path
		}
	}
	if a.CopyOf != "" {
		return
	}
	if !unknown.Only(text) {
		change := map[bool]string{false: patch.Add, true: patch.Update}[e.existed || !e.at.known]
		w.addEdit(topics.Edit{Path: e.Path, Change: change, New: &text})
	}
	if !e.at.known || w.disk.Stat(e.Path).Kind != disk.File {
		return
	}
	if earlier, written := w.disk.Text(e.Path); e.existed && !a.Replaces {
		if !written { // so that reading it still counts as reading what it has now
			return
		}
		text = earlier + text
	}
	if s.conditional && w.before.Stat(e.Path).Kind != disk.Missing { // likewise, since that may stay
		return
	}
	if w.spend(len(text)) {
		w.disk.PutText(e.Path, text)
	}
}

// show marks the reads whose content is in a text that reaches the assistant.
func (w *walker) show(text string) {
	for part := range w.unknowns.Parts(text) {
		for _, read := range part.Reads {
			w.effects[read].Shown = true
		}
	}
}

func (w *walker) edit(e programs.Edit, s scope) {
	if s.muted || e.Path == "" {
		return
	}
	at := w.locate(e.Path, e.Change != patch.Delete, s)
	edit := topics.Edit{Path: at.path, Change: e.Change, Old: e.Old, New: e.New}
	if e.MovedTo != "" {
		edit.MovedTo = w.locate(e.MovedTo, true, s).path
	}
	w.addEdit(edit)
}

func (w *walker) addEdit(edit topics.Edit) {
	if len(w.edits) >= w.Limits.Effects {
		w.opaque = true
		return
	}
	for _, text := range []**string{&edit.Old, &edit.New} {
		if *text != nil && len(w.commands) > 0 {
			*text = new(w.unknowns.Written(**text))
		}
	}
	w.edits = append(w.edits, edit)
}
