package audit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

var exampleChanges = []struct{ operation, input, sentence string }{
	{"access.change", `{}`, "You left Agent Access as it was."},
	{"access.change", `{"enabled": true, "unattendedTransfers": true, "unattendedReplacements": false}`, "You turned Agent Access on, let agents transfer new files without asking and made agents ask before they replace a file."},
	{"access.change", `{"allow": {"actions": ["files.list"], "sourceRoots": ["/a b"], "downloadRoots": ["/c"]}}`, "You allowed agents to use files.list, to send from “/a b” and to fetch into “/c”."},
	{"access.change", `{"revoke": {"destinationRoots": [{"storage": "sdCard", "path": "/d"}]}}`, "You no longer allowed agents to reach “/d” on sdCard."},
	{"boards.add", `{"name": "pedal", "events": ["a", "b"]}`, "You added the source pedal, which may raise a and b."},
	{"boards.closePairing", `{}`, "You closed pairing."},
	{"boards.forget", `{"deviceId": "b"}`, "You forgot board b."},
	{"boards.openPairing", `{}`, "You opened pairing."},
	{"boards.trust", `{"deviceId": "b", "trusted": false}`, "You stopped trusting board b to answer assistants' questions."},
	{"checkpoints.undo", `{"folder": "/p", "digest": "abc"}`, "You undid the last call in “/p”."},
	{"checkpoints.undo", `{"folder": "/p", "turn": true, "paths": ["/p/a"]}`, "You undid the last turn in “/p”, only for /p/a."},
	{"checkpoints.undo", `{"folder": "/p", "since": "7", "force": true}`, "You undid everything since checkpoint 7 in “/p”, even what had been changed since."},
	{"console.link", `{}`, "You made a link to the console."},
	{"devices.connect", `{"deviceId": "d"}`, "You connected the device d."},
	{"devices.release", `{"deviceId": "d"}`, "You released the device d."},
	{"devices.release", `{}`, "You released the device."},
	{"exceptions.add", `{"plugin": "p", "rule": "r", "path": "/a", "forMs": 3600000}`, "You made an exception to the rule p/r in “/a” for 1h0m0s."},
	{"exceptions.add", `{"plugin": "p", "rule": "r", "workspaceOf": "/a"}`, "You made an exception to the rule p/r in the workspace of “/a”."},
	{"exceptions.add", `{"plugin": "p", "rule": "r", "everywhere": true}`, "You made an exception to the rule p/r everywhere."},
	{"exceptions.allow", `{"call": "c"}`, "You allowed call c once."},
	{"exceptions.allow", `{"call": "c", "always": true, "covers": ["this", "that"]}`, "You allowed call c always: this; that."},
	{"exceptions.pause", `{"forMs": 600000}`, "You paused every guard for 10m0s."},
	{"exceptions.pause", `{"plugins": ["p", "q"], "forMs": 1000}`, "You paused p and q for 1s."},
	{"exceptions.remove", `{"id": "e"}`, "You removed exception e."},
	{"exceptions.resume", `{}`, "You ended every pause."},
	{"host.backup", `{"path": "/b.zip", "secrets": true}`, "You wrote a backup to “/b.zip”, with the secrets."},
	{"host.stop", `{}`, "You stopped the host."},
	{"jobs.cancelWaiting", `{}`, "You cancelled every job that waited for confirmation."},
	{"jobs.confirm", `{"id": "j"}`, "You confirmed job j."},
	{"jobs.delete", `{"id": "j"}`, "You deleted job j."},
	{"plugins.acceptSigner", `{"id": "p", "signer": "SHA256:abc"}`, "You accepted “SHA256:abc” as the signer of the next version of plugin p."},
	{"plugins.delete", `{"id": "p"}`, "You moved plugin p to the trash."},
	{"plugins.develop", `{"path": "/p"}`, "You ran the folder “/p” as a plugin under development."},
	{"plugins.disable", `{"id": "p"}`, "You disabled plugin p."},
	{"plugins.enable", `{"id": "p"}`, "You enabled plugin p."},
	{"plugins.grant", `{"id": "p", "grants": ["a", "b", "c"]}`, "You granted a, b and c to plugin p."},
	{"plugins.order", `{"ids": ["q", "p"]}`, "You put the plugins in the order q, p."},
	{"plugins.require", `{"id": "p", "required": true}`, "You made plugin p required."},
	{"policy.trust", `{"folder": "/src/shop"}`, "You trusted the policy of /src/shop."},
	{"policy.distrust", `{"folder": "/src/shop"}`, "You stopped trusting the policy of /src/shop."},
	{"plugins.rollback", `{"id": "p", "digest": "abc"}`, "You rolled plugin p back to its previous version."},
	{"plugins.set", `{"id": "p", "settings": {"word": "hunter2"}}`, "You changed word in the settings of plugin p."},
	{"shell.configure", `{"caller": "cli", "level": "protected", "revoke": "ls"}`, "You set the level to protected and revoked “ls” in the shell policy of cli."},
	{"shell.configure", `{"caller": "cli", "allow": "echo \"%s\" level=x <é>"}`, `You allowed “echo "%s" level=x <é>” in the shell policy of cli.`},
	{"themes.add", `{"path": "/t", "name": "dusk", "replace": true}`, "You added the theme dusk from “/t”, in place of any of that name."},
	{"themes.remove", `{"name": "dusk"}`, "You removed the theme dusk."},
}

