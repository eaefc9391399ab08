package install

import (
	"context"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/abi"
)

// Fetch reads a package as an install would, and installs nothing. Tag is that of
// its release, if it has one. It asks the owner nothing, so a release must have one package.
func (m *Manager) Fetch(ctx context.Context, from Source) (files fstest.MapFS, tag string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c, err := m.fetch(ctx, from, func(step Step) error {
		if step.Step == "waiting" {
			cancel(abi.Errorf(abi.InvalidInput, "the release has several packages").Next("put the ZIP that you mean in the repository, and name that"))
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	return c.files.MapFS, c.tag, nil
}
