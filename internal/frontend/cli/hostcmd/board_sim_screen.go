package hostcmd

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/board/sim"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// The simulator's screen and button.

const simKeys = "1 click, 2 double (confirm), 3 triple (cancel), l long, k shake, t touch twice,\n" +
	"      v speak, n new session, s next session, a next assistant, q quit"

// The terminal's controls for a screen of our own.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	clearScreen = "\x1b[H\x1b[2J"
)

// operate runs a board until it is told to quit. Away from a terminal it prints
// each line of the screen when that changes.
func operate(cmd *cobra.Command, b *sim.Board, title string) error {
	ctx, quit := context.WithCancel(cmd.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer quit()
	out := cmd.OutOrStdout()
	interactive := cmdio.IsTerminal(cmd.InOrStdin()) && cmdio.IsTerminal(out) && !cmdio.WantsJSON(cmd)
	if interactive {
		keyboard := int(os.Stdin.Fd())
		cooked, err := term.MakeRaw(keyboard)
		if err != nil {
			return err
		}
		defer func() { _ = term.Restore(keyboard, cooked) }()
		fmt.Fprint(out, enterScreen)
		defer fmt.Fprint(out, leaveScreen)
	}
	running.Go(func() { b.Run(ctx) })
	keys := readKeys(cmd.InOrStdin())

	var drawn []string
	button := ""
	for {
		screen, changed := b.Screen()
		lines := screenLines(screen, button)
		if cmdio.WantsJSON(cmd) {
			lines = []string{string(registry.MustEncode(screen))}
		}
		if interactive && !slices.Equal(lines, drawn) {
			page := text.Line(title) + "\n\n" + strings.Join(lines, "\n") + "\n\nKeys: " + simKeys
			fmt.Fprint(out, clearScreen+strings.ReplaceAll(page, "\n", "\r\n")) // raw mode adds no carriage return
		}
		for _, line := range lines {
			if !interactive && !slices.Contains(drawn, line) {
				fmt.Fprintln(out, line)
			}
		}
		drawn = lines
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case key := <-keys:
			if key == 'q' || key == '\x03' || key == '\x04' { // raw mode makes keys of ^C and ^D
				return nil
			}
			button = cmp.Or(press(b, key), button)
		}
	}
}

func readKeys(keyboard io.Reader) <-chan byte {
	keys := make(chan byte)
	go func() {
		reader := bufio.NewReader(keyboard)
		for {
			key, err := reader.ReadByte()
			if err != nil {
				return
			}
			keys <- key
		}
	}()
	return keys
}

// press acts on a key, and says what came of it.
func press(b *sim.Board, key byte) string {
	events := map[byte]string{'1': "boot.click", ' ': "boot.click", '2': "boot.double", '3': "boot.triple", 'l': "boot.long", 'k': "motion.shake", 't': "touch.double"}
	actions := map[byte]string{'v': "voice.start", 'n': "session.create", 's': "session.select", 'a': "agent.select"}
	if name := events[key]; name != "" {
		if err := b.Raise(name); err != nil {
			return err.Error()
		}
		return name
	}
	if name := actions[key]; name != "" {
		b.Do(name, map[string]string{"direction": "next"})
		return name
	}
	return ""
}

func screenLines(s sim.Screen, button string) (lines []string) {
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-10s %s", label, cmdio.Indented(value, strings.Repeat(" ", 11))))
		}
	}
	counted := func(n int, format string, args ...any) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(format, args...)
	}
	add("state", string(s.State))
	add("code", s.Code)
	add("notice", s.Notice)
	if s.State == sim.Connected {
		add("assistant", cmdio.WithReason(s.Agent.Label, s.Agent.Reason))
		add("session", s.Session.Title)
		add("job", strings.TrimSpace(s.Job.Status+" "+s.Job.ID))
		add("asked", s.Job.Instruction)
		add("answer", cmp.Or(s.Job.Error, s.Job.Result, s.Job.Progress))
		add("caption", s.Caption)
		add("events", cmp.Or(strings.Join(s.Events, " "), "none subscribed"))
		voice := "unavailable"
		if s.Voice {
			voice = "on"
		}
		add("settings", fmt.Sprintf("theme %s, volume %d, voice %s", s.Theme, s.Volume, voice))
	}
	add("command", counted(s.Commands, "#%d %s", s.Commands, s.Command))
	add("audio", counted(s.Clips, "#%d, %d bytes", s.Clips, len(s.Clip)))
	add("chime", counted(s.Chimes, "#%d", s.Chimes))
	add("button", button)
	return lines
}
