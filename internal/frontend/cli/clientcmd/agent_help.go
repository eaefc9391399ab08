package clientcmd

import (
	_ "embed" // for the guide
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/mtp/transfer"
)

//go:embed agent_guide.md
var agentGuide string

const agentCommonFlags = "--id UUID; --api-version 1|2; --socket ABSOLUTE_PATH; --wait DURATION"

func (p agentParameter) usage() string {
	values := map[string]string{
		"storageId": "ID", "deviceId": "ID", "connectionId": "ID", "favoriteId": "UUID", "planId": "UUID", "operationId": "UUID",
		"path": "PATH", "source": "PATH", "destination": "PATH", "query": "TEXT", "limit": "1..200", "offset": "N",
	}
	if len(p.Values) > 0 {
		return p.Flag + " " + strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Values), "[]"), " ", "|")
	}
	return strings.TrimSpace(p.Flag + " " + values[p.Parameter])
}

func (m agentMethod) printHelp(w io.Writer) {
	usages := func(parameters []agentParameter) (all []string) {
		for _, p := range parameters {
			all = append(all, p.usage())
		}
		return all
	}
	required, optional := m.split()
	needed := strings.Join(usages(required), " ")
	switch {
	case needed == "":
		needed = "none"
	case m.takes("favoriteId"):
		needed = strings.Replace(needed, "--path PATH", "--path PATH (or --favorite-id UUID)", 1)
	}
	fmt.Fprintf(w, "%s [%s]\n%s\nRequired: %s\nOptional: %s\nExample: %s\n", m.Name, m.Effect, m.Description, needed, strings.Join(append(usages(optional), agentCommonFlags), "; "), m.example)
	cmdio.PrintSection(w, "Flags:", m.parameters(), func(p agentParameter) string { return p.Flag + "\t" + p.Description })
}

func printAgentHelp(w io.Writer) {
	fmt.Fprint(w, "Usage: patchbay agent METHOD [FLAG]...   (also patchbay --agent METHOD)\n\nEach call prints one JSON value. METHOD --help describes a method.\n\n")
	rows := []string{"capabilities\tread\tDescribe all of this as JSON. It needs no host.", "guide\tread\tPrint the guide for agents."}
	for _, name := range AgentMethods() {
		op := program.Catalogue().Operation(name)
		rows = append(rows, name+"\t"+op.Effect+"\t"+op.Description)
	}
	cmdio.PrintRows(w, "Methods:", rows)
	fmt.Fprintf(w, "\nFlags of every method: %s\nExit codes: 0 success, 1 refused, 2 bad command line, no host, or outcome unknown.\n", agentCommonFlags)
}

// agentCapabilities says what is supported, not what is allowed.
func agentCapabilities() map[string]any {
	confirmations := map[string]string{
		"transfer.commit":  "The owner approves, unless the plan's requiresConfirmation is false.",
		"transfer.enqueue": "The owner always approves.",
	}
	var methods []map[string]any
	for _, name := range AgentMethods() {
		m, _ := findAgentMethod(name)
		required, optional := m.split()
		method := map[string]any{"name": name, "effect": m.Effect, "description": m.Description, "required": required, "optional": optional, "example": m.example}
		if confirmation, needed := confirmations[name]; needed {
			method["confirmation"] = confirmation
		}
		methods = append(methods, method)
	}
	return map[string]any{
		"cliResponseVersions": []int{1, 2}, "defaultResponseVersion": 1, "recommendedResponseVersion": 2, "socketProtocolVersion": 1,
		"documentation": guideFile(), "documentationCommand": "patchbay agent guide", "websiteDocumentationURL": nil,
		"methods": methods, "commonFlags": strings.Split(agentCommonFlags, "; "), "waitMs": program.Catalogue().Bounds().AgentWait.Milliseconds(),
		"effects": []string{"read", "plan", "navigate", "write", "cancel"}, "errorCodes": transfer.NextActions,
		"idLifetimes": map[string]string{
			"requestId":    "One call. A plan's is also its planId, and a commit's its operationId.",
			"deviceId":     "The device, across connections.",
			"connectionId": "Until the device is unplugged or released, or the host restarts.",
			"storageId":    "One connection.",
			"planId":       "One connection and one commit, while the source and the destination stay unchanged.",
			"operationId":  "Kept in the journal, across restarts.",
		},
		"exitCodes": map[string]string{
			"0": "Success, or help.", "1": "The request was refused.", "2": "A bad command line, no host, or an unknown outcome: keep the UUID and poll operation.get.",
		},
		"nextAction": "Read the documentation, then run patchbay agent device.status --api-version 2.",
	}
}

// guideFile puts the guide in the cache, for agents that read files, and
// returns its path, or nil where nothing can be written.
func guideFile() *string {
	dir := station.DefaultCacheDir()
	if dir == "" {
		return nil
	}
	path := filepath.Join(dir, "agent-guide.md")
	if saved, err := os.ReadFile(path); err == nil && string(saved) == agentGuide {
		return &path
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil
	}
	if err := os.WriteFile(path, []byte(agentGuide), 0o600); err != nil {
		return nil
	}
	return &path
}
