package hostcmd

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/board/serialport"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/daemon"
	"github.com/patchbay-host/patchbay/sdk/client"
	"golang.org/x/sys/unix"
)

// diagnoseConfig checks config.toml and host.env, and what they name.
func diagnoseConfig(ctx context.Context, home string) []finding {
	file, err := config.Load(home)
	if err != nil {
		return []finding{{"config", "problem", err.Error(), ""}}
	}
	stored, err := config.LoadVariables(home)
	if err == nil {
		err = stored.Export() // so that probes find what they would in a host
	}
	if err != nil {
		return []finding{{"variables", "problem", err.Error(), ""}}
	}
	assistants, err := daemon.Assistants(home, file)
	if err != nil {
		return []finding{{"config", "problem", err.Error(), ""}}
	}
	findings := []finding{{"config", "ok", filepath.Join(home, config.FileName), ""}}
	host := viewHost(ctx, home)
	findings = append(findings, diagnoseVariables(home, file, stored, host.status))
	findings = append(findings, diagnoseCheckpoints(home, file.Checkpoints, host.status))
	findings = append(findings, diagnoseAssistants(ctx, assistants, host.agents)...)
	findings = append(findings, diagnoseProjects(home, file.Projects)...)
	findings = append(findings, diagnoseNetwork(file))
	findings = append(findings, diagnoseVoice(file.Transcriber, host.status))
	findings = append(findings, diagnoseSerial(file.Boards)...)
	return findings
}

func diagnoseAssistants(ctx context.Context, assistants []assistant.Assistant, served []client.Agent) []finding {
	if len(assistants) == 0 {
		return []finding{{"assistants", "note", "only echo can run jobs", "add an [[assistants]] table to " + config.FileName}}
	}
	var findings []finding
	for _, a := range assistants {
		findings = append(findings, diagnoseAssistant(a.Describe(ctx), served))
	}
	return findings
}

// diagnoseAssistant goes by the running host, if that has the assistant, and
// else by this shell.
func diagnoseAssistant(here client.Agent, served []client.Agent) finding {
	check := "assistant " + here.ID
	there := client.Agent{Available: here.Available, Permissions: here.Permissions}
	if at := slices.IndexFunc(served, func(agent client.Agent) bool { return agent.ID == here.ID }); at >= 0 {
		there = served[at]
	}
	switch {
	case !there.Available && !here.Available:
		return finding{check, "problem", here.Reason, ""}
	case !there.Available:
		return finding{
			check, "problem", "it works in this shell, but the running host says: " + there.Reason,
			"put any variable that it needs in " + config.VariablesFileName + "; to give the host this PATH and config, restart it from here, or run patchbay service install",
		}
	case !here.Available:
		return finding{check, "note", "it works in the running host, but in this shell: " + here.Reason, ""}
	case there.Permissions != here.Permissions:
		return finding{check, "problem", "the running host has it " + inMode(there.Permissions) + ", and the config " + inMode(here.Permissions), "restart the host"}
	}
	return finding{check, "ok", here.Label + ", " + inMode(here.Permissions), ""}
}

func inMode(permissions string) string {
	if permissions == "" {
		return "under its own settings"
	}
	return "in mode " + permissions
}

func diagnoseProjects(home string, projects []config.Project) []finding {
	var findings []finding
	for _, project := range projects {
		check := "project " + project.ID
		info, err := os.Stat(project.Path)
		isFolder := err == nil && info.IsDir()
		if isFolder || project.Path == config.Workspace(home) { // serve makes that one
			findings = append(findings, finding{check, "ok", project.Path, ""})
		} else {
			findings = append(findings, finding{check, "problem", project.Path + " is not a folder", "create it, or correct its path"})
		}
	}
	return findings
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

func diagnoseVoice(t config.Transcriber, status *client.HostStatusOutput) finding {
	switch {
	case len(t.Command) > 0:
		program, err := exec.LookPath(t.Command[0])
		if err != nil {
			return finding{"voice", "problem", err.Error(), "install it, or correct transcriber.command"}
		}
		return finding{"voice", "ok", program, ""}
	case t.URL == "":
		return finding{"voice", "note", "off, so boards do not record", "give [transcriber] in " + config.FileName + " a command, such as whisper.cpp's, or the url of an OpenAI-compatible endpoint"}
	case t.APIKeyEnv != "" && lacksVariable(t.APIKeyEnv, status):
		return finding{"voice", "problem", t.APIKeyEnv + " is not set for the host", "set it in " + config.VariablesFileName + ", and restart the host"}
	}
	return finding{"voice", "ok", "an endpoint is configured, and was not tried", ""}
}

// diagnoseSerial opens no port, since that can reset a board.
func diagnoseSerial(boards config.Boards) []finding {
	var findings []finding
	found, err := serialport.Find()
	switch {
	case boards.ScanUSB && err != nil:
		findings = append(findings, finding{"serial", "problem", err.Error(), ""})
	case !boards.ScanUSB && len(found) > 0 && len(boards.Serial) == 0:
		findings = append(findings, finding{"serial", "note", found[0].Path + " has the USB id of a board", "to use it, set scan_usb = true under [boards]"})
	}
	for _, port := range boards.Serial {
		findings = append(findings, diagnosePort(port.Path))
	}
	if boards.ScanUSB && err == nil {
		for _, port := range found {
			findings = append(findings, diagnosePort(port.Path))
		}
	}
	return findings
}

func diagnosePort(path string) finding {
	err := unix.Access(path, unix.R_OK|unix.W_OK)
	switch {
	case os.IsNotExist(err):
		return finding{"serial", "note", path + " is not plugged in", ""}
	case err != nil:
		return finding{"serial", "problem", path + ": " + err.Error(), "join the group that owns it, often dialout"}
	}
	return finding{"serial", "ok", path, ""}
}
