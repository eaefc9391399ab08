// Code generated from capabilities.json by go generate. DO NOT EDIT.

package plugin

import "encoding/json"

// The events that boards raise.
const (
	BootClick   = "boot.click"   // The button was pressed once.
	BootDouble  = "boot.double"  // The button was pressed twice. The board also confirms the job on its screen.
	BootTriple  = "boot.triple"  // The button was pressed three times. The board also cancels the recording or the job on its screen.
	BootLong    = "boot.long"    // The button was held for 1.2 s. Recent firmware records instead and raises nothing.
	MotionShake = "motion.shake" // The board was shaken (recent firmware). fields.agent is the selected assistant.
	TouchDouble = "touch.double" // The screen was tapped twice (recent firmware). fields.agent is the selected assistant.
)

// The commands that boards take.
const (
	CaptionShow     = "caption.show"     // Show a line of text until something replaces it.
	AudioPlay       = "audio.play"       // Play the WAV that comes with the command: 16-bit PCM, mono.
	ThemeApply      = "theme.apply"      // Switch to an installed theme, or to default. The board restarts.
	VolumeSet       = "volume.set"       // Set the volume.
	AgentSelect     = "agent.select"     // Select an assistant.
	SessionCreate   = "session.create"   // Start a session with the selected assistant.
	SessionSelect   = "session.select"   // Select a session.
	SessionDelete   = "session.delete"   // Delete a session of the selected assistant, without asking.
	VoiceStart      = "voice.start"      // Turn on the microphone and record an instruction.
	TaskConfirm     = "task.confirm"     // Confirm the job on the screen, which runs it as the owner.
	TaskCancel      = "task.cancel"      // Cancel the job on the screen.
	UISwipe         = "ui.swipe"         // Swipe the screen (recent firmware).
	UITap           = "ui.tap"           // Tap anywhere on the screen, the confirm button included (recent firmware).
	UIBack          = "ui.back"          // Go back one screen (recent firmware).
	DebugScreenshot = "debug.screenshot" // Upload what the screen shows (recent firmware).
	DebugHeap       = "debug.heap"       // Print memory figures on the board's console (recent firmware).
	ActionPrefix    = "action."          // Play an animation of the board's sprite, such as action.A1 (recent firmware).
)

// FieldBytes is the longest value of a command's field.
const FieldBytes = 120

// Plugin is a plugin's functions. Set those that its plugin.json declares.
type Plugin struct {
	// OnConnect: Learn that a board announced itself. Repeated for a fresh instance and after a change of settings.
	OnConnect func(*Call, OnConnectInput) error
	// OnDisconnect: Learn that a board went away.
	OnDisconnect func(*Call, OnDisconnectInput) error
	// OnEvent: Receive the board events that the manifest lists.
	OnEvent func(*Call, OnEventInput) error
	// OnJob: Follow every job, with its instruction and result. Jobs that plugins make have no created.
	OnJob func(*Call, OnJobInput) error
	// OnTurnInput: Rewrite any instruction before an assistant runs it as the owner.
	// Return the turn's text to leave it as it is.
	OnTurnInput func(*Call, Turn) (string, error)
	// OnTurnOutput: Rewrite any assistant's answer before it is stored and shown.
	// Return the turn's text to leave it as it is.
	OnTurnOutput func(*Call, Turn) (string, error)
	// Probe: Say whether the plugin can work now. While it cannot, it gets no events, turns or calls.
	// An error is the reason why not.
	Probe func(*Call) error
	// Operations answers the manifest's operations, by id.
	Operations map[string]Operation
}

func (p *Plugin) notify(c *Call) error {
	switch c.message.Name {
	case "onConnect":
		return notify(c, p.OnConnect)
	case "onDisconnect":
		return notify(c, p.OnDisconnect)
	case "onEvent":
		return notify(c, p.OnEvent)
	case "onJob":
		return notify(c, p.OnJob)
	}
	return errUnhandled(c)
}

