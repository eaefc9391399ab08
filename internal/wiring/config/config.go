// Package config reads config.toml, which holds what the owner types.
package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/pelletier/go-toml/v2"
)

// FileName is the file's name in the home.
const FileName = "config.toml"

// workspace is the folder of the first project, inside the home.
const workspace = "workspace"

//go:embed first.toml
var first []byte

// File is config.toml, checked, with absolute paths and at least one project.
type File struct {
	LAN         bool `toml:"lan"`
	Concurrency int  `toml:"concurrency"`
	// NotifyApprovals is nil unless the owner chose, and then it is on.
	NotifyApprovals *bool       `toml:"notify_approvals"`
	Plugins         Plugins     `toml:"plugins"`
	Shell           Shell       `toml:"shell"`
	Checkpoints     Checkpoints `toml:"checkpoints"`
	Listen          Listen      `toml:"listen"`
	Boards          Boards      `toml:"boards"`
	Projects        []Project   `toml:"projects"`
	Assistants      []Assistant `toml:"assistants"`
	Transcriber     Transcriber `toml:"transcriber"`
}

// Plugins is what all plugins may take together. Zero means the catalogue's limit.
type Plugins struct {
	TurnLimit Duration `toml:"turn_limit"`
	MemoryMiB int      `toml:"memory_mib"`
}

// Shell is about the commands that plugins and clients run.
type Shell struct {
	// Variables names those of the host's that they get, besides the usual ones.
	Variables []string `toml:"variables"`
}

// Checkpoints bounds what undo keeps. Zero means the catalogue's limit.
type Checkpoints struct {
	// Enabled is nil unless the owner chose, and then they are on.
	Enabled        *bool `toml:"enabled"`
	Days           int   `toml:"days"`
	StoreMiB       int   `toml:"store_mib"`
	FileMiB        int   `toml:"file_mib"`
	WorkspaceMiB   int   `toml:"workspace_mib"`
	WorkspaceFiles int   `toml:"workspace_files"`
}

// AreOff reports whether the owner has turned them off.
func (c Checkpoints) AreOff() bool { return c.Enabled != nil && !*c.Enabled }

// Listen is where the host listens. Console is always set, and on loopback.
// The others are empty unless the owner chose: see [File.BoardAddresses].
type Listen struct {
	Board     string `toml:"board"`
	Discovery string `toml:"discovery"`
	Console   string `toml:"console"`
}

// Boards is how boards find and know the host.
type Boards struct {
	Name        string   `toml:"name"`
	Locale      string   `toml:"locale"`
	PublicNames []string `toml:"public_names"`
	ScanUSB     bool     `toml:"scan_usb"`
	Serial      []Serial `toml:"serial"`
}

// Serial is a port that the owner named.
type Serial struct {
	Path string `toml:"path"`
	Baud int    `toml:"baud"`
}

// Project is a folder that assistants work in.
type Project struct {
	ID    string `toml:"id"`
	Label string `toml:"label"`
	Path  string `toml:"path"`
}

// Assistant is a program that runs jobs.
type Assistant struct {
	ID         string            `toml:"id"`
	Kind       string            `toml:"kind"`
	Label      string            `toml:"label"`
	Command    []string          `toml:"command"`
	Args       []string          `toml:"args"`
	Probe      []string          `toml:"probe"`
	Model      string            `toml:"model"`
	Env        map[string]string `toml:"env"`
	TimeLimit  Duration          `toml:"time_limit"`
	HandOff    bool              `toml:"hand_off"`
	AuthMethod string            `toml:"auth_method"`
}

// Transcriber is either a command or an endpoint; with neither, voice is off.
type Transcriber struct {
	Command   []string `toml:"command"`
	URL       string   `toml:"url"`
	Model     string   `toml:"model"`
	Language  string   `toml:"language"`
	APIKeyEnv string   `toml:"api_key_env"`
}

// Duration is written as text, such as "20m".
type Duration struct{ time.Duration }

