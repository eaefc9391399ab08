package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/internal/serialport"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/jobs/assistant"
	"golang.org/x/sys/unix"
)

// diagnoseConfig checks config.toml, and what it names.
func diagnoseConfig(ctx context.Context, home string) []finding {
	path := filepath.Join(home, config.FileName)
	file, err := config.Load(home)
	if err != nil {
		return []finding{{"config", "problem", err.Error(), ""}}
	}
	assistants, err := assistantsOf(file)
	if err != nil {
		return []finding{{"config", "problem", path + ": " + err.Error(), ""}}
	}
	findings := []finding{{"config", "ok", path, ""}}
	if len(assistants) == 0 {
		findings = append(findings, finding{"assistants", "note", "only echo can run jobs", "add an [[assistants]] table to " + config.FileName})
	}
	served := servedAgents(ctx, home)
	for _, a := range assistants {
		agent := a.Describe(ctx)
		f := finding{"assistant " + agent.ID, "ok", agent.Label, ""}
		if !agent.Available {
			f.Status, f.Detail = "problem", agent.Reason
		} else if at := slices.IndexFunc(served, func(s assistant.Agent) bool { return s.ID == agent.ID && !s.Available }); at >= 0 {
			f.Status, f.Detail = "problem", "it works in this shell, but the running host says: "+served[at].Reason
			f.NextAction = "to give the host this PATH and config, restart it from here, or run patchbay service install"
		}
		findings = append(findings, f)
	}
	for _, project := range file.Projects {
		f := finding{"project " + project.ID, "ok", project.Path, ""}
		if info, err := os.Stat(project.Path); (err != nil || !info.IsDir()) && project.Path != config.Workspace(home) {
			f.Status, f.Detail, f.NextAction = "problem", project.Path+" is not a folder", "create it, or correct its path"
		}
		findings = append(findings, f)
	}
	return append(append(findings, diagnoseNetwork(file), diagnoseVoice(file.Transcriber)), diagnoseSerial(file.Boards)...)
}

// servedAgents is the running host's own view, if there is one. A service has
// the PATH that it was installed with.
func servedAgents(ctx context.Context, home string) []assistant.Agent {
	ctx, cancel := context.WithTimeout(ctx, doctorPatience)
	defer cancel()
	c, err := dial(ctx, control.ClientSocket(home))
	if err != nil {
		return nil
	}
	defer c.Close()
	list, _ := askHost[struct{ Agents []assistant.Agent }](ctx, c, "agents.list", nil) // diagnoseHost reports a failure
	return list.Agents
}

func diagnoseNetwork(file config.File) finding {
	address, discovery, err := file.BoardAddresses()
	switch {
	case err != nil:
		return finding{"boards", "note", err.Error(), ""}
	case config.Loopback(address):
		return finding{"boards", "note", "loopback only, unless serve has --lan", "for boards on the network, set lan = true in " + config.FileName}
	}
	return finding{"boards", "ok", fmt.Sprintf("TCP %s and UDP %s, which a firewall must let through", address, discovery), ""}
}

func diagnoseVoice(t config.Transcriber) finding {
	switch {
	case len(t.Command) > 0:
		program, err := exec.LookPath(t.Command[0])
		if err != nil {
			return finding{"voice", "problem", err.Error(), "install it, or correct transcriber.command"}
		}
		return finding{"voice", "ok", program, ""}
	case t.URL == "":
		return finding{"voice", "note", "off, so boards do not record", "give [transcriber] in " + config.FileName + " a command, such as whisper.cpp's, or the url of an OpenAI-compatible endpoint"}
	case t.APIKeyEnv != "" && os.Getenv(t.APIKeyEnv) == "":
		return finding{"voice", "problem", t.APIKeyEnv + " is not set", "set it in the host's environment"}
	}
	return finding{"voice", "ok", "an endpoint is configured, and was not tried", ""}
}

// diagnoseSerial opens no port, since that can reset a board.
func diagnoseSerial(boards config.Boards) (findings []finding) {
	ports := portsOf(boards).Named
	found, err := serialport.Find()
	switch {
	case boards.ScanUSB && err != nil:
		findings = append(findings, finding{"serial", "problem", err.Error(), ""})
	case boards.ScanUSB:
		ports = append(ports, found...)
	case len(found) > 0 && len(ports) == 0:
		findings = append(findings, finding{"serial", "note", found[0].Path + " has the USB id of a board", "to use it, set scan_usb = true under [boards]"})
	}
	for _, port := range ports {
		f := finding{"serial", "ok", port.Path, ""}
		if err := unix.Access(port.Path, unix.R_OK|unix.W_OK); os.IsNotExist(err) {
			f.Status, f.Detail = "note", port.Path+" is not plugged in"
		} else if err != nil {
			f.Status, f.Detail, f.NextAction = "problem", port.Path+": "+err.Error(), "join the group that owns it, often dialout"
		}
		findings = append(findings, f)
	}
	return findings
}
