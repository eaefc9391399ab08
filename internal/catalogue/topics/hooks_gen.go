// Code generated from capabilities.json by go generate. DO NOT EDIT.

package topics

import (
	"encoding/json"
)

// OnConnect is the input of onConnect: Learn that a board announced itself. Repeated for a fresh instance and after a change of settings.
type OnConnect struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// Topic is the hook's name.
func (OnConnect) Topic() string { return "onConnect" }

// OnDisconnect is the input of onDisconnect: Learn that a board went away.
type OnDisconnect struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// Topic is the hook's name.
func (OnDisconnect) Topic() string { return "onDisconnect" }

// OnEvent is the input of onEvent: Receive the board events that the manifest lists.
type OnEvent struct {
	// The board.
	DeviceID string `json:"deviceId"`
	Event    Event  `json:"event"`
}

// Topic is the hook's name.
func (OnEvent) Topic() string { return "onEvent" }

// OnJob is the input of onJob: Follow every job, with its instruction and result. The event "created" is not raised for a job that a plugin makes.
type OnJob[Job any] struct {
	// One of ["created" "confirmed" "started" "progress" "retrying" "completed" "handed_off" "failed" "cancelled"].
	Type string `json:"type"`
	Job  Job    `json:"job,omitzero"`
}

// Topic is the hook's name.
func (OnJob[Job]) Topic() string { return "onJob" }

// OnTurnInput is the input of onTurnInput: Rewrite any instruction before an assistant runs it as the owner.
type OnTurnInput[Job any] struct {
	Job     Job    `json:"job,omitzero"`
	AgentID string `json:"agentId"`
}

// Topic is the hook's name.
func (OnTurnInput[Job]) Topic() string { return "onTurnInput" }

// AppendJSON appends what json.Marshal would return.
func (in OnTurnInput[Job]) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendUnlessZero(to, `"job":`, in.Job)
	to = appendString(to, `"agentId":`, in.AgentID)
	return append(to, '}')
}

// OnTurnOutput is the input of onTurnOutput: Rewrite any assistant's answer before it is stored and shown.
type OnTurnOutput[Job any] struct {
	Job     Job    `json:"job,omitzero"`
	AgentID string `json:"agentId"`
	// One of ["completed"].
	Status string `json:"status"`
}

// Topic is the hook's name.
func (OnTurnOutput[Job]) Topic() string { return "onTurnOutput" }

// AppendJSON appends what json.Marshal would return.
func (in OnTurnOutput[Job]) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendUnlessZero(to, `"job":`, in.Job)
	to = appendString(to, `"agentId":`, in.AgentID)
	to = appendString(to, `"status":`, in.Status)
	return append(to, '}')
}

// Probe is the input of probe: Say whether the plugin can work now. While it cannot, it gets no events, turns or calls.
type Probe struct {
}

// Topic is the hook's name.
func (Probe) Topic() string { return "probe" }

// OnTimer is the input of onTimer: A timer is due.
type OnTimer struct {
	ID int64 `json:"id"`
}

// Topic is the hook's name.
func (OnTimer) Topic() string { return "onTimer" }

// OnResult is the input of onResult: A call begun with call.start has ended. The body is the result's.
type OnResult[Failure any] struct {
	Ticket int64 `json:"ticket"`
	// The operation's output.
	Result json.RawMessage `json:"result,omitzero"`
	Error  Failure         `json:"error,omitzero"`
}

// Topic is the hook's name.
func (OnResult[Failure]) Topic() string { return "onResult" }

// OnCancel is the input of onCancel: The caller of a pending call has left; callId is that call's.
type OnCancel struct {
}

// Topic is the hook's name.
func (OnCancel) Topic() string { return "onCancel" }

// OnDevice is the input of onDevice: Hear when a USB device is plugged in, connected, disconnected or unplugged.
type OnDevice[MediaDevice any] struct {
	// One of ["plugged" "connected" "disconnected" "unplugged"].
	Type   string      `json:"type"`
	Device MediaDevice `json:"device,omitzero"`
}

// Topic is the hook's name.
func (OnDevice[MediaDevice]) Topic() string { return "onDevice" }

