package station

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/internal/guard/undo"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Checkpoints is what the owner has chosen. The zero value is the defaults.
type Checkpoints = config.Checkpoints

// The states of the checkpoints, as host.status has them.
const (
	CheckpointsOn      = "on"
	CheckpointsOff     = "off"
	CheckpointsFailing = "failing"
)

// checkpointParts has a store also while checkpoints are off, for those that were taken before.
type checkpointParts struct {
	checkpoints    *checkpoints.Store
	checkpointsOff bool
}

// CheckpointsDir is where a home has its store.
func CheckpointsDir(home string) string { return filepath.Join(home, "checkpoints") }

// OpenForUndo opens no more of a home than checkpoints.* need, so it runs no plugin and
// no job. No host can start there until it is closed.
func OpenForUndo(ctx context.Context, config Config) (*Station, error) {
	s := newStation(config)
	return s.open(ctx, s.openHome, s.openStore, s.openAudit, s.openCheckpoints)
}

func (s *Station) openCheckpoints(context.Context) error {
	provider := undo.Config{Machine: s.machine(), Variables: assistants.PlaceVariables(s.getenv), LearnSecrets: s.learnSecrets}
	if chosen := s.Config.Checkpoints; chosen != nil && s.Config.Home != "" {
		s.checkpointsOff = chosen.AreOff()
		s.checkpoints = checkpoints.New(checkpoints.Options{
			Dir: CheckpointsDir(s.Config.Home), Private: s.Config.Home, UserHome: cmp.Or(s.getenv("HOME"), "/"),
			Limits: checkpointLimits(*chosen, s.Registry.Limits), Clock: s.Config.Clock, Log: s.Registry.Log,
		})
		s.closers = append(s.closers, s.checkpoints.Close)
		provider.Store, provider.Off = s.checkpoints, s.checkpointsOff
	}
	undo.Provide(s.Registry, provider)
	return nil
}

func checkpointLimits(chosen Checkpoints, limits *limits.Limits) checkpoints.Limits {
	bytes := func(chosenMiB, usualMiB int) int64 { return int64(cmp.Or(chosenMiB, usualMiB)) << 20 }
	storeBytes := bytes(chosen.StoreMiB, limits.CheckpointStoreMiB)
	return checkpoints.Limits{
		Age: cmp.Or(time.Duration(chosen.Days)*24*time.Hour, limits.CheckpointAge), StoreBytes: storeBytes,
		FileBytes: bytes(chosen.FileMiB, limits.CheckpointFileMiB), IgnoredFileBytes: int64(limits.CheckpointIgnoredBytes),
		WorkspaceFiles: int64(cmp.Or(chosen.WorkspaceFiles, limits.CheckpointWorkspaceFiles)),
		WorkspaceBytes: min(bytes(chosen.WorkspaceMiB, limits.CheckpointWorkspaceMiB), storeBytes/2), // so that its changes fit too
		OpenCalls:      limits.CheckpointOpenCalls, CallTime: limits.CheckpointCall, Idle: limits.CheckpointIdle, Lacks: limits.CheckpointLacks,
		DiffFileBytes: int64(limits.CheckpointDiffFileBytes), DiffBytes: int64(limits.CheckpointDiffBytes),
	}
}

// CheckpointStatus is as much as can be told without a host.
func CheckpointStatus(home string, chosen Checkpoints, limits *limits.Limits) client.HostStatusOutputCheckpoints {
	status := client.HostStatusOutputCheckpoints{
		State: CheckpointsOn, Bytes: checkpoints.BytesIn(CheckpointsDir(home)), MostBytes: checkpointLimits(chosen, limits).StoreBytes,
	}
	if chosen.AreOff() {
		status.State = CheckpointsOff
	}
	return status
}

func (s *Station) addCheckpoints(hostStatus map[string]any) {
	if s.checkpoints == nil {
		return
	}
	status := CheckpointStatus(s.Config.Home, *s.Config.Checkpoints, s.Registry.Limits)
	if !s.checkpointsOff && s.checkpoints.IsFailing() {
		status.State = CheckpointsFailing
	}
	hostStatus["checkpoints"] = status
}
