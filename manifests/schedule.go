package manifests

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/crontab"
)

// Schedule is a set of times at which a plugin gets onSchedule.
type Schedule struct {
	ID string `json:"id"`
	// Cron has five fields, which are read in the host's time zone.
	Cron string `json:"cron"`
	// Missed is "skip" or "once", for times that pass while the host is down or asleep.
	Missed string `json:"missed,omitempty"`
}

func (v validator) schedules(m *Manifest) {
	schedules := m.Schedules
	hooksAreKnown := m.Hooks != nil || strings.EqualFold(path.Ext(m.Entry), ".wasm") // a script's may be read later
	if len(schedules) > 0 && hooksAreKnown && !m.Declares("onSchedule") {
		v.addf("$.schedules", "nothing would run at these times; add the hook onSchedule")
	}
	if limit := v.Bounds().Schedules; len(schedules) > limit {
		v.addf("$.schedules", "there are %d schedules; keep at most %d", len(schedules), limit)
		return
	}
	for i, s := range schedules {
		place := fmt.Sprintf("$.schedules[%d]", i)
		if v.match(place+".id", s.ID, idForm) && slices.ContainsFunc(schedules[:i], func(other Schedule) bool { return other.ID == s.ID }) {
			v.addf(place+".id", "%q is defined twice; rename one", s.ID)
		}
		if _, err := crontab.Parse(s.Cron); err != nil {
			v.addf(place+".cron", "%v", err)
		}
		if choices := []string{"skip", "once"}; s.Missed != "" && !slices.Contains(choices, s.Missed) {
			v.unknown(place+".missed", "choice", s.Missed, choices)
		}
	}
}
