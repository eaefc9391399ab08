package hostcmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
	"golang.org/x/sys/unix"
)

// Doctor's checks of what the home holds.

// checkWritable returns which of the home's files a host could not write to.
func checkWritable(home string) error {
	for _, name := range []string{".", "patchbay.db", "patchbay.db-wal", "patchbay.db-shm", "patchbay.lock", "plugins", "agent"} {
		path := filepath.Join(home, name)
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", path)
		}
		if err := unix.Access(path, unix.W_OK); err != nil {
			return fmt.Errorf("%s cannot be written: %w", path, err)
		}
	}
	return nil
}

func diagnoseDatabase(ctx context.Context, home string) finding {
	if err := station.CheckDatabase(ctx, home); err != nil {
		detail, next, _ := strings.Cut(err.Error(), "; ")
		return finding{"database", "problem", detail, next}
	}
	return finding{"database", "ok", "no damage found", ""}
}

// diagnoseCheckpoints goes by the running host, if there is one.
func diagnoseCheckpoints(home string, chosen config.Checkpoints, host *client.HostStatusOutput) finding {
	status := station.CheckpointStatus(home, chosen, program.Catalogue().Bounds())
	if host != nil && host.Checkpoints.State != "" {
		status = host.Checkpoints
	}
	switch detail := describeCheckpoints(status); status.State {
	case station.CheckpointsFailing:
		return finding{"checkpoints", "problem", detail + ", since the last could not be stored", "free some space, or see patchbay logs"}
	case station.CheckpointsOff:
		return finding{"checkpoints", "note", detail, "for patchbay undo, set enabled = true under [checkpoints] in " + config.FileName}
	default:
		return finding{"checkpoints", "ok", detail, ""}
	}
}
