package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (f *File) check() error {
	var problems []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	validID, seen := regexp.MustCompile(`^[a-z0-9_-]{1,40}$`), map[string]bool{} // all that a board accepts
	requireID := func(table, id string) {
		require(validID.MatchString(id), "%s: %q cannot be an id; use 1 to 40 of a-z, 0-9, _ and -", table, id)
		require(!seen[table+id], "%s: two have the id %q; rename one", table, id)
		seen[table+id] = true
	}
	const leastMiB, mostMiB = 16, 1 << 20
	memory := f.Plugins.MemoryMiB
	require(memory == 0 || leastMiB <= memory && memory <= mostMiB, "plugins.memory_mib: %d is out of range; choose %d to %d", memory, leastMiB, mostMiB)
	requireBound := func(key string, value, most int) {
		require(0 <= value && value <= most, "checkpoints.%s: %d is out of range; choose 1 to %d", key, value, most)
	}
	requireBound("days", f.Checkpoints.Days, 3650)
	requireBound("store_mib", f.Checkpoints.StoreMiB, mostMiB)
	requireBound("file_mib", f.Checkpoints.FileMiB, mostMiB)
	requireBound("workspace_mib", f.Checkpoints.WorkspaceMiB, mostMiB)
	requireBound("workspace_files", f.Checkpoints.WorkspaceFiles, 10_000_000)
	for _, p := range f.Projects {
		requireID("projects", p.ID)
		require(p.Path != "", "projects: %q has no path; add its folder", p.ID)
	}
	for _, a := range f.Assistants {
		requireID("assistants", a.ID)
	}
	for i, name := range f.Shell.Variables { // one is not quoted, since it may be NAME=key
		require(syntax.ValidName(name), "shell.variables: entry %d is not a variable's name; write names alone, and their values in %s", i+1, VariablesFileName)
	}
	for _, port := range f.Boards.Serial {
		require(port.Path != "" && port.Baud >= 0, "boards.serial: each needs a path, and a baud above 0 if any")
	}
	require(slices.Contains([]string{"", "en", "zh-CN"}, f.Boards.Locale), `boards.locale: boards do not know %q; choose "en" or "zh-CN"`, f.Boards.Locale)
	if t := f.Transcriber; t.URL != "" {
		endpoint, err := url.Parse(t.URL)
		require(err == nil && endpoint.Host != "" && (endpoint.Scheme == "http" || endpoint.Scheme == "https"), "transcriber.url: write an http or https URL")
		require(len(t.Command) == 0, "transcriber: it has both a command and a url; keep one")
	}
	for _, address := range [][2]string{{"board", f.Listen.Board}, {"discovery", f.Listen.Discovery}, {"console", f.Listen.Console}} {
		if address[1] != "" {
			err := checkAddress(address[1])
			require(err == nil, "listen.%s: %v", address[0], err)
		}
	}
	if console := f.Listen.Console; checkAddress(console) == nil {
		require(Loopback(console), "listen.console: %s is not on loopback; keep it there, and reach it with ssh -L", console)
	}
	return errors.Join(problems...)
}

func checkAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return fmt.Errorf(`%q is not an address; write a host and a port, such as "127.0.0.1:8788"`, address)
	}
	return nil
}

// Loopback reports whether only this computer can reach a "host:port".
func Loopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// BoardAddresses returns where to listen for boards, over TCP and over UDP.
// It is a method so that flags can change the file's values first.
func (f *File) BoardAddresses() (board, discovery string, err error) {
	host := "127.0.0.1"
	if f.LAN {
		host = "0.0.0.0"
	}
	board, discovery = cmp.Or(f.Listen.Board, host+":8788"), cmp.Or(f.Listen.Discovery, host+":8789")
	for _, address := range []string{board, discovery} {
		if err := checkAddress(address); err != nil {
			return "", "", err
		}
		if !f.LAN && !Loopback(address) {
			return "", "", fmt.Errorf("%s is open to the network, and lan is off; pass --lan, or set lan = true in %s", address, FileName)
		}
	}
	return board, discovery, nil
}

// complete fills in the defaults, and makes paths absolute.
func (f *File) complete(home string) (err error) {
	expand := func(word string) string {
		if word != "~" && !strings.HasPrefix(word, "~/") {
			return word
		}
		user, noHome := os.UserHomeDir()
		err = cmp.Or(err, noHome)
		return filepath.Join(user, word[1:])
	}
	resolve := func(path string) string {
		path = expand(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(home, path)
	}
	// A relative program must not be found in the project, which assistants can write to.
	resolveCommand := func(words []string) {
		for i, word := range words {
			words[i] = expand(word)
			if i == 0 && strings.Contains(word, "/") {
				words[i] = resolve(word)
			}
		}
	}

	f.Listen.Console = cmp.Or(f.Listen.Console, "127.0.0.1:8790")
	f.Boards.Locale = cmp.Or(f.Boards.Locale, "en")
	if len(f.Projects) == 0 {
		f.Projects = []Project{{ID: "default", Label: "Default", Path: workspace}}
	}
	for i, p := range f.Projects {
		f.Projects[i] = Project{p.ID, cmp.Or(p.Label, p.ID), resolve(p.Path)}
	}
	for i, port := range f.Boards.Serial {
		f.Boards.Serial[i].Path = resolve(port.Path)
	}
	for _, a := range f.Assistants {
		resolveCommand(a.Command)
		resolveCommand(a.Probe)
		for i, word := range a.Args {
			a.Args[i] = expand(word)
		}
	}
	resolveCommand(f.Transcriber.Command)
	return err
}
