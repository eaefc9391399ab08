package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

var stores = keys{"uses": []string{"storage.get", "storage.set", "storage.remove", "storage.keys"}}

func TestEveryOperationIsRefusedWithoutItsGrant(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("bare", nil, nil)
	for _, op := range r.Registry.Catalogue.Operations {
		if op.Always {
			continue
		}
		for _, route := range []string{"call", "start"} {
			err := r.try("bare", route+" "+op.Name+" {}")
			r.refused(err, abi.PermissionDenied, "plugin bare", op.Name)
			if op.OpenTo(manifests.Plugin) {
				r.contains(abi.AsError(err).NextAction, fmt.Sprintf(`add "uses": [%q] to its plugin.json`, op.Name))
			}
		}
	}
	r.refused(r.try("bare", "call jobs.lsit {}"), abi.OperationNotFound, "did you mean jobs.list?")
}

func TestEveryCommandIsRefusedWithoutItsDeclaration(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, keys{"uses": []string{"boards.send"}})
	r.puppet("actor", nil, keys{"commands": []string{"action.*"}})
	send := func(name string) string {
		return fmt.Sprintf(`call boards.send {"deviceId":"desk","command":{"name":%q}}`, name)
	}
	for _, command := range r.Registry.Catalogue.Commands {
		name := strings.ReplaceAll(command.Name, "*", "A1")
		r.refused(r.try("p", send(name)), abi.PermissionDenied, "plugin p", fmt.Sprintf(`add "commands": [%q]`, name))
	}
	r.contains(r.do("actor", send("action.A1")), `"name":"action.A1"`)
	r.refused(r.try("actor", send("action.Z9")), abi.OperationUnavailable, "board desk does not take action.Z9")
}

func TestGoroutinesOfOneGuestEachGetTheirOwnAnswer(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, keys{"uses": stores["uses"], "operations": []keys{{"id": "do", "kind": "once", "timeoutMs": 0}}})
	r.equal(r.do("p", "crowd"), "80")
}

func TestStorageIsPrivateBoundedAndLasting(t *testing.T) {
	home := t.TempDir() + "/дом with spaces?#%"
	open := func(source string) *rig {
		r := newRig(t, limits{"storageBytes": 100, "storageKeys": 2}, func(c *station.Config) { c.Home = home })
		r.load(guests.Puppet(t, "p", nil, stores), host.Options{Source: source})
		return r
	}
	r := open("here")
	r.puppet("other", nil, stores)
	r.do("p", `call storage.set {"key":"a%","value":{"n":9007199254740993}}; call storage.set {"key":"ab","value":null}`)
	r.equal(r.do("other", `call storage.get {"key":"a%"}`), `{"found":false}`)
	r.equal(r.do("p", `call storage.keys {"prefix":"a%"}`), `{"keys":["a%"]}`)
	r.refused(r.try("p", `call storage.set {"key":"c","value":1}`), abi.InvalidInput, "quota")
	r.refused(r.try("p", `call storage.set {"key":"a%","value":"`+strings.Repeat("x", 100)+`"}`), abi.InvalidInput, "quota")
	r.equal(r.do("p", `call storage.remove {"key":"ab"}`), `{"removed":true}`)
	r.check(r.Close())

	r = open("elsewhere")
	r.equal(r.do("p", `call storage.keys {}`), `{"keys":[]}`)
	r.check(r.Close())

	r = open("here")
	r.equal(r.do("p", `call storage.keys {}`), `{"keys":["a%"]}`)
	r.equal(r.do("p", `call storage.get {"key":"a%"}`), `{"found":true,"value":{"n":9007199254740993}}`)
}

func TestTimers(t *testing.T) {
	r := newRig(t, limits{"timers": 3})
	r.puppet("p", nil, nil)
	r.do("p", "after 25; print once")
	r.do("p", "every 0; print often")
	var timer struct{ ID int }
	r.check(json.Unmarshal([]byte(r.do("p", `call timers.set {"delayMs":1}`)), &timer))
	r.refused(r.try("p", "after 1"), abi.RateLimited, "3 timers")
	r.equal(r.do("p", fmt.Sprintf(`call timers.clear {"id":%d}`, timer.ID)), `{"cleared":true}`)
	r.advance(35 * time.Millisecond)
	r.equal(r.log("p"), []string{"often", "often", "once", "often"})
}

