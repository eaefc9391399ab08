package clientcmd

import (
	"io"
	"path"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// progressBar draws a transfer on a terminal, and nothing anywhere else.
type progressBar struct {
	screen  *mpb.Progress
	bar     *mpb.Bar
	updated time.Time
}

func newProgressBar(w io.Writer, t client.Transfer) *progressBar {
	if !cmdio.IsTerminal(w) {
		w = nil
	}
	screen := mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
	bar := screen.AddBar(t.TotalBytes,
		mpb.PrependDecorators(decor.Name(text.Visible(text.CutRunes(path.Base(t.Source), 24)), decor.WCSyncSpaceR), decor.Percentage(decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f", decor.WCSyncSpace), decor.EwmaSpeed(decor.SizeB1024(0), "% .1f", 8, decor.WCSyncSpace)),
	)
	return &progressBar{screen, bar, time.Now()}
}

func (p *progressBar) show(t client.Transfer) {
	p.bar.EwmaSetCurrent(t.CompletedBytes, time.Since(p.updated))
	p.updated = time.Now()
}

func (p *progressBar) close() {
	p.bar.Abort(true) // which does nothing to one that is full
	p.screen.Wait()
}
