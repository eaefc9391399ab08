package scenario

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// observation is what one step caused, under the keys of [Expectations].
type observation struct {
	Commands []rehearsal.Command `json:"commands"`
	Executed string              `json:"executed"`
	Result   string              `json:"result"`
	Output   json.RawMessage     `json:"output"`
	Verdict  client.Verdict      `json:"verdict"`
	Values   []json.RawMessage   `json:"values"`
	Ended    bool                `json:"ended"`
	Jobs     []rehearsal.Job     `json:"jobs"`
	Logs     []host.LogLine      `json:"logs"`
	Error    *abi.Error          `json:"error"`
	Denials  []denial            `json:"denials"`
	Failures []registry.HookRun  `json:"failures"`

	Effects []client.Effect `json:"effects"`
	Edits   []client.Edit   `json:"edits"`
	Opaque  bool            `json:"opaque"`
	Runs    []rehearsal.Run `json:"runs"`

	Notifications []notify.Notice `json:"notifications"`
	asked
}

type denial struct {
	Operation string   `json:"operation"`
	Code      abi.Code `json:"code"`
	Message   string   `json:"message"`
}

// progress is how much earlier steps have seen.
type progress struct {
	report  rehearsal.Report
	denials map[denial]int
}

func (r *run) observe(ctx context.Context, o *observation) error {
	report, err := r.Report(ctx)
	if err != nil {
		return err
	}
	before := r.seen
	r.seen = progress{report, map[denial]int{}}
	o.Commands, o.Logs = report.Commands[len(before.report.Commands):], report.Logs[len(before.report.Logs):]
	o.Notifications, o.asked = report.Notifications[len(before.report.Notifications):], r.world.takeAsked()
	o.Failures = slices.DeleteFunc(slices.Clone(report.Hooks[len(before.report.Hooks):]), func(run registry.HookRun) bool {
		// An operation's failure is its caller's error.
		return run.Outcome != registry.Failed && run.Outcome != registry.TimedOut || strings.HasPrefix(run.Hook, abi.OperationPrefix)
	})
	o.Runs = r.TakeRuns()
	o.Jobs, o.Denials = []rehearsal.Job{}, []denial{}
	for i, job := range report.Jobs {
		if i >= len(before.report.Jobs) || job.Status != before.report.Jobs[i].Status {
			o.Jobs = append(o.Jobs, job)
		}
	}
	for _, d := range r.Registry.Denials() {
		refused := denial{d.Operation, d.Error.Code, d.Error.Message}
		r.seen.denials[refused] += d.Count
		if r.seen.denials[refused] > before.denials[refused] {
			o.Denials = append(o.Denials, refused)
		}
	}
	return nil
}

// streams collects from the streams that steps have opened. Their readers run
// beside the host's work, so nothing tells when they have caught up.
type streams struct {
	readers sync.WaitGroup

	mu            sync.Mutex
	opened, ended int
	values        []json.RawMessage // since they were last expected
	err           error
}

// catchUp is how long readers get before what they hold counts as final.
const catchUp = 2 * time.Second

// open returns once the stream has begun, or ended.
func (s *streams) open(ctx context.Context, r *rehearsal.Rehearsal, request registry.Request) {
	before, over := r.Host.Activity().Streams, make(chan struct{})
	s.opened++
	s.readers.Go(func() {
		defer close(over)
		err := r.Registry.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.values = append(s.values, value)
			return nil
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ended, s.err = s.ended+1, err
	})
	for giveUp := time.Now().Add(catchUp); r.Host.Activity().Streams <= before && time.Now().Before(giveUp); {
		select {
		case <-over:
			return
		case <-time.After(poll):
		}
	}
}

// await compares o with patterns, giving the readers time if there are any.
func (s *streams) await(o *observation, patterns map[string]any) []Difference {
	for giveUp := time.Now().Add(catchUp); ; time.Sleep(poll) {
		s.mu.Lock()
		o.Values, o.Ended = append([]json.RawMessage{}, s.values...), s.opened > 0 && s.ended == s.opened
		if s.err != nil {
			o.Error, s.err = abi.AsError(s.err), nil
		}
		differences := compare(patterns, o)
		if _, expected := patterns["values"]; expected && len(differences) == 0 {
			s.values = nil
		}
		s.mu.Unlock()
		if len(differences) == 0 || s.opened == 0 || time.Now().After(giveUp) {
			return differences
		}
	}
}
