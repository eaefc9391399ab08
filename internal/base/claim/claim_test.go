package claim

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestAWaiterGetsTheClaimOrLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Claim
		c.TakeWhenFree()
		ctx, leave := context.WithCancelCause(t.Context())
		impatient, patient := make(chan error, 1), make(chan error, 1)
		go func() { impatient <- c.Take(ctx) }()
		go func() { patient <- c.Take(t.Context()) }()
		synctest.Wait()
		if len(impatient)+len(patient) > 0 {
			t.Fatal("a claim was taken twice")
		}

		cause := errors.New("too long")
		leave(cause)
		if err := <-impatient; !errors.Is(err, cause) {
			t.Errorf("the one who left got %v", err)
		}
		c.Release()
		if err := <-patient; err != nil {
			t.Errorf("the one who stayed got %v", err)
		}
		c.Release()
		if err := c.Take(ctx); !errors.Is(err, cause) {
			t.Errorf("an ended context got %v from a free claim", err)
		}
	})
}

func TestWhatFollowsAReleaseRunsOnceInOrderAndUnclaimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Claim
		var ran []string
		c.TakeWhenFree()
		c.AfterRelease(func() {
			c.TakeWhenFree()
			c.Release()
			ran = append(ran, "first")
			panic("oops")
		})
		c.AfterRelease(func() { ran = append(ran, "second") })
		defer func() {
			if crash := recover(); crash != "oops" || !slices.Equal(ran, []string{"first", "second"}) {
				t.Errorf("ran %q, and panicked with %v", ran, crash)
			}
		}()
		c.Release()
	})
}
