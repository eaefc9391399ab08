package console

import (
	"encoding/json"
	"net/http"
	"net/url"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// trustPolicy answers once its request waits for approval. The call goes on after
// that, as an install does, and the list of answers has its outcome.
func (c *Console) trustPolicy(r *http.Request) (string, error) {
	request, err := c.request("policy.trust", url.Values{"folder": {localPath(r.PostFormValue("folder"))}})
	if err != nil {
		return "", err
	}
	waiting, ended := make(chan struct{}), make(chan error, 1)
	waits := sync.OnceFunc(func() { close(waiting) })
	c.tasks.Go(func() {
		defer c.changed()
		ended <- c.registry.Subscribe(c.ctx, registry.TheOwner, request, func(value json.RawMessage) error {
			var step client.PolicyTrustOutput
			err := json.Unmarshal(value, &step)
			switch step.Step {
			case "waiting":
				waits()
			case "unchanged":
				return abi.Errorf(abi.InvalidInput, "this policy has nothing that waits for your trust")
			}
			return err
		})
	})
	select {
	case <-waiting:
		return "/", nil
	case err := <-ended:
		return "", err
	}
}
