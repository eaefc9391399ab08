package hosts

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// What the process uses. These need Linux.

// PID is a process.
type PID int

func (p PID) procField(file string, index int) (int64, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.Fields(string(content))[index], 10, 64)
}

// Resident is the process's resident memory, in bytes.
func (p PID) Resident() (int64, error) {
	pages, err := p.procField("statm", 1)
	return pages * int64(os.Getpagesize()), err
}

// CPU is the time that the process has run, to 10 ms.
func (p PID) CPU() (time.Duration, error) {
	const userTicks, systemTicks = 13, 14
	user, _ := p.procField("stat", userTicks)
	system, err := p.procField("stat", systemTicks)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

// Resident is as in [PID].
func (h *Host) Resident() (int64, error) { return PID(h.process.Process.Pid).Resident() }

// CPU is as in [PID].
func (h *Host) CPU() (time.Duration, error) { return PID(h.process.Process.Pid).CPU() }

// Goroutines ends the host with SIGQUIT, and counts those that it lists.
func (h *Host) Goroutines() (int, error) {
	log := filepath.Join(h.Home, "serve.log")
	if err := os.Truncate(log, 0); err != nil {
		return 0, err
	}
	_ = h.end(syscall.SIGQUIT) // it exits with 2
	dump, err := os.ReadFile(log)
	return bytes.Count(dump, []byte("\ngoroutine ")), err
}
