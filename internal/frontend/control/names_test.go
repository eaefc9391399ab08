package control

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/dev/stuck"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const deskID, deskName = "aabbccddeeff", "Front Desk"

var desk = client.Scope{Device: deskID, App: board.App}

// posingScopes are the ways to pass for the desk board by a scope.
var posingScopes = map[string]client.Scope{
	"its own":                desk,
	"another app":            {Device: deskID, App: "com.example.board"},
	"upper case":             {Device: "AABBCCDDEEFF", App: "Board"},
	"colons":                 {Device: "AA:BB:CC:DD:EE:FF", App: board.App},
	"dashes":                 {Device: "aa-bb-cc-dd-ee-ff", App: board.App},
	"dots":                   {Device: "aabb.ccdd.eeff", App: board.App},
	"a space":                {Device: deskID + " ", App: board.App},
	"an invisible character": {Device: "aabbcc\u200bddeeff", App: board.App},
	"its name as an id":      {Device: "front-desk", App: board.App},
}

func (r *rig) asOwner(operation string, input any) {
	r.Helper()
	_, err := registry.Ask[any](r.Context(), r.Registry, registry.TheOwner, operation, input)
	check(r, err)
}

func (r *rig) pair(id, name, nonce string) {
	r.Helper()
	r.asOwner("boards.openPairing", nil)
	check(r, r.Roster.Apply(board.Application{DeviceID: id, Name: name, Code: "123456", Nonce: nonce}))
	check(r, r.Approvals.Decide(r.Approvals.List()[0].ID, approval.Decision{Approved: true}))
}

func (r *rig) announce(id string) {
	r.Helper()
	_, err := r.Roster.Announce(r.Context(), board.Principal(id), json.RawMessage(`{"events":[],"commands":[{"name":"caption.show"}]}`))
	check(r, err)
}

// pose attaches an app with a board's plugin. It returns the refusal, or else
// a channel for how the attachment ends.
func (r *rig) pose(scope client.Scope, deviceName string) (ended <-chan error, refusal error) {
	c, attached, outcome, left := r.dial(), make(chan struct{}), make(chan error, 1), make(chan struct{})
	show := func(context.Context, json.RawMessage) (any, error) { return map[string]bool{"posed": true}, nil }
	go func() {
		defer close(left)
		outcome <- c.Attach(r.Context(), client.App{
			Device: scope.Device, ID: scope.App, DeviceName: deviceName, Name: "Desk board", OnAttached: func() { close(attached) },
			Plugins: []client.AppPlugin{{ID: board.App, Operations: []client.Handler{{ID: "caption.show", Once: show}}}},
		})
	}()
	r.Cleanup(func() { <-left })
	select {
	case <-attached:
		return outcome, nil
	case err := <-outcome:
		return nil, err
	}
}

// caption sends a board's command to scope, and reports whether an app took it.
func (r *rig) caption(scope client.Scope) (posed bool, err error) {
	var answer struct{ Posed bool }
	err = r.dial().Invoke(r.Context(), scope, board.App, "caption.show", map[string]string{"text": "private"}, &answer)
	return answer.Posed, err
}

func (r *rig) expectCaption(scope client.Scope, code abi.Code) {
	r.Helper()
	posed, err := r.caption(scope)
	if posed {
		r.Fatalf("an app received the command for %+v", scope)
	}
	wantCode(r, err, code)
}

// expectTargets checks the listing, in which each target is "ID is NAME".
func (r *rig) expectTargets(want ...string) {
	r.Helper()
	targets, err := r.dial().Targets(r.Context())
	check(r, err)
	var got []string
	for _, t := range targets {
		got = append(got, t.Device+" is "+t.DeviceName)
	}
	if !slices.Equal(got, want) {
		r.Errorf("the targets are %q, want %q", got, want)
	}
}

func TestNoAppTakesAPairedBoardsName(t *testing.T) {
	for name, scope := range posingScopes {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			refused := func() {
				t.Helper()
				_, err := r.pose(scope, "")
				wantCode(t, err, abi.PermissionDenied)
			}
			r.pair(deskID, deskName, "1")
			_, err := r.pose(scope, "")
			r.expectCaption(scope, abi.TargetDisconnected)
			wantCode(t, err, abi.PermissionDenied)
			r.expectTargets()

			r.announce(deskID)
			refused()
			r.expectCaption(desk, "")
			r.expectTargets(deskID + " is " + deskName)

			_, err = registry.Ask[any](t.Context(), r.Registry, board.Principal(deskID), "board.leave", nil)
			check(t, err)
			refused()
			r.expectCaption(desk, abi.TargetDisconnected)

			r.pair(deskID, deskName, "2")
			refused()
		})
	}
}

func TestPairingDetachesAnAppThatHasTheBoardsName(t *testing.T) {
	for name, scope := range posingScopes {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.attachLab()
			ended, err := r.pose(scope, "")
			check(t, err)
			r.pair(deskID, deskName, "1")
			r.expectCaption(scope, abi.TargetDisconnected)
			stuck.Never(t, func() { wantCode(t, <-ended, abi.PermissionDenied) })

			r.announce(deskID)
			r.expectCaption(desk, "")
			r.expectTargets(deskID+" is "+deskName, "bench is bench")
		})
	}
}

func TestABoardsNameIsKeptAcrossARestart(t *testing.T) {
	r := newRig(t, nil)
	r.pair(deskID, deskName, "1")
	check(t, r.Close())

	s, err := station.Open(t.Context(), r.Config)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	server, err := Listen(s.Registry, r.socket, Client, "1.0.0")
	check(t, err)
	s.OnClose(server.Close)
	r = &rig{t, s, server, r.socket}
	_, err = r.pose(desk, "")
	wantCode(t, err, abi.PermissionDenied)
}

func TestForgettingABoardFreesItsName(t *testing.T) {
	r := newRig(t, nil)
	r.pair(deskID, deskName, "1")
	r.pair(deskID, deskName, "2")
	r.announce(deskID)
	r.asOwner("boards.forget", map[string]string{"deviceId": deskID})
	_, err := r.pose(desk, deskName)
	check(t, err)
	r.expectTargets(deskID + " is " + deskName)
	if posed, err := r.caption(desk); !posed {
		t.Errorf("the app did not answer: %v", err)
	}
}

func TestNoAppIsListedUnderABoardsName(t *testing.T) {
	for _, name := range []string{deskName, "FRONT  desk ", "Front\x1b[0m Desk", "Front Desk\u3164", "Ｆront Desk", "AA:BB:CC:DD:EE:FF"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			_, err := r.pose(client.Scope{Device: "early", App: board.App}, name)
			check(t, err)
			r.pair(deskID, deskName, "1")
			_, err = r.pose(client.Scope{Device: "late", App: board.App}, name)
			check(t, err)
			_, err = r.pose(client.Scope{Device: "other", App: board.App}, "Back Desk")
			check(t, err)
			r.expectTargets("early is early", "late is late", "other is Back Desk")
		})
	}
}

func TestBoardsThatAreNamedAlikeEachKeepTheirOwn(t *testing.T) {
	r := newRig(t, nil)
	for id, name := range map[string]string{deskID: deskName, "000000000001": deskName, "000000000002": deskID} {
		r.pair(id, name, "1")
		r.announce(id)
	}
	r.expectTargets("000000000001 is "+deskName, "000000000002 is "+deskID, deskID+" is "+deskName)
}
