package daemon

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/board/voice"
	"github.com/patchbay-host/patchbay/internal/assistants/translate"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/services/journal"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/mtp"
	"github.com/patchbay-host/patchbay/mtp/sim"
	"github.com/patchbay-host/patchbay/mtp/usb"
)

// stationConfig describes the whole of a served host.
func stationConfig(options Options, file config.File, log *journal.Journal) (station.Config, error) {
	engine, err := program.ScriptEngine()
	if err != nil {
		return station.Config{}, err
	}
	projects, err := prepareProjects(options.Home, file.Projects)
	if err != nil {
		return station.Config{}, err
	}
	assistants, err := Assistants(options.Home, file)
	if err != nil {
		return station.Config{}, err
	}
	buses, err := deviceBuses(options.SimulatedDevices)
	if err != nil {
		return station.Config{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return station.Config{}, err
	}
	return station.Config{
		Catalogue:      program.Catalogue(),
		Home:           options.Home,
		CacheDir:       station.DefaultCacheDir(),
		ScriptEngine:   engine,
		Log:            log.Logger(),
		Assistants:     assistants,
		Projects:       projects,
		Concurrency:    file.Concurrency,
		TurnLimit:      file.Plugins.TurnLimit.Duration,
		TotalMemoryMiB: file.Plugins.MemoryMiB,
		Online:         true, // a real shell and network, which a rehearsal has not
		ShellVariables: file.Shell.Variables,
		Checkpoints:    &file.Checkpoints,
		Notify:         notify.OnDesktop,
		Service: station.ServiceConfig{
			Version: program.Version(), Program: self, Journal: log, Stop: options.Stop, Detached: options.Detached,
			GitHubAPI: os.Getenv("PATCHBAY_GITHUB_API"), Unattended: translate.IsUnattended(),
		},
		Boards:  station.BoardConfig{Transcriber: transcriber(file.Transcriber)},
		Devices: station.DeviceConfig{Buses: buses},
	}, nil
}

// prepareProjects makes the home's own workspace, if that is one of them. The
// other folders are the owner's to make.
func prepareProjects(home string, listed []config.Project) ([]assistant.Project, error) {
	var projects []assistant.Project
	for _, project := range listed {
		if project.Path == config.Workspace(home) {
			if err := disk.UnlessRefused(os.MkdirAll(project.Path, 0o700)); err != nil {
				return nil, err
			}
		}
		projects = append(projects, assistant.Project(project))
	}
	return projects, nil
}

// Assistants returns those that a host would run with this file, which is home's.
func Assistants(home string, file config.File) ([]assistant.Assistant, error) {
	path := filepath.Join(home, config.FileName)
	most := program.Catalogue().Bounds().MaxConcurrentJobs
	if file.Concurrency < 0 || file.Concurrency > most {
		return nil, fmt.Errorf("%s: concurrency: %d jobs cannot run at once; choose 1 to %d", path, file.Concurrency, most)
	}
	var all []assistant.Assistant
	for _, listed := range file.Assistants {
		args, err := withHooks(home, listed)
		if err != nil {
			return nil, err
		}
		spec := assistant.Spec{
			ID:         listed.ID,
			Label:      listed.Label,
			Kind:       listed.Kind,
			Command:    listed.Command,
			Args:       args,
			Probe:      listed.Probe,
			Model:      listed.Model,
			Env:        listed.Env,
			TimeLimit:  listed.TimeLimit.Duration,
			HandOff:    listed.HandOff,
			AuthMethod: listed.AuthMethod,
		}
		a, err := assistant.New(spec, program.Catalogue(), clock.Real{})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, a)
	}
	return all, nil
}

// transcriber returns nil if voice is off.
func transcriber(t config.Transcriber) board.Transcriber {
	switch {
	case len(t.Command) > 0:
		return voice.Command{Words: t.Command, Limits: program.Catalogue()}
	case t.URL != "":
		return voice.Endpoint{URL: t.URL, Model: t.Model, Language: t.Language, APIKey: os.Getenv(t.APIKeyEnv), Limits: program.Catalogue()}
	}
	return nil
}

// deviceBuses returns a simulated device for each folder, or else real USB.
func deviceBuses(simulated []string) ([]mtp.Bus, error) {
	if len(simulated) == 0 {
		return []mtp.Bus{usb.Bus{Poll: program.Catalogue().Bounds().DeviceRetry}}, nil
	}
	var buses []mtp.Bus
	for i, dir := range simulated {
		device, err := sim.New(dir, i+1, sim.Quirks{})
		if err != nil {
			return nil, fmt.Errorf("--mtp-sim: %w", err)
		}
		buses = append(buses, device)
	}
	return buses, nil
}
