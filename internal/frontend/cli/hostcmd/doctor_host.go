package hostcmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Doctor's questions to the running host, if there is one.

// doctorPatience is how long a host may take to say how it is.
const doctorPatience = 10 * time.Second

func diagnoseHost(ctx context.Context, home string) []finding {
	ctx, cancel := context.WithTimeout(ctx, doctorPatience)
	defer cancel()
	c, err := hostconn.Dial(ctx, control.ClientSocket(home))
	if errors.Is(err, hostconn.ErrNoHost) {
		return []finding{{"host", "note", "not running", "an assistant's hook starts it, as does patchbay serve"}}
	}
	if err != nil {
		return []finding{{"host", "problem", err.Error(), ""}}
	}
	defer c.Close()
	status, err := c.HostStatus(ctx)
	if err != nil {
		return []finding{{"host", "problem", "it does not answer: " + err.Error(), "restart it"}}
	}
	findings := []finding{{"host", "ok", fmt.Sprintf("running as process %d", status.PID), ""}}
	if status.CannotStore != "" {
		findings = append(findings, finding{"storing", "problem", "the host cannot store, but its guards still judge: " + status.CannotStore, ""})
	}
	for _, warning := range status.Warnings {
		findings = append(findings, finding{"host", "note", warning, ""})
	}
	if status.Approvals > 0 {
		findings = append(findings, finding{"approvals", "note", fmt.Sprintf("%d waiting", status.Approvals), "see patchbay approvals"})
	}
	for _, p := range status.Plugins {
		findings = append(findings, diagnosePlugin(p))
	}
	return findings
}

func diagnosePlugin(p client.PluginStatus) finding {
	check := "plugin " + p.ID
	detail := cmdio.WithReason(cmdio.WithRequired(p.State, p), p.Reason)
	switch {
	case p.GuardsNothing:
		next := "see patchbay plugin show " + p.ID + ", and run plugin grant or plugin require --off"
		return finding{check, "problem", detail + ", since " + cmdio.GuardsNothingMeans, next}
	case p.State == "active", p.State == "idle":
		return finding{check, "ok", detail, ""}
	case p.Required && p.State == "disabled":
		return finding{check, "problem", detail + ", so it guards nothing", "run patchbay plugin enable " + p.ID + ", or plugin require " + p.ID + " --off"}
	case p.Required:
		return finding{check, "problem", detail + "; until it is active, what it guards is denied", "see patchbay logs " + p.ID}
	case p.State == "failed", p.State == "suspended":
		return finding{check, "problem", detail, "see patchbay logs " + p.ID}
	}
	return finding{check, "note", detail, ""}
}

// hostView is what the running host says of itself. A service has its own PATH
// and variables, and any host has the configuration that it started with.
type hostView struct {
	agents []client.Agent
	status *client.HostStatusOutput // nil if no host answers
}

// viewHost leaves a failure for diagnoseHost to report.
func viewHost(ctx context.Context, home string) hostView {
	ctx, cancel := context.WithTimeout(ctx, doctorPatience)
	defer cancel()
	c, err := hostconn.Dial(ctx, control.ClientSocket(home))
	if err != nil {
		return hostView{}
	}
	defer c.Close()
	status, err := c.HostStatus(ctx)
	if err != nil {
		return hostView{}
	}
	list, _ := c.AgentsList(ctx)
	return hostView{list.Agents, &status}
}
