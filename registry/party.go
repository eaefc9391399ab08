package registry

import (
	"github.com/patchbay-host/patchbay/internal/base/fair"
	"github.com/patchbay-host/patchbay/manifests"
)

// party is on whose behalf a provider waits for what is shared, such as the store.
func (c *Call) party() fair.Party {
	lane := fair.Background
	switch {
	case c.Caller.Kind == manifests.Owner:
		lane = fair.Owner
	case c.Blocking:
		lane = fair.Blocking
	}
	return fair.Party{Lane: lane, Name: c.Caller.Key()}
}