// UnmarshalText reads a positive duration.
func (d *Duration) UnmarshalText(written []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(written))
	if err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a length of time; write one such as "90s" or "20m"`, written)
	}
	return nil
}

// Create writes the commented first file, unless the home has one.
func Create(home string) error { return createPrivate(filepath.Join(home, FileName), first) }

// createPrivate leaves a file that exists as it is, and makes none on a disk that refuses.
func createPrivate(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return disk.UnlessRefused(err)
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // or the next start would take half a file for the owner's
	}
	return disk.UnlessRefused(err)
}

// Workspace is the folder of the project that a new home has.
func Workspace(home string) string { return filepath.Join(home, workspace) }

// Load reads a home's file. It writes nothing: no file means the defaults.
func Load(home string) (File, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return File{}, err
	}
	path := filepath.Join(home, FileName)
	document, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return File{}, err
	}
	var file File
	err = decode(document, &file)
	if err == nil {
		err = file.check()
	}
	if err == nil {
		err = file.complete(home)
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func decode(document []byte, file *File) error {
	document, err := text.Decode(document)
	if err != nil || !utf8.Valid(document) {
		return errors.New("the file is not UTF-8; save it as UTF-8")
	}
	err = toml.NewDecoder(bytes.NewReader(document)).DisallowUnknownFields().Decode(file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		return fmt.Errorf("line %d: there is no key %s; the nearest is %s", line, key, nearestKey(key))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := broken.Position()
		message, key := strings.TrimPrefix(broken.Error(), "toml: "), broken.Key()
		// The decoder describes a value of the wrong kind in Go's types.
		if strings.HasPrefix(message, "cannot decode TOML") || strings.HasPrefix(message, "cannot store") {
			message = expectation(key)
		}
		return fmt.Errorf("line %d, column %d: %s", line, column, message)
	}
	return err
}

// expectation says how to write the value of key, or of the part of it that is known.
func expectation(key []string) string {
	t, known := reflect.TypeFor[File](), 0
	for ; known < len(key); known++ {
		fields := tableFields(t)
		at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return strings.EqualFold(field.Tag.Get("toml"), key[known]) })
		if at < 0 {
			break
		}
		t = fields[at].Type
	}
	name := strings.Join(key[:known], ".")
	form := map[reflect.Type]string{
		reflect.TypeFor[bool]():              "true or false, without quotes",
		reflect.TypeFor[*bool]():             "true or false, without quotes",
		reflect.TypeFor[int]():               "a whole number, without quotes",
		reflect.TypeFor[string]():            "text in quotes",
		reflect.TypeFor[[]string]():          `a list of texts, such as ["one", "two"]`,
		reflect.TypeFor[map[string]string](): `a table of texts, such as {NAME = "value"}`,
		reflect.TypeFor[Duration]():          `a length of time, such as "20m"`,
	}[t]
	switch {
	case form != "":
		return name + " must be " + form
	case t.Kind() == reflect.Slice: // the decoder names no key inside an inline table, so the fault may be there
		return fmt.Sprintf("%s, or a value in it, is of the wrong kind; write each entry under a line [[%[1]s]]", name)
	}
	return fmt.Sprintf("%s, or a value in it, is of the wrong kind; write it under one line [%[1]s]", name)
}

// nearestKey prefers the same key in another table: one that is added at the
// end of the file lands in whichever table comes last.
func nearestKey(key string) string {
	known := keysOf(reflect.TypeFor[File](), "")
	last := key[strings.LastIndex(key, ".")+1:]
	for _, candidate := range known {
		if candidate == last {
			return candidate + ", which belongs above the first [table]"
		}
	}
	return text.Nearest(key, known)
}

func keysOf(t reflect.Type, prefix string) (keys []string) {
	for _, field := range tableFields(t) {
		if key := field.Tag.Get("toml"); key != "" {
			keys = append(append(keys, prefix+key), keysOf(field.Type, prefix+key+".")...)
		}
	}
	return keys
}

// tableFields returns the fields of a table or of a list of tables, and none for a value.
func tableFields(t reflect.Type) []reflect.StructField {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	return slices.Collect(t.Fields())
}
