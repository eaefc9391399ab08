package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestBoards adds these commands to those of hostScripts:
//
//	sim [FLAG]...   start the simulator in a terminal
//	shows REGEXP    wait until its screen matches, and put the screen in stdout
//	press KEYS      type at it; with q, wait for it to exit
func TestBoards(t *testing.T) {
	params := hostScripts(t, "boards")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Values[simulatedKey{}] = &simulated{}
		return setup(env)
	}
	for name, run := range map[string]func(*simulated, *testscript.TestScript, []string){"sim": (*simulated).start, "shows": (*simulated).shows, "press": (*simulated).press} {
		params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			run(ts.Value(simulatedKey{}).(*simulated), ts, args)
		}
	}
	params.Cmds["dongle"] = plugInDongle
	testscript.Run(t, params)
}

// plugInDongle links a serial port at a path, on which a dongle has said what a file holds.
func plugInDongle(ts *testscript.TestScript, _ bool, args []string) {
	dongleEnd, hostEnd, err := pty.Open()
	ts.Check(err)
	ts.Defer(func() { _, _ = hostEnd.Close(), dongleEnd.Close() })
	_, err = dongleEnd.WriteString(ts.ReadFile(args[1]))
	ts.Check(err)
	ts.Check(os.Symlink(hostEnd.Name(), args[0]))
}

// clearScreen is the terminal's control with which each screen begins.
const clearScreen = "\x1b[H\x1b[2J"

type simulatedKey struct{}

type simulated struct {
	keyboard *os.File
	wait     func() error
	mu       sync.Mutex
	screen   []byte // since it was last cleared
}

func (s *simulated) start(ts *testscript.TestScript, args []string) {
	ctx, kill := context.WithCancel(context.Background())
	ts.Defer(kill)
	cmd := patchbayCommand(ctx, ts, append([]string{"board", "sim", "--interval", "20ms"}, args...)...)
	keyboard, err := pty.Start(cmd)
	ts.Check(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keyboard, s.wait, s.screen = keyboard, cmd.Wait, nil
	go func() {
		defer keyboard.Close()
		for chunk := make([]byte, 4096); ; {
			n, err := keyboard.Read(chunk)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.screen = append(s.screen, bytes.ReplaceAll(chunk[:n], []byte("\r"), nil)...)
			s.screen = s.screen[max(bytes.LastIndex(s.screen, []byte(clearScreen)), 0):]
			s.mu.Unlock()
		}
	}()
}

func (s *simulated) shows(ts *testscript.TestScript, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	var screen string
	defer func() { fmt.Fprint(ts.Stdout(), screen) }()
	poll(ts, args[0], func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		screen = string(s.screen)
		return want.MatchString(screen)
	})
}

func (s *simulated) press(ts *testscript.TestScript, args []string) {
	_, err := s.keyboard.WriteString(args[0])
	if ts.Check(err); args[0] == "q" {
		ts.Check(s.wait())
	}
}
