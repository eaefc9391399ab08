package registry

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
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
	witness func(*Principal, Request, *abi.Error)

	mu      sync.Mutex
	denials []Denial // oldest first
}

// Witness has see told of each call that succeeds, and with its error of each
// that is denied. Call it before the registry is used.
func (r *Registry) Witness(see func(caller *Principal, request Request, denial *abi.Error)) {
	r.audit.witness = see
}

// unauthorized is how Agent Access denies a call.
const unauthorized abi.Code = "UNAUTHORIZED"

// record audits a failed call, and returns its error in the common form.
func (r *Registry) record(caller *Principal, request *Request, err error) *abi.Error {
	failure := asFailure(err)
	switch failure.Code {
	case abi.PermissionDenied, abi.RateLimited:
		r.remember(Denial{caller, request.Name(), failure, r.Clock.Now(), 1})
		r.audit.witness(caller, *request, failure)
	case unauthorized:
		r.audit.witness(caller, *request, failure)
	}
	return failure
}

func (r *Registry) remember(denial Denial) {
	a := &r.audit
	a.mu.Lock()
	defer a.mu.Unlock()
	at := slices.IndexFunc(a.denials, func(d Denial) bool {
		return d.Operation == denial.Operation && d.Error.Message == denial.Error.Message && d.Caller.Key() == denial.Caller.Key()
	})
	if at >= 0 {
		denial.Count += a.denials[at].Count
	} else if len(a.denials) == keptDenials {
		at = mostRepeated(a.denials)
	}
	if at >= 0 {
		a.denials = slices.Delete(a.denials, at, at+1)
	}
	a.denials = append(a.denials, denial)
}

// mostRepeated returns the oldest denial of the caller and operation that have
// most. Plugins' operations count as one, since a caller can make up their names.
func mostRepeated(denials []Denial) int {
	type group struct {
		kind          manifests.Caller
		id, operation string
	}
	counts, oldest, most := map[group]int{}, 0, 0
	for i, d := range slices.Backward(denials) {
		g := group{d.Caller.Kind, d.Caller.ID, d.Operation}
		if strings.Contains(d.Operation, "/") {
			g.operation = ""
		}
		if counts[g]++; counts[g] >= most {
			oldest, most = i, counts[g]
		}
	}
	return oldest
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
