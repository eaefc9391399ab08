package console

import (
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

func TestTheVirtualBoardAnswersWhatItsPageShows(t *testing.T) {
	guests.NeedEngine(t)
	h := newHost(t, func(c *station.Config) { c.Catalogue = guests.Catalogue(t, map[string]int64{"boardAnswerMs": 0}) })
	h.load(guests.Script("careful", carefulGuard, keys{"uses": []string{"tools.rewrite"}}))
	b := h.browse("/boards")
	h.callAndWait(codexSession, "make deploy <b>")
	b.see("#caption", "codex in blog asks: make deploy <b>")

	stale := `fetch("/board/raise", {method: "POST", body: new URLSearchParams({event: "boot.double", question: "earlier"})}).then((r) => r.text())`
	if got := b.evaluate(stale); len(h.Approvals.List()) != 1 {
		t.Fatalf("a page that showed another question answered: %s", got)
	}
	b.press("#boot", "  ")
	b.see("#caption", "Approved.")

	h.callAndWait(codexSession, "make deploy again")
	b.see("#caption", "deploy again")
	b.press("[value='boot.triple']", enter)
	b.see("#caption", "Denied.")
	b.visit("/activity")
	b.see("#calls", "approved at board console")
	b.see("#calls", "denied at board console")
}

func TestASourceIsShownTrustedAndForgotten(t *testing.T) {
	h := newHost(t)
	b := h.browse("/boards")
	h.ask("boards.add", keys{"name": "Pedal", "events": []string{"boot.double", "signal"}})
	b.see("#board-pedal .source", "A source of boot.double, signal")

	b.evaluate("window.confirm = () => true")
	b.press("#trust-pedal", enter)
	b.see("#board-pedal [data-is=trusted]", "trusted")
	b.press("#trust-pedal", enter)
	b.until("!" + element("#board-pedal [data-is=trusted]"))
	b.press("#forget-pedal", enter)
	b.see("#paired", "No board is paired")
}
