package board

import (
	"context"
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Window says whether boards may ask to be paired, and whether they can.
type Window struct {
	Open         bool   `json:"open"`
	ClosesAt     string `json:"closesAt"`
	Address      string `json:"address"`
	LoopbackOnly bool   `json:"loopbackOnly"`
}

// Application is a board's request to be paired, its form already checked.
type Application struct {
	DeviceID string `json:"deviceId"`
	Name     string `json:"deviceName"`
	Code     string `json:"code"`
	// From is the address or serial port that it came from.
	From string `json:"from"`
	// Nonce is the board's secret, with which it collects its token.
	Nonce string `json:"-"`
	// Warning is anything else that the owner should know.
	Warning string `json:"-"`
}

// Verdict is where an application stands.
type Verdict struct {
	Status   string `json:"status"`
	Token    string `json:"token,omitempty"`
	BridgeID string `json:"bridgeId,omitempty"`
}

// The statuses of a [Verdict].
const (
	pending  = "pending"
	approved = "approved"
	denied   = "denied"
	expired  = "expired"
)

type applicantKey struct{ deviceID, nonce string }

type applicant struct {
	Application
	status   string
	member   *member // once approved
	withdraw func()
	expiry   clock.Timer
}

// Window returns the state of pairing.
func (r *Roster) Window() Window {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.window
}

// SetAddress records where the host listens for boards.
func (r *Roster) SetAddress(address string, loopbackOnly bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.window.Address, r.window.LoopbackOnly = address, loopbackOnly
}

func (r *Roster) openPairing(context.Context, *registry.Call, registry.None) (Window, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing != nil {
		r.closing.Stop()
	}
	length := r.registry.Limits.PairingWindow
	r.window.Open, r.window.ClosesAt = true, clock.Stamp(r.registry.Clock.Now().Add(length))
	var closing clock.Timer
	closing = r.registry.Clock.AfterFunc(length, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.closing == closing {
			r.closeWindow()
		}
	})
	r.closing = closing
	r.registry.Publish(registry.Event{Topic: Changed})
	return r.window, nil
}

func (r *Roster) closePairing(context.Context, *registry.Call, registry.None) (Window, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closeWindow()
	for _, a := range r.applicants {
		if a.status == pending {
			r.dismiss(a)
		}
	}
	return r.window, nil
}

// closeWindow, dismiss and keep are called with r.mu held.
func (r *Roster) closeWindow() {
	if r.closing != nil {
		r.closing.Stop()
	}
	r.closing, r.window.Open, r.window.ClosesAt = nil, false, ""
	r.registry.Publish(registry.Event{Topic: Changed})
}

func (r *Roster) dismiss(a *applicant) {
	a.status = expired
	a.withdraw()
	a.expiry.Stop()
	delete(r.applicants, applicantKey{a.DeviceID, a.Nonce})
}

// keep gives an applicant a status for a time.
func (r *Roster) keep(a *applicant, status string, lasting time.Duration) {
	a.status = status
	if a.expiry != nil {
		a.expiry.Stop()
	}
	a.expiry = r.registry.Clock.AfterFunc(lasting, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if a.status == status {
			r.dismiss(a)
		}
	})
}

// Apply asks the owner to pair a board. PERMISSION_DENIED means that pairing is closed.
func (r *Roster) Apply(application Application) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.window.Open {
		return abi.Errorf(abi.PermissionDenied, "pairing is closed").Next("run patchbay board pair")
	}
	key := applicantKey{application.DeviceID, application.Nonce}
	if known := r.applicants[key]; known != nil {
		if known.status == pending && known.Application == application {
			return nil
		}
		return abi.Errorf(abi.InvalidInput, "that nonce has been used")
	}
	waiting := 0
	for _, other := range r.applicants {
		switch {
		case other.status != pending:
		case other.DeviceID == application.DeviceID && other.From == application.From: // it has started afresh
			r.dismiss(other)
		default:
			waiting++
		}
	}
	if waiting >= r.registry.Limits.PendingPairings {
		return abi.Errorf(abi.RateLimited, "%d boards wait to be paired already", waiting)
	}
	a := &applicant{Application: application}
	r.applicants[key] = a
	r.keep(a, pending, r.registry.Limits.PairingWindow)
	a.withdraw = r.approvals.Post(r.question(application), func(decision approval.Decision) error { return r.decide(a, decision.Approved) })
	return nil
}

func (r *Roster) question(a Application) approval.Request {
	request := approval.Request{
		Kind:    approval.Pairing,
		Summary: fmt.Sprintf("Pair board %s if it shows %s: %s", a.DeviceID, a.Code, a.Name),
		Facts: []approval.Fact{
			{Label: "Code", Value: a.Code},
			{Label: "Board", Value: a.DeviceID},
			{Label: "Name", Value: a.Name},
			{Label: "From", Value: a.From},
		},
		Warnings: []string{"Approve only if the board shows the same six digits. A paired board can read, create and confirm jobs."},
		Details:  registry.MustEncode(a),
	}
	if earlier := r.members[a.DeviceID]; earlier != nil {
		request.Warnings = append(request.Warnings, fmt.Sprintf("This replaces the board with that id, %q, which was paired at %s.", earlier.name, earlier.pairedAt))
	}
	if a.Warning != "" {
		request.Warnings = append(request.Warnings, a.Warning)
	}
	return request
}

func (r *Roster) decide(a *applicant, approve bool) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a.status != pending {
		return abi.Errorf(abi.Cancelled, "the board's request has expired")
	}
	status := denied
	if approve {
		if a.member, err = r.pair(a.DeviceID, a.Name); err != nil {
			return err
		}
		status = approved
		r.closeWindow()
	}
	r.keep(a, status, r.registry.Limits.PairingAnswer)
	return nil
}

// Verdict answers only the sender of an application. The token is there to be
// read again in case a reply is lost, but not once the board has used it.
func (r *Roster) Verdict(deviceID, nonce, from string) Verdict {
	r.mu.RLock()
	defer r.mu.RUnlock()
	a := r.applicants[applicantKey{deviceID, nonce}]
	if a == nil || a.From != from {
		return Verdict{Status: expired}
	}
	if a.status != approved {
		return Verdict{Status: a.status}
	}
	if _, lastSeen := r.hub.seen(deviceID); r.members[deviceID] != a.member || lastSeen != "" {
		return Verdict{Status: expired}
	}
	return Verdict{approved, a.member.token, r.bridgeID}
}
