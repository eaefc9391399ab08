package guard

import (
	"context"
	"errors"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The counts behind activity.summary. They outlast the calls that they count.

// countKey has no plugin for the totals.
type countKey struct {
	hour, plugin, rule string
	failed             bool
}

type counts struct{ calls, prompts, denied, asked, overruled, excepted int64 }

func hourOf(stamp string) string { return stamp[:len("2006-01-02T15")] }

func (b *batch) raise(key countKey, by counts) {
	c := b.counts[key]
	b.counts[key] = counts{c.calls + by.calls, c.prompts + by.prompts, c.denied + by.denied, c.asked + by.asked, c.overruled + by.overruled, c.excepted + by.excepted}
}

// raiseRules raises the count of each objection's rule, and the total once.
func (b *batch) raiseRules(hour string, objections []pipeline.Objection, by func(pipeline.Objection) counts) {
	for i, o := range objections {
		if i == 0 {
			b.raise(countKey{hour: hour}, by(o))
		}
		b.raise(countKey{hour, o.Plugin, o.Rule, o.Failed}, by(o))
	}
}

func asStop(o pipeline.Objection) counts {
	if o.Decision == pipeline.Ask {
		return counts{asked: 1}
	}
	return counts{denied: 1}
}

func asOverruled(pipeline.Objection) counts { return counts{overruled: 1} }
func asExcepted(pipeline.Objection) counts  { return counts{overruled: 1, excepted: 1} }

func (b *batch) count(e entry) {
	hour := hourOf(e.At)
	switch e.Subject {
	case aboutTool:
		b.raise(countKey{hour: hour}, counts{calls: 1})
	case aboutPrompt:
		b.raise(countKey{hour: hour}, counts{prompts: 1})
	}
	b.raiseRules(hour, e.Objections, asStop)
	// An exception for one time was counted when the owner made it.
	b.raiseRules(hour, slices.DeleteFunc(slices.Clone(e.Excepted), func(o pipeline.Objection) bool { return o.Once }), asExcepted)
	if e.Answer == approved {
		b.raiseRules(hour, e.Objections, asOverruled)
	}
}

func (a *activity) countOverruled(objections []pipeline.Objection) {
	if len(objections) > 0 {
		hour := hourOf(clock.Stamp(a.registry.Clock.Now()))
		a.note(func(b *batch) { b.raiseRules(hour, objections, asOverruled) })
	}
}

func (a *activity) firstCountedHour() string {
	return hourOf(clock.Stamp(a.registry.Clock.Now().Add(-a.registry.Limits.Summary)))
}

func (a *activity) writeCounts(tx *store.Tx, news map[countKey]counts) error {
	for key, c := range news {
		err := tx.Exec(`INSERT INTO activity_counts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
			calls = calls + excluded.calls, prompts = prompts + excluded.prompts, denied = denied + excluded.denied,
			asked = asked + excluded.asked, overruled = overruled + excluded.overruled, excepted = excepted + excluded.excepted`,
			key.hour, key.plugin, key.rule, key.failed, c.calls, c.prompts, c.denied, c.asked, c.overruled, c.excepted)
		if err != nil {
			return err
		}
	}
	return errors.Join(
		tx.Exec("DELETE FROM activity_counts WHERE hour < ?", a.firstCountedHour()),
		// A plugin may give any name to a rule.
		tx.Exec("DELETE FROM activity_counts WHERE rowid <= (SELECT max(rowid) FROM activity_counts) - ? AND plugin != ''", a.registry.Limits.SummaryCounts))
}

// countedRules lists those that a plugin has lately named.
func (a *activity) countedRules(ctx context.Context, plugin string) ([]string, error) {
	a.flush()
	return store.List(ctx, a.store, store.Column[string], "SELECT DISTINCT rule FROM activity_counts WHERE plugin = ? AND rule != '' ORDER BY rule", plugin)
}

func (s *Service) summariseActivity(ctx context.Context, _ *registry.Call, _ registry.None) (client.ActivitySummaryOutput, error) {
	type row struct {
		client.RuleCount
		calls, prompts int64
	}
	s.activity.flush()
	since := s.activity.firstCountedHour()
	rows, err := store.List(ctx, s.config.Store, func(r *row) []any {
		return []any{&r.Plugin, &r.Rule, &r.Failed, &r.calls, &r.prompts, &r.Denied, &r.Asked, &r.Overruled, &r.Excepted}
	}, `SELECT plugin, rule, failed, sum(calls), sum(prompts), sum(denied), sum(asked), sum(overruled), sum(excepted) FROM activity_counts
		WHERE hour >= ? GROUP BY plugin, rule, failed ORDER BY sum(denied + asked) DESC, sum(overruled) DESC, plugin, rule`, since)
	out := client.ActivitySummaryOutput{Since: since + ":00:00.000Z", Rules: []client.RuleCount{}}
	for _, r := range rows {
		r.Stops = r.Denied + r.Asked
		if r.Plugin == "" {
			out.Calls, out.Prompts, out.Stops, out.Overruled = r.calls, r.prompts, r.Stops, r.Overruled
		} else {
			out.Rules = append(out.Rules, r.RuleCount)
		}
	}
	return out, err
}
