package station

import (
	"context"

	"github.com/patchbay-host/patchbay/mtp"
	"github.com/patchbay-host/patchbay/mtp/transfer"
)

// DeviceConfig describes where MTP devices come from.
type DeviceConfig struct {
	// Buses is empty for a host that touches no device.
	Buses []mtp.Bus
}

type deviceParts struct {
	Transfers *transfer.Service
}

func (s *Station) openDevices(ctx context.Context) (err error) {
	s.Transfers, err = transfer.Open(ctx, s.Registry, transfer.Config{Store: s.Store, Approvals: s.Approvals, Buses: s.Config.Devices.Buses})
	if err == nil {
		s.OnClose(s.Transfers.Close)
	}
	return err
}
