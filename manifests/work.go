package manifests

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/pattern"
)

// A unit of work is some tens of nanoseconds: a step of a pattern, a look-up in
// a map, or a pass over bytesPerUnit of a string.
const (
	bytesPerUnit = 16
	// unitsPerPoll is the work between two looks at the context, so most
	// documents need none.
	unitsPerPoll = 1 << 14
	// unitsAtOnce is the longest match that is not interrupted.
	unitsAtOnce = 1 << 18
)

// work counts what checking one document does, and ends that in time.
type work struct {
	ctx     context.Context
	limit   time.Duration // for a context that has no deadline, or a distant one
	*weight               // of the schema

	units int       // since the last poll
	began time.Time // at the first poll
}

// stopped is the panic that ends a check from any depth, as encoding/json does.
type stopped struct{ err error }

// catch, deferred, makes that an error.
func catch(err *error) {
	switch crash := recover().(type) {
	case nil:
	case stopped:
		*err = crash.err
	default:
		panic(crash)
	}
}

func (w *work) spend(units int) {
	w.units += units
	if w.units >= unitsPerPoll {
		w.poll()
	}
}

func (w *work) spendOn(s string) { w.spend(1 + len(s)/bytesPerUnit) }

func (w *work) poll() {
	w.units = 0
	if err := w.ctx.Err(); err != nil {
		panic(stopped{err})
	}
	if w.began.IsZero() {
		w.began = time.Now()
	}
	if time.Since(w.began) > w.limit {
		panic(stopped{fmt.Errorf("checking it against the schema takes more than %s (operationBudgetMs); send less, or simplify the schema", w.limit)})
	}
}

// match is MatchString, which cannot be interrupted. A long match therefore gets
// its text from a reader, which can.
func (w *work) match(pattern *regexp.Regexp, s string) bool {
	if actual := w.standIns[pattern.String()]; actual != nil {
		return w.matchECMAScript(actual, s)
	}
	size := w.patternSizes[pattern]
	if units := size * (len(s) + 1); units <= unitsAtOnce {
		w.spend(units)
		return pattern.MatchString(s)
	}
	return pattern.MatchReader(&countedText{strings.NewReader(s), w, size})
}

// matchECMAScript ends the check if it gets no verdict, since under "not" a fault
// would let the value through.
func (w *work) matchECMAScript(p *pattern.ECMAScript, s string) bool {
	w.poll()
	matches, err := p.Match(w.ctx, s)
	if err != nil {
		w.poll()
		panic(stopped{fmt.Errorf("a text of %d bytes takes too much to check against the pattern %s; send less, or simplify the pattern", len(s), quoted(p.String()))})
	}
	return matches
}

// written returns a pattern as its schema has it.
func (w *work) written(pattern *regexp.Regexp) string {
	if actual := w.standIns[pattern.String()]; actual != nil {
		return actual.String()
	}
	return pattern.String()
}

type countedText struct {
	text         *strings.Reader
	work         *work
	unitsPerRune int
}

func (t *countedText) ReadRune() (rune, int, error) {
	t.work.spend(t.unitsPerRune)
	return t.text.ReadRune()
}