// Agents calls agents.list. List the assistants and whether each is available.
func (b *Bridge) Agents() (AgentsOutput, error) {
	return call[AgentsOutput](b, "agents.list", nil, nil)
}

// Agent calls agents.get. Describe one assistant.
func (b *Bridge) Agent(input AgentInput) (Agent, error) {
	return call[Agent](b, "agents.get", input, nil)
}

// Jobs calls jobs.list. Read jobs, newest first, with their instructions and results.
func (b *Bridge) Jobs(input JobsInput) (JobsOutput, error) {
	return call[JobsOutput](b, "jobs.list", input, nil)
}

// Job calls jobs.get. Read one job.
func (b *Bridge) Job(input JobInput) (Job, error) {
	return call[Job](b, "jobs.get", input, nil)
}

// Sessions calls sessions.list. Read sessions, last updated first.
func (b *Bridge) Sessions(input SessionsInput) (SessionsOutput, error) {
	return call[SessionsOutput](b, "sessions.list", input, nil)
}

// CreateTask calls jobs.create. Start a session with a job that waits for confirmation.
func (b *Bridge) CreateTask(input CreateTaskInput) (CreateTaskOutput, error) {
	return call[CreateTaskOutput](b, "jobs.create", input, nil)
}

// SubmitTurn calls jobs.submit. Add a job that waits for confirmation to a session.
func (b *Bridge) SubmitTurn(input SubmitTurnInput) (Job, error) {
	return call[Job](b, "jobs.submit", input, nil)
}

// ConfirmJob calls jobs.confirm. Confirm its own jobs, which makes an assistant act as the owner without asking.
func (b *Bridge) ConfirmJob(input ConfirmJobInput) (Job, error) {
	return call[Job](b, "jobs.confirm", input, nil)
}

// CancelJob calls jobs.cancel. Cancel any job that has not ended.
func (b *Bridge) CancelJob(input CancelJobInput) (Job, error) {
	return call[Job](b, "jobs.cancel", input, nil)
}

// Themes calls themes.list. List the installed themes.
func (b *Bridge) Themes() (ThemesOutput, error) {
	return call[ThemesOutput](b, "themes.list", nil, nil)
}

// Devices calls boards.list. List the boards that have announced themselves since the host started.
func (b *Bridge) Devices() (DevicesOutput, error) {
	return call[DevicesOutput](b, "boards.list", nil, nil)
}

// Pending calls boards.pending. Read the commands that wait for a board.
func (b *Bridge) Pending(input PendingInput) (PendingOutput, error) {
	return call[PendingOutput](b, "boards.pending", input, nil)
}

// Send calls boards.send. Queue for a board one of the commands that the manifest lists.
func (b *Bridge) Send(input SendInput, audio []byte) (QueuedCommand, error) {
	return call[QueuedCommand](b, "boards.send", input, audio)
}

// DeviceActions calls boards.actions. List a board's animations, without the action. prefix.
func (b *Bridge) DeviceActions(input DeviceActionsInput) (DeviceActionsOutput, error) {
	return call[DeviceActionsOutput](b, "boards.actions", input, nil)
}

// StorageGet calls storage.get. Read the plugin's own stored values.
func (b *Bridge) StorageGet(input StorageGetInput) (StorageGetOutput, error) {
	return call[StorageGetOutput](b, "storage.get", input, nil)
}

// StorageSet calls storage.set. Store values, which only this plugin can read.
func (b *Bridge) StorageSet(input StorageSetInput) error {
	return b.invoke("storage.set", input, nil, nil)
}

// StorageRemove calls storage.remove. Remove the plugin's own stored values.
func (b *Bridge) StorageRemove(input StorageRemoveInput) (StorageRemoveOutput, error) {
	return call[StorageRemoveOutput](b, "storage.remove", input, nil)
}

// StorageKeys calls storage.keys. List the plugin's own stored keys, in order.
func (b *Bridge) StorageKeys(input StorageKeysInput) (StorageKeysOutput, error) {
	return call[StorageKeysOutput](b, "storage.keys", input, nil)
}