func TestEveryAuditedOperationHasASentence(t *testing.T) {
	shown := map[string]bool{}
	for _, c := range exampleChanges {
		e := (&service{registry: new(registry.Registry)}).changeOf(registry.TheOwner, registry.Request{Operation: c.operation, Input: json.RawMessage(c.input)})
		if got := sentenceOf(e.AuditEntry); got != c.sentence {
			t.Errorf("%s %s\n got: %s\nwant: %s", c.operation, c.input, got, c.sentence)
		}
		members, _ := parseInput(e.Text)
		for member := range members {
			shown[c.operation+" "+member] = true
		}
		shown[c.operation] = true
	}
	catalogue := guests.Catalogue(t, nil)
	for operation := range changingOperations(catalogue) {
		if changes[operation] == nil || !shown[operation] {
			t.Errorf("%s needs words in changes, and an example here", operation)
		}
		for _, member := range shape.Of(catalogue.Operation(operation).Input.JSON()).Properties {
			if !shown[operation+" "+member.Name] {
				t.Errorf("no example of %s has %s", operation, member.Name)
			}
		}
	}
}

func TestEveryKindOfRequestHasWords(t *testing.T) {
	var kinds []any
	for _, member := range shape.Of(guests.Catalogue(t, nil).Types["Approval"].JSON()).Properties {
		if member.Name == "kind" {
			kinds = member.Enum
		}
	}
	if len(kinds) != len(requestWords) {
		t.Errorf("the kinds are %v, and the words %v", kinds, requestWords)
	}
	for _, kind := range kinds {
		if requestWords[approval.Kind(kind.(string))] == "" {
			t.Errorf("%s has no words", kind)
		}
	}
}

func TestOtherSentences(t *testing.T) {
	cut := text.Abridge(`allow="`+strings.Repeat("x", 20)+`" caller="cli"`, 14)
	for want, e := range map[string]client.AuditEntry{
		"Board desk approved a tool call: Let it":                     {Kind: approved, Who: "board desk", Action: "tool", Text: "Let it"},
		"You denied a request: Launch":                                {Kind: denied, Who: "owner", Action: "an embedder's", Text: "Launch"},
		"An agent was refused jobs.list 2 times that day: it may not": {Kind: refused, Who: "client", Action: "jobs.list", Text: "it may not", Count: 2},
		"Plugin p was refused other operations, for further reasons.": {Kind: refused, Who: "plugin p", Action: otherOperations, Text: otherReasons, Count: 1},
		`You called shell.configure with allow="xxxx….`:               {Kind: change, Who: "owner", Action: "shell.configure", Text: cut},
		"You called since.removed with a=1.":                          {Kind: change, Who: "owner", Action: "since.removed", Text: "a=1"},
		`You enabled plugin p (count=1 later={"a":"b c"}).`:           {Kind: change, Who: "owner", Action: "plugins.enable", Text: `count=1 id="p" later={"a":"b c"}`},
	} {
		if got := sentenceOf(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
