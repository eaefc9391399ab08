// Puppet is a guest for tests, which does what a small script tells it.
//
// Each hook logs its name and runs the setting of that name; the operation "do"
// runs its "text". A script is steps separated by ";", each a verb and its
// argument, in which $board, $job and $text stand for the call's own values.
package main

import (
	"encoding/json"
	"time"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func main() {}

type text struct {
	Text string `json:"text"`
}

func init() {
	plugin.Serve(plugin.Plugin{
		Probe: func(c *plugin.Call) error { return (&scene{Call: c}).hook("probe", "") },
		OnConnect: func(c *plugin.Call, in plugin.OnConnectInput) error {
			return (&scene{Call: c, board: in.DeviceID}).hook("onConnect", in.DeviceID)
		},
		OnDisconnect: func(c *plugin.Call, in plugin.OnDisconnectInput) error {
			return (&scene{Call: c, board: in.DeviceID}).hook("onDisconnect", in.DeviceID)
		},
		OnEvent: func(c *plugin.Call, in plugin.OnEventInput) error {
			return (&scene{Call: c, board: in.DeviceID, text: in.Event.Name}).hook("onEvent", in.Event.Name+in.Event.Fields["n"])
		},
		OnJob: func(c *plugin.Call, in plugin.OnJobInput) error {
			return (&scene{Call: c, job: in.Job.ID, text: in.Type}).hook("onJob", in.Type+in.Job.Progress)
		},
		OnTurnInput:  turnHook("onTurnInput"),
		OnTurnOutput: turnHook("onTurnOutput"),
		OnToolResult: func(c *plugin.Call, in plugin.OnToolResultInput) (string, error) {
			return turnHook("onToolResult")(c, plugin.Turn{Text: in.Text})
		},
		Operations: map[string]plugin.Operation{
			"echo": plugin.Once(func(_ *plugin.Call, in json.RawMessage) (json.RawMessage, error) { return in, nil }),
			"do": plugin.Once(func(c *plugin.Call, in text) (text, error) {
				s := &scene{Call: c, operation: true}
				err := s.play(in.Text)
				return text{s.text}, err
			}),
			"ticks": plugin.Stream(ticks),
		},
	})
}

func turnHook(name string) func(*plugin.Call, plugin.Turn) (string, error) {
	return func(c *plugin.Call, turn plugin.Turn) (string, error) {
		s := &scene{Call: c, text: turn.Text}
		err := s.hook(name, "")
		return s.text, err
	}
}

type tick struct {
	Sequence int `json:"sequence"`
}

func ticks(c *plugin.Call, in struct{ Count, EveryMs int }, out *plugin.Emitter[tick]) error {
	sequence := 0
	var timer *plugin.Timer
	next := func() error {
		sequence++
		if err := out.Emit(tick{sequence}); err != nil || sequence != in.Count {
			return err
		}
		if timer != nil {
			timer.Stop()
		}
		return out.End(nil)
	}
	if in.EveryMs == 0 {
		for sequence == 0 || sequence != in.Count {
			if err := next(); err != nil {
				return err
			}
		}
		return nil
	}
	timer, err := c.Every(time.Duration(in.EveryMs)*time.Millisecond, next)
	out.OnCancel(func() {
		timer.Stop()
		c.Logf("cancelled")
	})
	return err
}