// Agent: An assistant, and what its probe last said.
type Agent struct {
	ID        string `json:"id"`
	Label     string `json:"label"`
	Available bool   `json:"available"`
	// Why it is unavailable.
	Reason       string            `json:"reason"`
	Mode         string            `json:"mode"`
	Capabilities AgentCapabilities `json:"capabilities"`
}

// AgentCapabilities: What an assistant can do.
type AgentCapabilities struct {
	// One of ["native" "external_unscoped"].
	Session string `json:"session"`
	Model   bool   `json:"model"`
	// Whether a running job can be cancelled.
	Cancel   bool `json:"cancel"`
	Progress bool `json:"progress"`
}

// AgentInput: see the function that uses it.
type AgentInput struct {
	ID string `json:"id"`
}

// AgentsOutput: see the function that uses it.
type AgentsOutput struct {
	Agents []Agent `json:"agents"`
}

// CancelJobInput: see the function that uses it.
type CancelJobInput struct {
	// The newest job if absent.
	ID string `json:"id,omitzero"`
}

// Command: Something for a board to do.
type Command struct {
	Name   string `json:"name"`
	Fields Fields `json:"fields,omitzero"`
}

// ConfirmJobInput: see the function that uses it.
type ConfirmJobInput struct {
	ID string `json:"id"`
}

// CreateTaskInput: see the function that uses it.
type CreateTaskInput struct {
	Instruction string `json:"instruction"`
	// The default assistant if absent.
	AgentID string `json:"agentId,omitzero"`
	// The default project if absent.
	ProjectID string `json:"projectId,omitzero"`
	Title     string `json:"title,omitzero"`
}

// CreateTaskOutput: see the function that uses it.
type CreateTaskOutput struct {
	Job     Job     `json:"job"`
	Session Session `json:"session"`
}

// DeviceActionsInput: see the function that uses it.
type DeviceActionsInput struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// DeviceActionsOutput: see the function that uses it.
type DeviceActionsOutput struct {
	Actions []string `json:"actions"`
}

// DevicesOutput: see the function that uses it.
type DevicesOutput struct {
	Devices []string `json:"devices"`
	Online  []string `json:"online"`
}

// Event: Something that happened on a board.
type Event struct {
	Name   string `json:"name"`
	Fields Fields `json:"fields"`
}

// Fields: The arguments of a board command or event.
type Fields map[string]string

// Job: One turn of a session.
type Job struct {
	ID string `json:"id"`
	// The session, as submitTurn takes it.
	VibeSessionID string `json:"vibeSessionId"`
	// The assistant's own thread id.
	SessionID string `json:"sessionId,omitzero"`
	// As submitted; hooks never change it.
	Instruction string `json:"instruction"`
	// The assistant's id.
	Provider  string `json:"provider"`
	ProjectID string `json:"projectId"`
	// One of ["plugin" "device_voice" "device_text" "desktop"].
	Source string `json:"source"`
	// One of ["waiting_confirmation" "queued" "running" "completed" "handed_off" "failed" "cancelled"].
	Status    string `json:"status"`
	CreatedAt string `json:"createdAt"`
	UpdatedAt string `json:"updatedAt"`
	Result    string `json:"result"`
	// Whether jobs.get has more of the result.
	ResultTruncated bool   `json:"resultTruncated,omitzero"`
	Progress        string `json:"progress"`
	ProgressAt      string `json:"progressAt"`
	Error           string `json:"error"`
	// How often it has been started.
	Attempts int64 `json:"attempts,omitzero"`
}

// JobInput: see the function that uses it.
type JobInput struct {
	// The newest job if absent.
	ID string `json:"id,omitzero"`
}

// JobsInput: see the function that uses it.
type JobsInput struct {
	// Only this session's.
	SessionID string `json:"sessionId,omitzero"`
	// One of ["waiting_confirmation" "queued" "running" "completed" "handed_off" "failed" "cancelled"].
	Status string `json:"status,omitzero"`
	// Only jobs older than this one, for the next page.
	Before string `json:"before,omitzero"`
	// How many, at most.
	Limit int64 `json:"limit,omitzero"`
}