// OnTransfer is the input of onTransfer: Follow every file transfer, with its paths and progress.
type OnTransfer[Transfer any] struct {
	Operation Transfer `json:"operation,omitzero"`
}

// Topic is the hook's name.
func (OnTransfer[Transfer]) Topic() string { return "onTransfer" }

// OnPrompt is the input of onPrompt: Read each prompt before an assistant does, and stop it or add to it.
type OnPrompt struct {
	Session AssistantSession `json:"session"`
}

// Topic is the hook's name.
func (OnPrompt) Topic() string { return "onPrompt" }

// AppendJSON appends what json.Marshal would return.
func (in OnPrompt) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendValue(to, `"session":`, in.Session)
	return append(to, '}')
}

// OnToolCall is the input of onToolCall: See each call of a tool before it runs, and deny it or have the owner asked.
type OnToolCall struct {
	Session AssistantSession `json:"session"`
	Tool    Tool             `json:"tool"`
}

// Topic is the hook's name.
func (OnToolCall) Topic() string { return "onToolCall" }

// AppendJSON appends what json.Marshal would return.
func (in OnToolCall) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendValue(to, `"session":`, in.Session)
	to = appendValue(to, `"tool":`, in.Tool)
	return append(to, '}')
}

// OnToolResult is the input of onToolResult: Read and rewrite what each tool returned, before the model sees it.
type OnToolResult struct {
	Session AssistantSession `json:"session"`
	Tool    Tool             `json:"tool"`
	Ran     Ran              `json:"ran,omitzero"`
}

// Topic is the hook's name.
func (OnToolResult) Topic() string { return "onToolResult" }

// AppendJSON appends what json.Marshal would return.
func (in OnToolResult) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendValue(to, `"session":`, in.Session)
	to = appendValue(to, `"tool":`, in.Tool)
	to = appendUnlessZero(to, `"ran":`, in.Ran)
	return append(to, '}')
}

// OnSessionStart is the input of onSessionStart: Tell an assistant's model something when a session starts, and again when it has been compacted.
type OnSessionStart struct {
	Session AssistantSession `json:"session"`
	// One of ["startup" "resume" "compact"].
	Source string `json:"source"`
}

// Topic is the hook's name.
func (OnSessionStart) Topic() string { return "onSessionStart" }

// AppendJSON appends what json.Marshal would return.
func (in OnSessionStart) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendValue(to, `"session":`, in.Session)
	to = appendString(to, `"source":`, in.Source)
	return append(to, '}')
}

// OnStop is the input of onStop: Read an assistant's answer at the end of each turn, and send its model back to work.
type OnStop struct {
	Session AssistantSession `json:"session"`
	// How often the model has been sent back in this turn. At 3 the turn ends, whatever the reply.
	Round int64 `json:"round"`
	// The workspace's paths that the turn has written or deleted, absolute.
	Changed []string `json:"changed"`
	// Whether it may have changed more, which the host cannot tell.
	Opaque bool `json:"opaque,omitzero"`
	// Whether nothing has changed since the model last stopped in this turn.
	Unchanged bool       `json:"unchanged,omitzero"`
	Usage     TokenUsage `json:"usage,omitzero"`
	Ran       Ran        `json:"ran,omitzero"`
}

// Topic is the hook's name.
func (OnStop) Topic() string { return "onStop" }

// AppendJSON appends what json.Marshal would return.
func (in OnStop) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendValue(to, `"session":`, in.Session)
	to = appendValue(to, `"round":`, in.Round)
	to = appendValue(to, `"changed":`, in.Changed)
	to = appendUnlessZero(to, `"opaque":`, in.Opaque)
	to = appendUnlessZero(to, `"unchanged":`, in.Unchanged)
	to = appendUnlessZero(to, `"usage":`, in.Usage)
	to = appendUnlessZero(to, `"ran":`, in.Ran)
	return append(to, '}')
}

// OnSession is the input of onSession: Follow whether each assistant's session works, waits or has finished.
type OnSession struct {
	Session AssistantSession `json:"session"`
	// One of ["started" "working" "waiting" "idle" "ended"].
	Type       string     `json:"type"`
	WaitingFor WaitingFor `json:"waitingFor,omitzero"`
}

