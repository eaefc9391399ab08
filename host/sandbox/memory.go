package sandbox

import (
	"fmt"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// mappedMemory is a guest's linear memory: address space reserved up to its
// cap, which costs nothing until touched. Growing never copies, the garbage
// collector never counts it, and closing returns it to the system at once.
type mappedMemory struct {
	reserved []byte
	mayGrow  func(bytes int) bool // may be nil
}

func mapMemory(capBytes int, mayGrow func(int) bool) (*mappedMemory, error) {
	reserved, err := unix.Mmap(-1, 0, capBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("reserve %d MiB: %w", capBytes>>20, err)
	}
	return &mappedMemory{reserved, mayGrow}, nil
}

func (m *mappedMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate returns nil past the cap, which makes memory.grow fail.
func (m *mappedMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) || m.mayGrow != nil && !m.mayGrow(int(size)) {
		return nil
	}
	return m.reserved[:size:size]
}

// Free does nothing: proc_exit calls it while the host may still hold a view
// of the memory. The instance unmaps it when it closes.
func (*mappedMemory) Free() {}

func (m *mappedMemory) unmap() { _ = unix.Munmap(m.reserved) }
