// Chime is a guest that runs a job on a click, and announces its end.
package main

import (
	"time"

	"github.com/patchbay-host/patchbay/internal/base/wav"
	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func main() {}

func init() {
	var board string
	plugin.Serve(plugin.Plugin{
		OnEvent: func(c *plugin.Call, in plugin.OnEventInput) error {
			board = in.DeviceID
			made, err := c.CreateTask(plugin.CreateTaskInput{Instruction: "完成 ✓ 了"})
			if err == nil {
				_, err = c.ConfirmJob(plugin.ConfirmJobInput{ID: made.Job.ID})
			}
			return err
		},
		OnJob: func(c *plugin.Call, in plugin.OnJobInput) error {
			if in.Type != "completed" {
				return nil
			}
			if err := c.Caption(board, in.Job.Result); err != nil {
				return err
			}
			_, err := c.Send(plugin.SendInput{DeviceID: board, Command: plugin.Command{Name: plugin.AudioPlay}}, wav.Silence(48000, 2*time.Second))
			return err
		},
	})
}
