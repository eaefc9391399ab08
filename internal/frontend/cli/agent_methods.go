package cli

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/mtp/transfer"
)

//go:embed agent_guide.md
var agentGuide string

// agentExamples names the catalogue's operations that are an agent's methods.
var agentExamples = [][2]string{
	{"device.status", ""},
	{"files.list", "--storage-id 1 --path /switch"},
	{"files.search", "--storage-id 1 --path / --query .nro"},
	{"favorites.list", ""},
	{"transfer.plan", "--id UUID --storage-id 1 --source /tmp/app.nro --kind file --destination /switch/app.nro"},
	{"transfer.commit", "--id UUID --plan-id PLAN_ID --confirm"},
	{"transfer.enqueue", "--id UUID --storage-id 1 --source /tmp/app.nro --kind file --destination /switch/app.nro"},
	{"operation.get", "--operation-id UUID"},
	{"operation.cancel", "--id UUID --operation-id UUID"},
}

const agentCommonFlags = "--id UUID; --api-version 1|2; --socket ABSOLUTE_PATH; --wait DURATION"

type agentMethod struct {
	*manifests.HostOperation
	example string
}

func agentMethodNames() (names []string) {
	for _, example := range agentExamples {
		names = append(names, example[0])
	}
	return names
}

func findAgentMethod(name string) (agentMethod, bool) {
	at := slices.Index(agentMethodNames(), name)
	if at < 0 {
		return agentMethod{}, false
	}
	return agentMethod{program.Catalogue().Operation(name), strings.Join(strings.Fields("patchbay agent "+name+" "+agentExamples[at][1]+" --api-version 2"), " ")}, true
}

// agentParameter is a member of a method's input, as a flag.
type agentParameter struct {
	Parameter   string `json:"parameter"`
	Flag        string `json:"flag"`
	Type        string `json:"type"`
	Values      []any  `json:"values,omitempty"`
	Description string `json:"description"`
	Required    bool   `json:"-"`
}

func (p agentParameter) name() string { return strings.TrimPrefix(p.Flag, "--") }

func (m agentMethod) takes(member string) bool {
	return slices.ContainsFunc(shape.Of(m.Input.Source()).Properties, func(p shape.Property) bool { return p.Name == member })
}

func (m agentMethod) parameters() (all []agentParameter) {
	for _, p := range shape.Of(m.Input.Source()).Properties {
		if p.Name == "id" || p.Name == "waitMs" { // every method has flags for these
			continue
		}
		flag := "--"
		for _, letter := range p.Name {
			if unicode.IsUpper(letter) {
				flag += "-"
			}
			flag += string(unicode.ToLower(letter))
		}
		all = append(all, agentParameter{p.Name, flag, p.Type, p.Enum, p.Description, p.Required})
	}
	return all
}

// split counts a storage and a path as required where a favourite may stand in for them.
func (m agentMethod) split() (required, optional []agentParameter) {
	required, optional = []agentParameter{}, []agentParameter{}
	for _, p := range m.parameters() {
		if p.Required || p.Parameter == "storageId" || p.Parameter == "path" {
			required = append(required, p)
		} else {
			optional = append(optional, p)
		}
	}
	return required, optional
}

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
	printSection(w, "Flags:", m.parameters(), func(p agentParameter) string { return p.Flag + "\t" + p.Description })
}

func printAgentHelp(w io.Writer) {
	fmt.Fprint(w, "Usage: patchbay agent METHOD [FLAG]...   (also patchbay --agent METHOD)\n\nEach call prints one JSON value. METHOD --help describes a method.\n\n")
	rows := []string{"capabilities\tread\tDescribe all of this as JSON. It needs no host.", "guide\tread\tPrint the guide for agents."}
	for _, name := range agentMethodNames() {
		op := program.Catalogue().Operation(name)
		rows = append(rows, name+"\t"+op.Effect+"\t"+op.Description)
	}
	printSection(w, "Methods:", rows, func(row string) string { return row })
	fmt.Fprintf(w, "\nFlags of every method: %s\nExit codes: 0 success, 1 refused, 2 bad command line, no host, or outcome unknown.\n", agentCommonFlags)
}

// agentCapabilities says what is supported, not what is allowed.
func agentCapabilities() map[string]any {
	confirmations := map[string]string{
		"transfer.commit":  "The owner approves, unless the plan's requiresConfirmation is false.",
		"transfer.enqueue": "The owner always approves.",
	}
	var methods []map[string]any
	for _, name := range agentMethodNames() {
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
func guideFile() any {
	dir := station.DefaultCacheDir()
	path := filepath.Join(dir, "agent-guide.md")
	if saved, _ := os.ReadFile(path); dir == "" || string(saved) != agentGuide && (os.MkdirAll(dir, 0o700) != nil || os.WriteFile(path, []byte(agentGuide), 0o600) != nil) {
		return nil
	}
	return path
}
