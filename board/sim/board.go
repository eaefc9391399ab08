// Package sim is a virtual desk board. It is a client of the firmware's
// protocol, with the firmware's poll cycle, size limits and quirks, and shares
// no protocol code with the host that it talks to.
package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// FirmwareInterval is how long a real board sleeps between cycles.
const FirmwareInterval = 2200 * time.Millisecond

// Config describes a board. Only DeviceID and Link are required.
type Config struct {
	// DeviceID is 12 lowercase hex digits.
	DeviceID, Name string
	Link           Link
	// Interval defaults to FirmwareInterval. The board's other waits scale with it.
	Interval time.Duration
	// Older selects the firmware that raises boot.long and takes 11 commands.
	Older bool
	// Recording is the WAV that the microphone hears; a second of silence if nil.
	Recording []byte
	// Memory is what the board starts with, and Remember is told of each change.
	Memory   Memory
	Remember func(Memory)
}

// Memory is what a board keeps in flash.
type Memory struct {
	Token    string `json:"token"`
	BridgeID string `json:"bridgeId"`
	Theme    string `json:"theme"`
}

// State is how far a board has come.
type State string

// The states. Halted follows a refusal to pair, and lasts until a click.
const (
	Searching State = "searching"
	Pairing   State = "pairing"
	Halted    State = "halted"
	Connected State = "connected"
)

// Screen is all that can be seen or heard of a board.
type Screen struct {
	State State `json:"state"`
	// Code is the six digits, while pairing.
	Code string `json:"code,omitempty"`
	// Notice is the latest error or hint.
	Notice  string  `json:"notice,omitempty"`
	Agent   Agent   `json:"agent,omitzero"`
	Session Session `json:"session,omitzero"`
	Job     Job     `json:"job,omitzero"`
	Caption string  `json:"caption,omitempty"`
	Theme   string  `json:"theme"`
	Volume  int     `json:"volume"`
	Voice   bool    `json:"voice"`
	// Events is what the host has subscribed to.
	Events []string `json:"events"`
	// Commands counts those received, and Command names the latest.
	Commands int    `json:"commands"`
	Command  string `json:"command,omitempty"`
	// Clips counts the WAVs played, and Clip is the latest.
	Clips int    `json:"clips"`
	Clip  []byte `json:"-"`
	// Chimes counts the jobs seen to end with something to say.
	Chimes   int `json:"chimes"`
	Restarts int `json:"restarts"`
	// Cycles counts the completed poll cycles.
	Cycles int `json:"-"`
}

// Agent is an assistant, as the config lists it.
type Agent struct {
	ID           string `json:"id"`
	Label        string `json:"label"`
	Available    bool   `json:"available"`
	Reason       string `json:"reason"`
	Capabilities struct {
		Cancel bool `json:"cancel"`
	} `json:"capabilities"`
}

// Session is what the screen calls a task.
type Session struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	Provider  string `json:"provider"`
	ProjectID string `json:"projectId"`
}

// Job is the newest job of a session.
type Job struct {
	ID                   string `json:"id"`
	SessionID            string `json:"vibeSessionId"`
	Provider             string `json:"provider"`
	Status               string `json:"status"`
	Instruction          string `json:"instruction"`
	InstructionTruncated bool   `json:"instructionTruncated"`
	Progress             string `json:"progress"`
	Result               string `json:"result"`
	Error                string `json:"error"`
}

func (j Job) active() bool {
	return j.Status == "waiting_confirmation" || j.Status == "queued" || j.Status == "running"
}

// Board is a virtual board. Its methods are safe for concurrent use.
type Board struct {
	config Config
	firmware

	mu      sync.Mutex
	screen  Screen // only Run changes it, and so reads it unlocked
	changed chan struct{}
	event   *event   // the one that it holds until the next cycle
	chores  []func() // what the user asked for, likewise
	clicked chan struct{}
}

type event struct {
	Name   string            `json:"name"`
	Fields map[string]string `json:"fields,omitempty"`
}

// New returns a board that is switched off until [Board.Run].
func New(config Config) *Board {
	config.Name, config.Interval = cmp.Or(config.Name, "Simulator"), cmp.Or(config.Interval, FirmwareInterval)
	return &Board{
		config: config, changed: make(chan struct{}), clicked: make(chan struct{}, 1),
		screen: Screen{State: Searching, Theme: cmp.Or(config.Memory.Theme, "default"), Volume: 50, Events: []string{}},
	}
}

// Screen returns what the board shows now, and a channel that is closed when
// that may have changed.
func (b *Board) Screen() (Screen, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.screen, b.changed
}

// Await returns the first screen for which wanted is true. If ctx ends first,
// it returns the last one with an error.
func (b *Board) Await(ctx context.Context, wanted func(Screen) bool) (Screen, error) {
	for {
		screen, changed := b.Screen()
		if wanted(screen) {
			return screen, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return screen, ctx.Err()
		}
	}
}

func (b *Board) show(change func(*Screen)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.screen)
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *Board) notice(format string, args ...any) {
	b.show(func(s *Screen) { s.Notice = fmt.Sprintf(format, args...) })
}

// ErrDropped means that the board kept an event to itself.
var ErrDropped = errors.New("the event was not sent")

// Raise has something happen to the board, such as "boot.click". As on the
// firmware, two presses also confirm the job on the screen and three cancel it,
// and an event is dropped unless it is subscribed and the first of its cycle.
func (b *Board) Raise(name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	raised, shown := &event{Name: name}, b.screen.Job.ID
	switch name {
	case "boot.click":
		if b.screen.State == Halted && len(b.clicked) == 0 {
			b.clicked <- struct{}{}
		}
	case "boot.double":
		b.chores = append(b.chores, func() { b.decide("confirm", shown) })
	case "boot.triple":
		b.chores = append(b.chores, func() { b.decide("cancel", shown) })
	case "motion.shake", "touch.double":
		raised.Fields = map[string]string{"agent": b.screen.Agent.ID}
	}
	switch {
	case !slices.Contains(b.eventNames(), name):
		return fmt.Errorf("%w: this firmware has no %s", ErrDropped, name)
	case !slices.Contains(b.screen.Events, name):
		return fmt.Errorf("%w: the host has not subscribed to %s", ErrDropped, name)
	case b.event != nil:
		return fmt.Errorf("%w: a board holds one event for each cycle", ErrDropped)
	}
	b.event = raised
	return nil
}

// Do has the user do by hand what the command of that name does, such as
// "session.create", or "voice.start" for a long press.
func (b *Board) Do(name string, fields map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chores = append(b.chores, func() { b.perform(command{Name: name, Fields: fields}) })
}
