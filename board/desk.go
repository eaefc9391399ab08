package board

import (
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// What trusted boards show. All but watchApprovals is called with h.mu held, by
// one who flushes the outbox afterwards.

const (
	captionCommand = "caption.show"
	audioCommand   = "audio.play"
	swipeCommand   = "ui.swipe"
)

// desk is a board that the owner trusts to answer assistants' questions.
type desk struct {
	question question // on its screen or on the way there; the zero value is none
	outgoing []queued // the host's own commands, which go before all others
	// shownAt is when the board acknowledged the last of the host's captions.
	shownAt time.Time
	// stale means that its screen may still have an earlier host's question.
	stale bool
	// deciding keeps the screen as it is while an answer is carried out.
	deciding bool
	selected selection
}

// selection is the assistant and session on a board's screen, as far as a request tells.
type selection struct {
	AgentID   string `json:"agentId,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
}

// lastCaption has the host's caption until the board acknowledges it, and then nothing.
func (d *desk) lastCaption() []queued {
	return slices.DeleteFunc(slices.Clone(d.outgoing), func(q queued) bool { return q.Name != captionCommand })
}

// watchApprovals keeps the trusted boards current until stop is called.
func (h *Hub) watchApprovals(approvals *approval.Queue) (stop func()) {
	h.mu.Lock()
	h.approvals = approvals
	h.mu.Unlock()
	approvals.Attend(h.hasDesk) // for as long as the hub lasts
	return h.registry.Listen(func(event registry.Event) {
		if event.Topic != approval.Changed {
			return
		}
		defer h.outbox.Flush()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.readQuestions()
		h.updateDesks()
	})
}

func (h *Hub) readQuestions() {
	var waiting []approval.Request
	if len(h.desks) > 0 { // most hosts have none, and the queue can be long
		waiting = slices.DeleteFunc(h.approvals.List(), func(r approval.Request) bool { return !r.Kind.IsQuestion() })
	}
	if !slices.EqualFunc(waiting, h.questions, func(a, b approval.Request) bool { return a.ID == b.ID }) {
		h.questions, h.questionsChangedAt = waiting, h.registry.Clock.Now()
	}
}

func (h *Hub) hasScreen(id string) bool {
	b, p := h.boards[id], h.paired[id]
	if p != nil && p.source && !p.listening {
		return false
	}
	return b != nil && slices.Contains(b.commands, captionCommand)
}

// dueOn returns the question that a board should show.
func (h *Hub) dueOn(id string) question {
	if len(h.questions) == 0 || !h.hasScreen(id) {
		return question{}
	}
	return newQuestion(h.questions[0], h.registry.Limits.FieldBytes)
}

func (h *Hub) updateDesks() {
	for id, d := range h.desks {
		if due := h.dueOn(id); due.id != d.question.id && !d.deciding {
			h.show(id, d, due, idleCaption)
		}
	}
}

// redraw is for a board whose screen may have changed by itself.
func (h *Hub) redraw(id string) {
	d := h.desks[id]
	if d == nil || d.deciding {
		return
	}
	if due := h.dueOn(id); due.id != "" || d.question.id != "" || d.stale {
		h.show(id, d, due, idleCaption)
	}
}

// noteSelection redraws a board that has changed its assistant or session, which clears its caption.
func (h *Hub) noteSelection(id string, now selection) {
	d := h.desks[id]
	if d == nil {
		return
	}
	before := d.selected
	if now.AgentID != "" {
		d.selected.AgentID = now.AgentID
	}
	if now.SessionID != "" {
		d.selected.SessionID = now.SessionID
	}
	if d.selected != before && d.question.id != "" {
		h.redraw(id)
	}
}

// show puts q on a board's screen, or otherwise that caption.
func (h *Hub) show(id string, d *desk, q question, otherwise string) {
	b := h.boards[id]
	if b == nil {
		return
	}
	h.expire(id, b) // before the question changes, which decides whether captions have aged
	chimeIsDue := q.id != d.question.id || slices.ContainsFunc(d.outgoing, func(waiting queued) bool { return waiting.Audio })
	d.question, d.outgoing, d.stale = q, nil, false
	if !h.hasScreen(id) {
		return
	}
	add := func(name string, fields map[string]string, wav []byte) {
		if slices.Contains(b.commands, name) {
			command := client.QueuedCommand{ID: h.nextID(), Name: name, Fields: orEmpty(fields), Audio: wav != nil}
			d.outgoing = append(d.outgoing, queued{QueuedCommand: command, wav: wav, expires: h.registry.Clock.Now().Add(h.registry.Limits.BoardCommand)})
		}
	}
	if q.id == "" {
		add(captionCommand, map[string]string{"text": otherwise}, nil)
	} else {
		if h.runsFirmware(id) { // which draws captions in a drawer, and this opens it
			add(swipeCommand, map[string]string{"direction": "up"}, nil)
		}
		add(captionCommand, map[string]string{"text": q.caption, "question": q.id}, nil)
		if chimeIsDue {
			add(audioCommand, nil, chime())
		}
	}
	h.publish(topics.NewEvent(topics.CommandQueued{DeviceID: id, Sender: manifests.Owner}))
}

func (h *Hub) runsFirmware(id string) bool { return h.paired[id] != nil && !h.paired[id].source }

// holdsBack reports whether a board's question keeps others' commands waiting.
func (h *Hub) holdsBack(id string) bool { return h.desks[id] != nil && h.desks[id].question.id != "" }

// changesScreen reports whether a command could cover a question, or take it away.
func (q queued) changesScreen() bool {
	return q.Name != audioCommand && q.Name != "volume.set" && !strings.HasPrefix(q.Name, "action.")
}

// deliverable returns the commands that a board may have now, the host's own first.
func (h *Hub) deliverable(id string, b *state) []queued {
	d := h.desks[id]
	switch {
	case d == nil:
		return b.queue
	case h.holdsBack(id):
		return slices.Concat(d.outgoing, slices.DeleteFunc(slices.Clone(b.queue), queued.changesScreen))
	}
	return slices.Concat(d.outgoing, b.queue)
}

// acknowledge drops those of the host's own commands that a board has received, and counts them.
func (d *desk) acknowledge(ids []string, now time.Time) int {
	received := func(q queued) bool { return slices.Contains(ids, q.ID) }
	if slices.ContainsFunc(d.lastCaption(), received) {
		d.shownAt = now
	}
	before := len(d.outgoing)
	d.outgoing = slices.DeleteFunc(d.outgoing, received)
	return before - len(d.outgoing)
}
