package hostconn

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// downloadBar is a progress bar at a terminal, and one line elsewhere.
type downloadBar struct {
	to       io.Writer
	began    bool
	progress *mpb.Progress
	bar      *mpb.Bar
}

func (d *downloadBar) show(step client.PluginsInstallStepsOutput) {
	if !d.began {
		d.begin(text.Line(step.Name), step.Total)
	}
	if d.bar != nil {
		d.bar.SetCurrent(step.Bytes)
	}
}

func (d *downloadBar) begin(name string, total int64) {
	d.began = true
	if !cmdio.IsTerminal(d.to) {
		fmt.Fprintf(d.to, "Downloading %s (%d bytes)\n", name, total)
		return
	}
	d.progress = mpb.New(mpb.WithOutput(d.to), mpb.WithWidth(40))
	d.bar = d.progress.AddBar(total, mpb.PrependDecorators(decor.Name(name)), mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f")))
}

func (d *downloadBar) finish() {
	if d.bar != nil {
		d.bar.Abort(false) // which does nothing to a full one
		d.progress.Wait()
		d.bar = nil
	}
}
