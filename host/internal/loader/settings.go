package loader

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/base/pattern"
	"github.com/patchbay-host/patchbay/internal/catalogue/settings"
)

// Settings returns a validator for one use, which reads patterns as a script
// would. They share one start budget: once that is spent, no other begins.
func (l *Loader) Settings() settings.Validator {
	limits := l.catalogue.Bounds()
	left := limits.StartBudget
	match := func(source, value string) (bool, error) {
		if left < 0 {
			return false, fmt.Errorf("those before it took more than %s together", limits.StartBudget)
		}
		apply, err := l.matcher()
		if err != nil {
			return false, err
		}
		began := time.Now()
		matches, err := apply(source, value)
		left -= time.Since(began)
		return matches, err
	}
	return settings.Validator{Limits: limits, Match: match}
}

// matcher returns the engine's Match. A build without the engine still runs
// WebAssembly plugins, whose patterns Go's syntax nearly always covers.
func (l *Loader) matcher() (func(source, value string) (bool, error), error) {
	engine, err := l.engine(context.Background())
	if errors.Is(err, js.ErrNoEngine) {
		return pattern.MatchSimple, nil
	}
	if err != nil {
		return nil, err
	}
	return engine.Match, nil
}
