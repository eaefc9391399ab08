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

func (h *Host) procField(file string, index int) (int64, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", h.process.Process.Pid, file))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.Fields(string(content))[index], 10, 64)
}

// Resident is the process's resident memory, in bytes.
func (h *Host) Resident() (int64, error) {
	pages, err := h.procField("statm", 1)
	return pages * int64(os.Getpagesize()), err
}

// CPU is the time that the process has run, to 10 ms.
func (h *Host) CPU() (time.Duration, error) {
	const userTicks, systemTicks = 13, 14
	user, _ := h.procField("stat", userTicks)
	system, err := h.procField("stat", systemTicks)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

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
