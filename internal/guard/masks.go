package guard

import (
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/redact"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
)

// masked is an entry as it is stored. That is done with a whole batch, so no hook
// waits for it, and only the owner reads the activity.
func (e entry) masked(secrets redact.Finder, limits *limits.Limits) entry {
	e.Tool = secrets.Mask(e.Tool)
	e.Summary = secrets.Abridge(e.Summary, limits.ActivityTextBytes)
	e.Reason = secrets.Abridge(e.Reason, limits.ReasonBytes)
	e.Skipped = slices.Clone(e.Skipped) // the verdict has them too
	for i, run := range e.Skipped {
		e.Skipped[i].Error, e.Skipped[i].Reason = secrets.Mask(run.Error), secrets.Mask(run.Reason)
	}
	for _, list := range []*[]pipeline.Objection{&e.Objections, &e.Excepted} {
		*list = slices.Clone(*list)
		for i, o := range *list {
			(*list)[i].Reason = secrets.Abridge(o.Reason, limits.ActivityTextBytes)
		}
	}
	return e
}
