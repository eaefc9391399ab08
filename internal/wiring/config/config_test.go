package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func load(t *testing.T, home, document string) (File, error) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(home, FileName), []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home)
}

func TestTheFirstFileIsTheDefaults(t *testing.T) {
	home := t.TempDir()
	absent, err := Load(home)
	if err != nil || Create(home) != nil {
		t.Fatal(err)
	}
	written, err := Load(home)
	want := File{
		Listen: Listen{Console: "127.0.0.1:8790"}, Boards: Boards{Locale: "en"},
		Projects: []Project{{"default", "Default", Workspace(home)}},
	}
	if diff := cmp.Diff(want, written) + cmp.Diff(want, absent); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestCreateKeepsTheOwnersFile(t *testing.T) {
	home := t.TempDir()
	if _, err := load(t, home, "lan = true"); err != nil || Create(home) != nil {
		t.Fatal(err)
	}
	if file, err := Load(home); err != nil || !file.LAN {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestEveryExampleLoadsHoweverItIsSaved(t *testing.T) {
	t.Setenv("HOME", "/home/名 前")
	home := t.TempDir()
	all := regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(first), "$1")
	clean, err := load(t, home, all)
	if err != nil {
		t.Fatal(err)
	}
	if a := clean.Assistants; len(a) != 4 || a[1].TimeLimit.Duration != 20*time.Minute || a[3].Command[0] != "/home/名 前/bin/ask" {
		t.Errorf("got %+v", a)
	}
	if command := strings.Join(clean.Transcriber.Command, " "); !strings.Contains(command, " -l auto ") {
		t.Errorf("%q hears only English, which is whisper.cpp's default", command)
	}
	saved, err := load(t, home, "\uFEFF"+strings.ReplaceAll(all, "\n", "\r\n"))
	if diff := cmp.Diff(clean, saved); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRelativeProgramsStartInTheHome(t *testing.T) {
	home := t.TempDir()
	file, err := load(t, home, "[[assistants]]\nid='a'\ncommand=['./ask', './x']\nprobe=['true']")
	if a := file.Assistants; err != nil || !cmp.Equal(a[0].Command, []string{filepath.Join(home, "ask"), "./x"}) || a[0].Probe[0] != "true" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for document, want := range map[string]string{
		"\nconcurency = 2":                                "line 2: there is no key concurency; the nearest is concurrency",
		"[[projects]]\nid='a'\npath='b'\nlan=true":        "lan, which belongs above the first [table]",
		"lan = yes":                                       "line 1, column 7",
		"# caf\xe9":                                       "save it as UTF-8",
		"[[projects]]\nid='My App'\npath='x'":             `"My App" cannot be an id`,
		"[[projects]]\nid='a'":                            "has no path",
		"[[assistants]]\nid='a'\n[[assistants]]\nid='a'":  `two have the id "a"`,
		"[[assistants]]\nid='a'\ntime_limit='soon'":       "not a length of time",
		"[listen]\nboard='8788'":                          "listen.board",
		"[listen]\nconsole='0.0.0.0:8790'":                "not on loopback",
		"[boards]\nlocale='fr'":                           "boards.locale",
		"[transcriber]\nurl='localhost'":                  "http or https",
		"[transcriber]\nurl='http://a/'\ncommand=['say']": "keep one",
	} {
		if _, err := load(t, t.TempDir(), document); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), FileName) {
			t.Errorf("%q: got %v, want %q", document, err, want)
		}
	}
}

func TestAValueOfTheWrongKindIsToldItsForm(t *testing.T) {
	for document, want := range map[string]string{
		"lan = 'true'":                        "line 1, column 7: lan must be true or false",
		"Concurrency = '2'":                   "Concurrency must be a whole number",
		"[listen]\nboard = 8788":              "listen.board must be text in quotes",
		"listen = 'localhost:1'":              "write it under one line [listen]",
		"[[transcriber]]\nurl = 'http://a/'":  "write it under one line [transcriber]",
		"assistants = 'claude'":               "write each entry under a line [[assistants]]",
		"[[assistants]]\ncommand = 'ask -q'":  "assistants.command must be a list of texts",
		"[[assistants]]\nargs = ['-n', 1]":    "assistants.args must be a list of texts",
		"[[assistants]]\nenv = {DEBUG = 1}":   "assistants.env must be a table of texts",
		"[[assistants]]\nenv.DEBUG = 1":       "assistants.env must be a table of texts",
		"[[assistants]]\ntime_limit = ['1m']": "assistants.time_limit must be a length of time",
		"[[boards.serial]]\nbaud = '9600'":    "boards.serial.baud must be a whole number",
		"listen = {board = 8788}":             "column 19: listen, or a value in it, is of the wrong kind",
	} {
		if _, err := load(t, t.TempDir(), document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", document, err, want)
		}
	}
}

func TestOnlyLANLeavesLoopback(t *testing.T) {
	for want, file := range map[string]File{
		"127.0.0.1:8788 127.0.0.1:8789": {},
		"0.0.0.0:8788 0.0.0.0:8789":     {LAN: true},
		"localhost:0 [::1]:0":           {Listen: Listen{Board: "localhost:0", Discovery: "[::1]:0"}},
	} {
		if board, discovery, err := file.BoardAddresses(); err != nil || board+" "+discovery != want {
			t.Errorf("got %s %s, %v; want %s", board, discovery, err, want)
		}
	}
	for _, listen := range []Listen{{Board: ":8788"}, {Discovery: "0.0.0.0:8789"}} {
		if _, _, err := (&File{Listen: listen}).BoardAddresses(); err == nil || !strings.Contains(err.Error(), "--lan") {
			t.Errorf("%+v: got %v", listen, err)
		}
	}
}
