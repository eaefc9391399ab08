package hostcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Doctor's checks of the host's environment, which is seldom that of this shell.

// diagnoseVariables compares what this shell and the file give with what the
// host has. status is nil if no host is running.
func diagnoseVariables(home string, file config.File, stored config.Variables, status *client.HostStatusOutput) finding {
	const check = "variables"
	path := filepath.Join(home, config.VariablesFileName)
	if status != nil {
		lacking := slices.DeleteFunc(file.PresentVariables(), func(name string) bool { return slices.Contains(status.Variables, name) })
		if len(lacking) > 0 {
			return diagnoseLacking(path, lacking, file, stored)
		}
	}
	info, err := os.Stat(path)
	switch onlyHere := shellOnlyVariables(file, stored); {
	case err == nil && info.Mode().Perm()&0o077 != 0:
		return finding{check, "problem", path + " is open to other users", "chmod 600 it"}
	case err == nil && status != nil && changedSince(info, status.StartedAt):
		return finding{check, "note", path + " has changed since the host started", "restart it"}
	case status == nil && len(onlyHere) > 0:
		return finding{check, "note", "only this shell has " + strings.Join(onlyHere, ", "), "for a service, add each to " + path}
	}
	return finding{check, "ok", fmt.Sprintf("%d in %s", len(stored), path), ""}
}

// diagnoseLacking is sure of a problem only for the transcriber's key: an
// assistant may have a login of its own.
func diagnoseLacking(path string, lacking []string, file config.File, stored config.Variables) finding {
	f := finding{"variables", "note", "the running host lacks " + strings.Join(lacking, ", "), "restart it"}
	if slices.Contains(lacking, file.Transcriber.APIKeyEnv) {
		f.Status = "problem"
	}
	if slices.ContainsFunc(lacking, func(name string) bool { return stored[name] == "" }) {
		f.NextAction = "add each to " + path + ", and restart it"
	}
	return f
}

func changedSince(info os.FileInfo, stamp string) bool {
	since, err := time.Parse(time.RFC3339, stamp)
	return err == nil && info.ModTime().Truncate(time.Millisecond).After(since)
}

// shellOnlyVariables returns those that are needed, and that a service would lack.
func shellOnlyVariables(file config.File, stored config.Variables) []string {
	return slices.DeleteFunc(file.PresentVariables(), func(name string) bool { return stored[name] != "" })
}

// lacksVariable goes by the running host, if there is one.
func lacksVariable(name string, status *client.HostStatusOutput) bool {
	if status != nil {
		return !slices.Contains(status.Variables, name)
	}
	return os.Getenv(name) == ""
}
