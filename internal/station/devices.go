package station

import "context"

// DeviceConfig describes where MTP devices come from.
type DeviceConfig struct{}

type deviceParts struct{}

func (s *Station) openDevices(context.Context) error { return nil }
