package registry

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
)

// keptDenials is how many different denials are remembered.
const keptDenials = 500

// Denial is a call that was refused for want of a grant, or for its rate.
// Repeats of it are counted, so that a flood cannot push the others out.
type Denial struct {
	Caller    *Principal
	Operation string
	Error     *abi.Error // the latest
	Last      time.Time
	Count     int
}

type audit struct {
	mu      sync.Mutex
	denials []Denial // oldest first
}

// record audits a failed call, and returns its error in the common form.
func (r *Registry) record(caller *Principal, request *Request, err error) *abi.Error {
	failure := asFailure(err)
	if failure.Code != abi.PermissionDenied && failure.Code != abi.RateLimited {
		return failure
	}
	denial := Denial{caller, request.Name(), failure, r.Clock.Now(), 1}
	a := &r.audit
	a.mu.Lock()
	defer a.mu.Unlock()
	at := slices.IndexFunc(a.denials, func(d Denial) bool {
		return d.Operation == denial.Operation && d.Error.Message == failure.Message && d.Caller.Key() == caller.Key()
	})
	switch {
	case at >= 0:
		denial.Count += a.denials[at].Count
		a.denials = slices.Delete(a.denials, at, at+1)
	case len(a.denials) == keptDenials:
		a.denials = slices.Delete(a.denials, 0, 1)
	}
	a.denials = append(a.denials, denial)
	return failure
}

// asFailure is [abi.AsError] that keeps whatever a provider wrapped around a
// coded error, for [errors.Is].
func asFailure(err error) *abi.Error {
	coded := abi.AsError(err)
	if errors.Is(coded, err) {
		return coded
	}
	return new(*coded).Because(err)
}

// Denials returns the recent denials, oldest first.
func (r *Registry) Denials() []Denial {
	r.audit.mu.Lock()
	defer r.audit.mu.Unlock()
	return slices.Clone(r.audit.denials)
}