// Topic is the hook's name.
func (OnSession) Topic() string { return "onSession" }

// OnStart is the input of onStart: Learn that it has started, whether or not there is a board. Repeated for each fresh instance.
type OnStart struct {
}

// Topic is the hook's name.
func (OnStart) Topic() string { return "onStart" }

// OnSchedule is the input of onSchedule: Run at the times of its schedules.
type OnSchedule struct {
	// The schedule.
	ID string `json:"id"`
	// When it fell due.
	Due string `json:"due"`
}

// Topic is the hook's name.
func (OnSchedule) Topic() string { return "onSchedule" }

// AssistantSession: A conversation with an assistant, whoever started it.
type AssistantSession struct {
	ID string `json:"id"`
	// Its name, as patchbay hook takes it. In a job, the assistant's id.
	Assistant string `json:"assistant"`
	// The folder that it works in now, which its model can change.
	Cwd string `json:"cwd"`
	// The folder that it began in. The host fills it in.
	Root string `json:"root,omitzero"`
	// The top of the Git worktree that holds root, or else root, with its links resolved. The host fills it in.
	Workspace string `json:"workspace,omitzero"`
	// If the assistant has said.
	Model string `json:"model,omitzero"`
	// The configured project that holds root.
	ProjectID string `json:"projectId,omitzero"`
	// Set if it is running a job of this host.
	JobID string `json:"jobId,omitzero"`
}

// Edit: One change to a file's text that a call spells out.
type Edit struct {
	// As in its effect.
	Path string `json:"path"`
	// One of ["add" "update" "delete"].
	Change  string `json:"change"`
	MovedTo string `json:"movedTo,omitzero"`
	// The text that is replaced, if the call gives it.
	Old *string `json:"old,omitzero"`
	// The text that is written. What only running would tell stays as written.
	New *string `json:"new,omitzero"`
}

// Effect: What a call would do to one file or folder.
type Effect struct {
	// One of ["read" "write" "delete"].
	Do string `json:"do"`
	// Absolute, with links resolved. If it is not sure, * and ** stand for what is not known.
	Path string `json:"path"`
	// One of ["workspace" "temp" "home" "system" "remote"].
	Place string `json:"place"`
	// Whether it is done to all that a folder holds.
	Recursive bool `json:"recursive"`
	// False where only running the call would tell the path.
	Sure bool `json:"sure"`
	// Whether it is there before the call. Absent if that is not known.
	Exists *bool `json:"exists,omitzero"`
	// Whether it would destroy uncommitted work or a repository. Absent if it destroys nothing, or Git does not say. Then it is true of a deletion in the workspace that is not undoable.
	Unsaved *bool `json:"unsaved,omitzero"`
	// Whether a checkpoint holds all that it destroys. Absent if no work is at stake, or the host cannot tell.
	Undoable *bool `json:"undoable,omitzero"`
	// Whether a write leaves nothing of a file that is there before the call.
	Replaces bool `json:"replaces,omitzero"`
	// The files and folders that it destroys and Git ignores: its own path, or the first 100 below that.
	Ignored []string `json:"ignored,omitzero"`
	// A repository other than the workspace that it deletes, and that has or may have uncommitted, stashed or unpushed work.
	Checkout string `json:"checkout,omitzero"`
	// Whether it moves a branch away from commits that no other branch or tag has. Absent if it forces no branch, or Git does not say.
	DropsCommits *bool `json:"dropsCommits,omitzero"`
	// Whether what is read would be in the call's result, or be sent away.
	Shown bool `json:"shown,omitzero"`
	// Where what is read is copied to, or what is deleted is moved to.
	To string `json:"to,omitzero"`
	// The absolute pattern that named it.
	Pattern string `json:"pattern,omitzero"`
	// The path that the call names, if a link leads from there to path.
	Via string `json:"via,omitzero"`
	// Which of the files that keep guards working, or hold an assistant's login, it is, lies in or holds.
	Touches []string `json:"touches,omitzero"`
	// The command that does it, by index.
	Command *int64 `json:"command,omitzero"`
}

// Event: Something that happened on a board.
type Event struct {
	Name   string `json:"name"`
	Fields Fields `json:"fields"`
}

