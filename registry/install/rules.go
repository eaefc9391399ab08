package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// What an install has to do with rules.

// refuseReservedIDs keeps a new plugin from passing for the owner's or a repository's
// rules. One that has such an id from an earlier release can be updated and restored.
func refuseReservedIDs(packages []Package, isKnown func(id string) bool) error {
	for _, id := range idsOf(packages) {
		if manifests.IsReservedID(id) && !isKnown(id) {
			return abi.Errorf(abi.InvalidInput, "the id %s is reserved for rules that are in no plugin", id).Next(`change "id" in its plugin.json`)
		}
	}
	return nil
}

// ruleFacts shows the first of a package's rules. Of an update, it shows those
// that the running version lacks and the conditions that change, and names those that go.
func (m *Manager) ruleFacts(pkg Package) []approval.Fact {
	if !manifests.IsRulesFile(pkg.Manifest.Entry) {
		return nil
	}
	running, bounds := m.running(pkg.Manifest.ID).Rules, m.catalogue.Bounds()
	before, after := running.All(), pkg.Rules.All()
	denials := len(slices.DeleteFunc(slices.Clone(after), func(r rules.Objection) bool { return r.Decision != pipeline.Deny }))
	facts := []approval.Fact{{Label: "Rules", Value: fmt.Sprintf("%d deny and %d ask. It has no code.", denials, len(after)-denials)}}

	added := lacking(before, after)
	for _, r := range added[:min(len(added), bounds.ShownRules)] {
		facts = append(facts, approval.Fact{Label: "Rule", Value: text.Abridge(fmt.Sprintf("%s (%s): %s", r.Rule, r.Decision, r.Reason), bounds.ActivityTextBytes)})
	}
	if more := len(added) - bounds.ShownRules; more > 0 {
		facts = append(facts, approval.Fact{Label: "More rules", Value: fmt.Sprintf("%d, which patchbay check lists", more)})
	}
	changes := pkg.Rules.ChangesSince(running)
	for _, change := range changes[:min(len(changes), bounds.ShownRules)] {
		facts = append(facts, approval.Fact{Label: "Changed rule", Value: text.Abridge(change, bounds.ActivityTextBytes)})
	}
	if more := len(changes) - bounds.ShownRules; more > 0 {
		facts = append(facts, approval.Fact{Label: "More changes", Value: fmt.Sprintf("%d, in its %s", more, pkg.Manifest.Entry)})
	}
	var removed []string
	for _, r := range lacking(after, before) {
		removed = append(removed, fmt.Sprintf("%s (%s)", r.Rule, r.Decision))
	}
	if removed != nil {
		facts = append(facts, approval.Fact{Label: "Drops rules", Value: text.Abridge(strings.Join(removed, ", "), bounds.ReasonBytes)})
	}
	return facts
}

// lacking returns those of all that some does not have with the same decision.
func lacking(some, all []rules.Objection) []rules.Objection {
	decisions := map[string]string{}
	for _, r := range some {
		decisions[r.Rule] = r.Decision
	}
	return slices.DeleteFunc(slices.Clone(all), func(r rules.Objection) bool { return decisions[r.Rule] == r.Decision })
}
