// Package rehearsal runs plugins on a throwaway host, with a virtual board and
// the echo assistant, and records what they do. It leaves nothing behind but
// the compile cache.
package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Report is what happened, in order within each list.
type Report struct {
	Jobs     []Job              `json:"jobs"`
	Hooks    []registry.HookRun `json:"hooks"`
	Commands []Command          `json:"commands"`
	Logs     []host.LogLine     `json:"logs"`
	Verdicts []client.Verdict   `json:"verdicts"`
	// Notifications are recorded, and not shown.
	Notifications []notify.Notice `json:"notifications"`
}

// Job is a job with its turn.
type Job struct {
	ID          string      `json:"id"`
	Status      jobs.Status `json:"status"`
	Instruction string      `json:"instruction"`
	Executed    string      `json:"executed"`
	Result      string      `json:"result"`
	Error       string      `json:"error,omitempty"`
	Trace       jobs.Trace  `json:"-"`
}

// Command is what the virtual board received.
type Command struct {
	Name       string            `json:"name"`
	Fields     map[string]string `json:"fields"`
	AudioBytes int               `json:"audioBytes"`
}

// Rehearsal is a throwaway host.
type Rehearsal struct {
	*station.Station
	Board *board.Virtual
	// Assistant, if set, is that of [Rehearsal.Session], in place of echo.
	Assistant string
	agentID   string

	mu        sync.Mutex
	report    Report
	jobIDs    []string
	lastInput topics.Input
	commands  map[string]PolicyCommand
	runs      []Run
	follow    func(any)
	answer    func(instruction string) string
}

// Open starts a rehearsal whose default assistant is echo under agentID, or
// under its own id if that is "". The observers in config still get their calls.
func Open(ctx context.Context, config station.Config, agentID string) (*Rehearsal, error) {
	r := &Rehearsal{commands: map[string]PolicyCommand{}}
	config.Commands = r.commandsOf
	r.agentID = cmp.Or(agentID, assistant.EchoID)
	config.Home, config.Assistants = "", []assistant.Assistant{echo{assistant.Echo(r.agentID), r}}
	config.Notify = func(_ context.Context, notice notify.Notice) error {
		record(r, &r.report.Notifications, notice)
		return nil
	}
	config.OnHook = tee(config.OnHook, func(run registry.HookRun) {
		if run.Hook != abi.Probe || run.Outcome != registry.OK { // those come by the clock, not by the plugin's doing
			record(r, &r.report.Hooks, run)
		}
	})
	config.OnLog = tee(config.OnLog, func(line host.LogLine) {
		record(r, &r.report.Logs, host.LogLine{Plugin: line.Plugin, Level: line.Level, Text: line.Text})
	})
	var err error
	r.Station, err = station.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	r.Host.WatchQuestions(r.noteQuestion)
	topics.Listen(r.Registry, func(change topics.JobChanged[jobs.Job]) {
		if change.Type == "created" {
			record(r, &r.jobIDs, change.Job.ID)
		}
	})
	r.Board, err = r.ConnectBoard(ctx, station.VirtualBoardID, func(c client.QueuedCommand, audio []byte) {
		record(r, &r.report.Commands, Command{c.Name, c.Fields, len(audio)})
	})
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// echo is the rehearsal's assistant.
type echo struct {
	assistant.Echo
	rehearsal *Rehearsal
}

// Run returns the instruction, unless [Rehearsal.AnswerWith] says otherwise.
func (e echo) Run(ctx context.Context, task assistant.Task) (assistant.Answer, error) {
	e.rehearsal.mu.Lock()
	answer := e.rehearsal.answer
	e.rehearsal.mu.Unlock()
	if answer == nil {
		return e.Echo.Run(ctx, task)
	}
	return assistant.Answer{Text: answer(task.Instruction)}, nil
}

// AnswerWith decides what the assistant answers from now on.
func (r *Rehearsal) AnswerWith(answer func(instruction string) string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// copyOf is never nil, so that an empty list is [] in JSON.
func copyOf[T any](list []T) []T { return append([]T{}, list...) }

func tee[T any](first, second func(T)) func(T) {
	if first == nil {
		return second
	}
	return func(value T) {
		first(value)
		second(value)
	}
}

func record[T any](r *Rehearsal, list *[]T, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.follow != nil {
		r.follow(item)
	} else {
		*list = append(*list, item)
	}
}

// Follow has see told of each [registry.HookRun], [Command], [host.LogLine], [notify.Notice] and
// [client.Verdict] as it happens, one at a time, in place of keeping them for Report.
func (r *Rehearsal) Follow(see func(happening any)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.follow = see
}

// Report returns everything so far.
func (r *Rehearsal) Report(ctx context.Context) (Report, error) {
	if err := r.Board.Fetch(ctx); err != nil {
		return Report{}, err
	}
	r.mu.Lock()
	kept := r.report
	report := Report{[]Job{}, copyOf(kept.Hooks), copyOf(kept.Commands), copyOf(kept.Logs), copyOf(kept.Verdicts), copyOf(kept.Notifications)}
	ids := r.jobIDs
	r.mu.Unlock()
	for _, id := range ids {
		t, err := r.Jobs.ExactTrace(ctx, id) // a mask would hide a plugin's leak from its test
		if err != nil {
			return Report{}, err
		}
		report.Jobs = append(report.Jobs, Job{id, t.Job.Status, t.Job.Instruction, t.Executed, t.Job.Result, t.Job.Error, t})
	}
	return report, nil
}