// Fields: The arguments of a board command or event.
type Fields map[string]string

// McpTool: A tool of an MCP server, by the names that the server has for it.
type McpTool struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
}

// Ran: What became of the command that a hook asked to have run.
type Ran struct {
	Name string `json:"name"`
	// As a shell has it: 127 if it could not start, and 124 if it timed out.
	ExitCode int64 `json:"exitCode"`
	// The end of its output and errors, with masks for secrets.
	Output   string `json:"output"`
	TimedOut bool   `json:"timedOut"`
	// Whether it was not run, since none of the paths was for it. The exit code is then 0.
	Skipped bool `json:"skipped,omitzero"`
}

// ShellCommand: A simple command that a shell line would run.
type ShellCommand struct {
	// Without quotes. What only running would tell stays as written, such as $HOME or *.o, and so does a leading ~.
	Argv []string `json:"argv"`
	// Whether it has a word that only running it would tell.
	Dynamic bool `json:"dynamic"`
	// Where it runs, if that is not the session's cwd.
	Cwd string `json:"cwd,omitzero"`
	// The files that are redirected into it.
	Reads []string `json:"reads,omitzero"`
	// The files that it is redirected into.
	Writes []string `json:"writes,omitzero"`
	// The commands whose output reaches it through a pipe or a substitution, by index.
	From []int64 `json:"from,omitzero"`
	// Its name in lower case, without a folder. Absent if only running would tell.
	Program string `json:"program,omitzero"`
	// Each option under every name that it has, with its last value or else an empty one.
	Options map[string]string `json:"options,omitzero"`
	// The other words, subcommands first, after the line's own variables and patterns.
	Operands []string `json:"operands,omitzero"`
	// The machine, container or pod that it runs in, if not here.
	Remote string `json:"remote,omitzero"`
	// Its standard input, as far as the line spells it out. For a program whose effects are all known, only the first 4096 bytes.
	Input string `json:"input,omitzero"`
	// The file that it runs, absolute.
	Script string `json:"script,omitzero"`
	// The commands whose output it runs as code, by index.
	CodeFrom []int64 `json:"codeFrom,omitzero"`
	// Whether it stands for text that does not parse or is past a limit.
	Unreadable bool `json:"unreadable,omitzero"`
}

// TokenUsage: The tokens of a model's last request and answer, as its assistant's transcript has them.
type TokenUsage struct {
	// All that it read, which is the conversation so far.
	InputTokens int64 `json:"inputTokens"`
	// Those of them that came from a cache.
	CachedTokens int64 `json:"cachedTokens"`
	// All that it wrote, with its reasoning.
	OutputTokens int64 `json:"outputTokens"`
}

// Tool: A call of a tool, in the same form for every assistant.
type Tool struct {
	// The same in every event about one call.
	ID string `json:"id"`
	// The assistant's own.
	Name string `json:"name"`
	// One of ["shell" "read" "write" "fetch" "mcp" "other"].
	Kind string `json:"kind"`
	// The assistant's own.
	Input json.RawMessage `json:"input"`
	// The files or folders that it names, absolute. A shell line's are in commands.
	Paths []string `json:"paths,omitzero"`
	URL   string   `json:"url,omitzero"`
	// A shell tool's line.
	Command string `json:"command,omitzero"`
	// Each command of that line. A line that does not parse gives a dynamic one.
	Commands []ShellCommand `json:"commands,omitzero"`
	// What it would read, write and delete.
	Effects []Effect `json:"effects"`
	// Whether it may do more than that, as a script, a build or an unknown program may.
	Opaque bool `json:"opaque"`
	// What it would write, wherever it shows that.
	Edits []Edit  `json:"edits"`
	MCP   McpTool `json:"mcp,omitzero"`
}

// WaitingFor: What a waiting session waits for.
type WaitingFor struct {
	// Permission is an answer at its assistant's own prompt, and approval one in the owner's queue. One of ["permission" "approval"].
	Kind string `json:"kind"`
	// The name of the tool that it is about.
	Tool string `json:"tool,omitzero"`
	// That call's id, as onToolCall had it.
	ToolID string `json:"toolId,omitzero"`
}
