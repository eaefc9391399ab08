package clientcmd

import (
	"slices"
	"strings"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
)

// agentExamples names the catalogue's operations that are an agent's methods.
var agentExamples = []struct{ method, flags string }{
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

type agentMethod struct {
	*manifests.HostOperation
	example string
}

// AgentMethods lists the methods of patchbay agent that a host answers.
func AgentMethods() (names []string) {
	for _, example := range agentExamples {
		names = append(names, example.method)
	}
	return names
}

func findAgentMethod(name string) (agentMethod, bool) {
	at := slices.Index(AgentMethods(), name)
	if at < 0 {
		return agentMethod{}, false
	}
	words := strings.Fields("patchbay agent " + name + " " + agentExamples[at].flags + " --api-version 2")
	return agentMethod{program.Catalogue().Operation(name), strings.Join(words, " ")}, true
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
