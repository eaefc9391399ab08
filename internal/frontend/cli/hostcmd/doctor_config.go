package hostcmd

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/patchbay-host/patchbay/internal/serialport"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/daemon"
	"github.com/patchbay-host/patchbay/jobs/assistant"
	"github.com/patchbay-host/patchbay/sdk/client"
	"golang.org/x/sys/unix"
)

// diagnoseConfig checks config.toml, and what it names.
func diagnoseConfig(ctx context.Context, home string) []finding {
	file, err := config.Load(home)
	if err != nil {
		return []finding{{"config", "problem", err.Error(), ""}}
	}
	assistants, err := daemon.Assistants(home, file)
	if err != nil {
		return []finding{{"config", "problem", err.Error(), ""}}
	}
	findings := []finding{{"config", "ok", filepath.Join(home, config.FileName), ""}}
	findings = append(findings, diagnoseAssistants(ctx, home, assistants)...)
	findings = append(findings, diagnoseProjects(home, file.Projects)...)
	findings = append(findings, diagnoseNetwork(file))
	findings = append(findings, diagnoseVoice(file.Transcriber))
	findings = append(findings, diagnoseSerial(file.Boards)...)
	return findings
}

func diagnoseAssistants(ctx context.Context, home string, assistants []assistant.Assistant) []finding {
	if len(assistants) == 0 {
		return []finding{{"assistants", "note", "only echo can run jobs", "add an [[assistants]] table to " + config.FileName}}
	}
	served := servedAgents(ctx, home)
	var findings []finding
	for _, a := range assistants {
		findings = append(findings, diagnoseAssistant(a.Describe(ctx), served))
	}
	return findings
}

// diagnoseAssistant compares how an assistant is in this shell with how it is in the host.
func diagnoseAssistant(here assistant.Agent, served []client.Agent) finding {
	check := "assistant " + here.ID
	if !here.Available {
		return finding{check, "problem", here.Reason, ""}
	}
	for _, there := range served {
		if there.ID == here.ID && !there.Available {
			return finding{
				check, "problem", "it works in this shell, but the running host says: " + there.Reason,
				"to give the host this PATH and config, restart it from here, or run patchbay service install",
			}
		}
	}
	return finding{check, "ok", here.Label, ""}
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
