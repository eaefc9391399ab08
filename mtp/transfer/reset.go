package transfer

import (
	"errors"

	"github.com/patchbay-host/patchbay/mtp"
)

// resetOnce keeps the retries of a device that never answers from resetting it
// for ever. A reset also cuts its other functions, such as a phone's tethering.
type resetOnce struct {
	mtp.RepairablePipe
	device *device
}

// claim takes the device for [mtp.Open]. The caller holds changing across both.
func (d *device) claim() (mtp.Pipe, error) {
	pipe, err := d.Claim()
	if repairable, ok := pipe.(mtp.RepairablePipe); ok {
		pipe = resetOnce{repairable, d}
	}
	return pipe, err
}

func (p resetOnce) Reset() error {
	if p.device.wasReset {
		return errors.New("the device has been reset already")
	}
	p.device.wasReset = true
	return p.RepairablePipe.Reset()
}
