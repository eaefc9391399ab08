package sim

import "github.com/patchbay-host/patchbay/mtp"

// The faults that last until the initiator repairs them.

var _ mtp.RepairablePipe = (*pipe)(nil)

// jam drops the transaction, and leaves the device as Stall or Hang says.
func (p *pipe) jam() {
	p.dropTransaction()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled, p.hung = p.fault == Stall, p.fault == Hang
}

func (p *pipe) jammed() (stalled, hung bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stalled, p.hung
}

func (p *pipe) ClearStalls() error {
	if p.plugged.Err() != nil {
		return mtp.ErrGone
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = false
	return nil
}

func (p *pipe) Reset() error {
	if p.plugged.Err() != nil {
		return mtp.ErrGone
	}
	p.dropTransaction()
	p.handles = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled, p.hung = false, false
	return nil
}