func TestTheLogIsBounded(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, nil)
	r.do("p", "flood")
	r.equal([]int{len(r.log("p")), r.status("p").DroppedLogLines}, []int{200, 99_800})
	r.advance(time.Second)
	r.do("p", "print "+strings.Repeat("я", 10_000))
	r.equal(r.log("p")[200], strings.Repeat("я", 4096))
}

func TestSettings(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, keys{"settings": []keys{{"key": "hour", "default": "9", "pattern": `^\d+$`}, {"key": "token", "required": true}}})
	r.refused(r.try("p", "count"), abi.OperationUnavailable, "its setting token")
	r.refused(r.Host.SetSettings("p", script{"hour": "noon", "token": "t"}), abi.InvalidInput, "does not match")
	r.refused(r.Host.SetSettings("p", script{"huor": "8"}), abi.InvalidInput, "did you mean hour?")
	r.check(r.Host.SetSettings("p", script{"token": "t"}))
	r.equal(r.do("p", "call settings.get {}"), `{"settings":{"hour":"9","token":"t"}}`)
}

func (r *rig) ticks(input string, receive func(value string) error) error {
	request := registry.Request{Plugin: "p", Operation: "ticks", Input: json.RawMessage(input)}
	return r.Registry.Subscribe(r.ctx, registry.TheOwner, request, func(value json.RawMessage) error { return receive(string(value)) })
}

func TestAStreamDeliversEveryValueInOrder(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, nil)
	received := 0
	r.check(r.ticks(`{"count":2000}`, func(value string) error {
		received++
		r.equal(value, fmt.Sprintf(`{"sequence":%d}`, received))
		return nil
	}))
	r.equal(received, 2000)
}

func TestAGuestHearsThatItsReaderLeft(t *testing.T) {
	r := newRig(t, nil, func(c *station.Config) { c.Clock = nil })
	r.puppet("p", nil, nil)
	r.refused(r.ticks(`{"everyMs":10}`, func(string) error { return errors.New("enough") }), abi.ProviderFailed, "enough")
	r.awaitLog("p", "cancelled")
}

func TestAReaderThatStallsLosesItsStream(t *testing.T) {
	r := newRig(t, limits{"messageBytes": 4096})
	r.puppet("p", nil, nil)
	err := r.ticks(`{}`, func(string) error { return r.try("p", "count") }) // which waits for the stream's entry to return
	r.refused(err, abi.Cancelled, "behind the stream")
}

func TestOperationsAreCheckedAgainstTheManifest(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, keys{"operations": []keys{
		{"id": "echo", "kind": "once", "inputSchema": keys{"required": []string{"n"}}, "outputSchema": keys{"properties": keys{"n": keys{"type": "integer"}}}},
		{"id": "ticks", "kind": "stream", "outputSchema": keys{"properties": keys{"sequence": keys{"maximum": 2}}}},
		{"id": "remember", "kind": "once", "binding": keys{"name": "storage.set", "version": 1}},
		{"id": "recall", "kind": "once", "binding": keys{"name": "storage.get", "version": 1}},
	}})
	invoke := func(operation, input string) (string, error) {
		result, err := r.Registry.Invoke(r.ctx, registry.TheOwner, registry.Request{Plugin: "p", Operation: operation, Input: json.RawMessage(input)})
		return string(result.JSON), err
	}
	for _, c := range []struct{ operation, input, want string }{
		{"echo", `{"n":18446744073709551615}`, `{"n":18446744073709551615}`},
		{"echo", `{}`, "INVALID_INPUT: input of p/echo: missing properties: 'n'"},
		{"echo", `{"n":"x"}`, "INVALID_OUTPUT: output of echo: n: expected integer, but got string"},
		{"do", `{}`, `OPERATION_NOT_FOUND: there is no p operation "do"; choose from echo, ticks, remember, recall`},
		{"ticks", `{}`, "OPERATION_UNAVAILABLE: p/ticks is a stream; subscribe to it instead of invoking"},
		{"remember", `{"key":"k","value":7}`, `{}`},
		{"recall", `{"key":"k"}`, `{"found":true,"value":7}`},
	} {
		got, err := invoke(c.operation, c.input)
		if err != nil {
			got = err.Error()
		}
		r.equal(got, c.want)
	}
	r.refused(r.ticks(`{"count":5}`, func(string) error { return nil }), abi.InvalidOutput, "sequence")
}
