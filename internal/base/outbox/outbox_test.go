package outbox

import (
	"strings"
	"testing"
	"testing/synctest"
)

// diary notes what an outbox tells, and when it marks the host busy and idle.
type diary struct {
	*Outbox
	notes []string
}

func newDiary() *diary {
	d := &diary{}
	d.Outbox = New(func() func() {
		d.note("busy")()
		return d.note("idle")
	})
	return d
}

func (d *diary) note(what string) func() {
	return func() { d.notes = append(d.notes, what) }
}

func (d *diary) expect(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(d.notes, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatAListenerAddsIsToldAfterWhatWaited(t *testing.T) {
	d := newDiary()
	d.Add(func() {
		d.Add(d.note("third"))
		d.Flush()
		d.note("first")()
	})
	d.Add(d.note("second"))
	d.expect(t, "busy")
	d.Flush()
	d.Flush()
	d.expect(t, "busy first second third idle")
}

func TestDrainWaitsForAFlushUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, proceed, drained := newDiary(), make(chan struct{}), make(chan bool, 1)
		d.Add(func() { <-proceed })
		go d.Flush()
		synctest.Wait()
		d.Add(d.note("late"))
		go func() {
			d.Drain()
			drained <- true
		}()
		synctest.Wait()
		if len(drained) > 0 {
			t.Error("Drain did not wait")
		}
		close(proceed)
		<-drained
		synctest.Wait()
		d.expect(t, "busy late idle")
	})
}

func TestAPanicLosesNothingElse(t *testing.T) {
	d := newDiary()
	d.Add(func() { panic("oops") })
	d.Add(d.note("next"))
	defer func() {
		if crash := recover(); crash != "oops" {
			t.Errorf("the panic became %v", crash)
		}
		d.Add(d.note("later"))
		d.Flush()
		d.expect(t, "busy next idle busy later idle")
	}()
	d.Flush()
}

func TestAWithdrawnQuestionNeverStays(t *testing.T) {
	for when, want := range map[string]string{"before": "", "during": "posted withdrawn", "after": "posted withdrawn", "never": "posted"} {
		t.Run(when, func(t *testing.T) {
			var d diary
			var q Question
			withdraw := func(now string) {
				if now == when {
					q.Withdraw()
				}
			}
			withdraw("before")
			q.Post(func() func() {
				d.note("posted")()
				withdraw("during")
				return d.note("withdrawn")
			})
			withdraw("after")
			d.expect(t, want)
		})
	}
}
