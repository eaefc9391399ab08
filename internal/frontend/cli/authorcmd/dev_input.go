package authorcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// What a line that is typed into dev does.

var errQuit = errors.New("quit")

func devHelp() string {
	var keys []string
	for i, event := range keyedEvents() {
		keys = append(keys, fmt.Sprintf("%d %s", i+1, event.Name))
	}
	return "keys: " + strings.Join(keys, "  ") + `
a typed line runs a turn (begin with a space if it begins with a digit)
/prompt TEXT   /shell COMMAND (it is never run)
/event NAME [KEY=VALUE]...   /call OP [JSON]   /set KEY=[VALUE]   /wait 3s   /help   /quit`
}

// keyedEvents are those that the digits from 1 stand for.
func keyedEvents() []manifests.Event {
	events := program.Catalogue().Events
	return events[:min(len(events), 9)]
}

func eventOfKey(key string) (name string, ok bool) {
	n, _ := strconv.Atoi(key) // 0 unless it is a number
	if len(key) == 1 && n >= 1 && n <= len(keyedEvents()) {
		return keyedEvents()[n-1].Name, true
	}
	return "", false
}

func (d *devSession) obey(ctx context.Context, line string) error {
	if name, ok := eventOfKey(line); ok {
		line = "/event " + name
	}
	verb, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case strings.TrimSpace(line) == "":
	case !strings.HasPrefix(verb, "/"):
		trace, err := d.host.RunTurn(ctx, line, "")
		if err != nil {
			return err
		}
		d.screen.show(trace)
	case verb == "/event" && rest != "":
		event, err := parseEvent(d.host.Registry.Catalogue, rest)
		if err != nil {
			return err
		}
		d.screen.say("event", rest)
		return d.host.Board.Raise(ctx, event, 0)
	case verb == "/prompt" && rest != "":
		return d.host.TryPrompt(ctx, rest)
	case verb == "/shell" && rest != "":
		return d.host.TryShell(ctx, rest)
	case verb == "/call" && rest != "":
		return d.call(ctx, rest)
	case verb == "/set" && strings.Contains(rest, "="):
		key, value, _ := strings.Cut(rest, "=")
		return d.set(key, value)
	case verb == "/wait":
		duration, err := time.ParseDuration(rest)
		pause(ctx, duration)
		return err
	case verb == "/quit":
		return errQuit
	default:
		d.screen.say("help", devHelp())
	}
	return nil
}

// call leaves a stream open, until it ends or its plugin is replaced.
func (d *devSession) call(ctx context.Context, words string) error {
	name, input, _ := strings.Cut(words, " ")
	request, kind := d.host.Resolve(name, json.RawMessage(input))
	if kind != manifests.Stream {
		result, err := d.host.Registry.Invoke(ctx, registry.TheOwner, request)
		if err != nil {
			return err
		}
		d.screen.say("output", string(result.JSON))
		return nil
	}
	d.streams.Go(func() {
		err := d.host.Registry.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
			d.screen.say("value", string(value))
			return nil
		})
		if err != nil && ctx.Err() == nil {
			d.screen.say("error", err.Error())
		}
	})
	return nil
}

// set forgets a key that is given no value, so that its default holds again.
func (d *devSession) set(key, value string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	settings := maps.Clone(d.settings)
	if value == "" {
		delete(settings, key)
	} else {
		settings[key] = value
	}
	if err := d.host.SetSettings(settings); err != nil {
		return err
	}
	d.settings = settings
	d.screen.say("set", key)
	return nil
}