// JobsOutput: see the function that uses it.
type JobsOutput struct {
	Jobs []Job `json:"jobs"`
}

// OnConnectInput: see the function that uses it.
type OnConnectInput struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// OnDisconnectInput: see the function that uses it.
type OnDisconnectInput struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// OnEventInput: see the function that uses it.
type OnEventInput struct {
	// The board.
	DeviceID string `json:"deviceId"`
	Event    Event  `json:"event"`
}

// OnJobInput: see the function that uses it.
type OnJobInput struct {
	// One of ["created" "confirmed" "started" "progress" "retrying" "completed" "handed_off" "failed" "cancelled"].
	Type string `json:"type"`
	Job  Job    `json:"job"`
}

// PendingInput: see the function that uses it.
type PendingInput struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// PendingOutput: see the function that uses it.
type PendingOutput struct {
	Commands []QueuedCommand `json:"commands"`
}

// QueuedCommand: A command that waits for its board.
type QueuedCommand struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Fields Fields `json:"fields"`
	// Whether a WAV comes with it.
	Audio bool `json:"audio"`
}

// SendInput: see the function that uses it.
type SendInput struct {
	// The board.
	DeviceID string  `json:"deviceId"`
	Command  Command `json:"command"`
}

// Session: A conversation with one assistant about one project.
type Session struct {
	ID string `json:"id"`
	// The assistant's id.
	Provider  string `json:"provider"`
	ProjectID string `json:"projectId"`
	Title     string `json:"title"`
	// Whether the first instruction will become the title.
	AutoTitlePending bool   `json:"autoTitlePending"`
	ContextMode      string `json:"contextMode"`
	// The assistant's own thread id.
	CLISessionID string `json:"cliSessionId"`
	Legacy       bool   `json:"legacy"`
	CreatedAt    string `json:"createdAt"`
	UpdatedAt    string `json:"updatedAt"`
	// Its newest job's status, or empty. One of ["waiting_confirmation" "queued" "running" "completed" "handed_off" "failed" "cancelled" "empty"].
	Status string `json:"status"`
}

// SessionsInput: see the function that uses it.
type SessionsInput struct {
	// Only this assistant's.
	AgentID string `json:"agentId,omitzero"`
	// How many, at most.
	Limit int64 `json:"limit,omitzero"`
}

// SessionsOutput: see the function that uses it.
type SessionsOutput struct {
	Sessions []Session `json:"sessions"`
}

// StorageGetInput: see the function that uses it.
type StorageGetInput struct {
	Key string `json:"key"`
}

// StorageGetOutput: see the function that uses it.
type StorageGetOutput struct {
	Found bool `json:"found"`
	// Any JSON.
	Value json.RawMessage `json:"value,omitzero"`
}

// StorageKeysInput: see the function that uses it.
type StorageKeysInput struct {
	Prefix string `json:"prefix,omitzero"`
}

// StorageKeysOutput: see the function that uses it.
type StorageKeysOutput struct {
	Keys []string `json:"keys"`
}

// StorageRemoveInput: see the function that uses it.
type StorageRemoveInput struct {
	Key string `json:"key"`
}

// StorageRemoveOutput: see the function that uses it.
type StorageRemoveOutput struct {
	Removed bool `json:"removed"`
}

// StorageSetInput: see the function that uses it.
type StorageSetInput struct {
	Key string `json:"key"`
	// Any JSON.
	Value any `json:"value"`
}

// SubmitTurnInput: see the function that uses it.
type SubmitTurnInput struct {
	Instruction string `json:"instruction"`
	// A job's vibeSessionId.
	SessionID string `json:"sessionId"`
}

// Theme: An installed look for a board.
type Theme struct {
	Name       string `json:"name"`
	Title      string `json:"title"`
	Sound      bool   `json:"sound"`
	Icon       bool   `json:"icon"`
	Background bool   `json:"background"`
}

// ThemesOutput: see the function that uses it.
type ThemesOutput struct {
	Themes []Theme `json:"themes"`
}
