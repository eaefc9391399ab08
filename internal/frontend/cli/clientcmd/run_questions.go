package clientcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// tellOfQuestions tells the owner of each call of a job that waits for them, until stop is called.
func tellOfQuestions(ctx context.Context, w io.Writer, c *client.Client, jobID string) (stop func()) {
	tell := func(request client.Approval) {
		var details struct {
			Job     struct{ ID string }
			Session struct{ JobID string }
		}
		_ = json.Unmarshal(request.Details, &details) // other kinds have other shapes
		if approval.Kind(request.Kind).IsQuestion() && (details.Job.ID == jobID || details.Session.JobID == jobID) {
			fmt.Fprintf(w, "Waiting for you: %s\n  %s\n", text.Visible(request.Summary), approval.HowToAnswer(request.ID))
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { _ = c.ApprovalsWatch(ctx, hostconn.EachNewRequest(tell)) }) // the wait for the job reports a lost host
	return func() {
		cancel()
		watching.Wait()
	}
}
