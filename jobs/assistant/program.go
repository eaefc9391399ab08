package assistant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/manifests"
)

// Spec describes an assistant that is another program.
type Spec struct {
	ID, Label string
	// Kind is "claude", "codex", "acp" or "command".
	Kind string
	// Command starts the program. The first two kinds default to their names.
	Command []string
	// Args follow the arguments that the kind needs.
	Args []string
	// Probe replaces the kind's own test of whether the program can work.
	Probe []string
	Model string
	// Env is added to the host's environment.
	Env map[string]string
	// TimeLimit, if set, ends a run before the catalogue's jobRunMs.
	TimeLimit time.Duration
	// HandOff means that success only starts the work, which goes on elsewhere.
	HandOff bool
}

// kind is how one family of programs is spoken to.
type kind struct {
	label, command string
	probe          []string // the arguments; nil if the program need only exist
	session        string
	takesModel     bool
	run            func(*program, context.Context, Task) (string, error)
}

var kinds = map[string]kind{
	"claude":  {label: "Claude Code", command: "claude", probe: []string{"--version"}, session: Native, takesModel: true, run: (*program).runClaude},
	"codex":   {label: "Codex", command: "codex", probe: []string{"login", "status"}, session: Native, takesModel: true, run: (*program).runCodex},
	"acp":     {session: Native, run: (*program).runACP},
	"command": {session: Unscoped, run: (*program).runCommand},
}

type program struct {
	Spec
	kind   kind
	limits *limits.Limits
	clock  clock.Clock
	probe  probe
}

// New returns the assistant that spec describes, and begins to probe it.
func New(spec Spec, catalogue *manifests.Catalogue, clock clock.Clock) (Assistant, error) {
	spec.Kind = strings.ToLower(spec.Kind)
	k, known := kinds[spec.Kind]
	if len(spec.Command) == 0 {
		spec.Command = []string{k.command}
	}
	switch longest := catalogue.Bounds().JobRun; {
	case !known:
		return nil, fmt.Errorf("assistant %s: there is no kind %q; choose one of: %s", spec.ID, spec.Kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	case spec.Command[0] == "":
		return nil, fmt.Errorf(`assistant %s: it has no command; add one, such as ["program", "argument"]`, spec.ID)
	case spec.Model != "" && !k.takesModel:
		return nil, fmt.Errorf("assistant %s: the kind %s takes no model; choose it in args", spec.ID, spec.Kind)
	case spec.TimeLimit > longest:
		return nil, fmt.Errorf("assistant %s: no job may run for %s; choose at most %s", spec.ID, spec.TimeLimit, longest)
	}
	spec.Label = cmp.Or(spec.Label, k.label, spec.ID)
	if len(spec.Probe) == 0 && k.probe != nil {
		spec.Probe = slices.Concat(spec.Command, k.probe)
	}
	p := &program{Spec: spec, kind: k, limits: catalogue.Bounds(), clock: clock}
	p.probe.first = make(chan struct{})
	p.refreshProbe()
	return p, nil
}

func (p *program) Describe(ctx context.Context) Agent {
	reason := p.unavailable(ctx)
	return Agent{
		ID: p.ID, Label: p.Label, Available: reason == "", Reason: reason, Mode: p.Kind,
		Capabilities: Capabilities{Session: p.kind.session, Model: p.kind.takesModel, Cancel: true, Progress: true},
	}
}

func (p *program) Run(ctx context.Context, task Task) (Answer, error) {
	if info, err := os.Stat(task.Project.Path); err != nil || !info.IsDir() {
		return Answer{}, fmt.Errorf("project %s has no folder at %s; create it, then %w", task.Project.ID, task.Project.Path, ErrRetryable)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if p.TimeLimit > 0 {
		defer p.clock.AfterFunc(p.TimeLimit, func() { cancel(fmt.Errorf("the assistant ran for longer than %s", p.TimeLimit)) }).Stop()
	}
	answer, err := p.kind.run(p, ctx, task)
	return Answer{Text: answer, HandedOff: p.HandOff}, err
}

// command returns a process that will run in dir.
func (p *program) command(dir string, words []string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	// Claude Code refuses to start inside what it takes for a session of its own.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CLAUDECODE=") })
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// process returns the program for a task, with its kind's arguments on either
// side of the owner's.
func (p *program) process(task Task, before, after []string) *exec.Cmd {
	cmd := p.command(task.Project.Path, slices.Concat(p.Command, before, p.Args, after))
	cmd.Env = append(cmd.Env, "PATCHBAY_JOB="+task.JobID, "PATCHBAY_SESSION="+task.SessionID, "PATCHBAY_PROJECT="+task.Project.ID)
	return cmd
}

// keepThread passes on an id that is fit to be an argument of the next run.
func keepThread(task Task, thread string) {
	const longest = 256
	if thread != "" && thread[0] != '-' && len(thread) <= longest && !strings.ContainsRune(thread, 0) {
		task.SetThread(thread)
	}
}
