// Dispatcher turns a click into a job, and shows its result on the board.
package main

import (
	"cmp"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func init() { plugin.Serve(newDispatcher()) }

func main() {}

func newDispatcher() plugin.Plugin {
	boardOf := map[string]string{} // which board asked for each job

	return plugin.Plugin{
		OnEvent: func(c *plugin.Call, click plugin.OnEventInput) error {
			settings, err := c.Settings()
			if err != nil {
				return err
			}
			made, err := c.CreateTask(plugin.CreateTaskInput{Instruction: settings["instruction"]})
			if err != nil {
				return err
			}
			boardOf[made.Job.ID] = click.DeviceID
			_, err = c.ConfirmJob(plugin.ConfirmJobInput{ID: made.Job.ID})
			return err
		},
		OnJob: func(c *plugin.Call, change plugin.OnJobInput) error {
			job := change.Job
			board, ours := boardOf[job.ID]
			if !ours || job.Status == "queued" || job.Status == "running" {
				return nil
			}
			delete(boardOf, job.ID)
			return c.Caption(board, cmp.Or(job.Result, job.Error, job.Status))
		},
	}
}
