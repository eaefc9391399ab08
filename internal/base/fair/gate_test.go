package fair

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// named makes a party of a letter: O is the owner, and other capitals block.
func named(letter rune) Party {
	switch {
	case letter == 'O':
		return Party{Owner, "O"}
	case letter < 'a':
		return Party{Blocking, string(letter)}
	}
	return Party{Background, string(letter)}
}

func TestTheOrderOfTurns(t *testing.T) {
	for name, c := range map[string]struct{ arrive, served string }{
		"a flood delays another by the turn that has begun": {"aaaab", "abaaa"},
		"parties alternate":                         {"aaabbbcc", "abcabcab"},
		"the owner and a guest pass a crowd":        {"abcdGO", "aOGbcd"},
		"the owner passes a crowd of guests":        {"ABCDO", "AOBCD"},
		"the owner and guests do not starve others": {"OOOOGGGaa", "OGaOGaOGO"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				gate, proceed := NewGate(1), make(chan struct{})
				var served strings.Builder
				for _, letter := range c.arrive {
					go func() {
						leave, _ := gate.Enter(WithParty(t.Context(), named(letter)))
						defer leave()
						served.WriteRune(letter)
						<-proceed
					}()
					synctest.Wait()
				}
				close(proceed)
				synctest.Wait()
				if served.String() != c.served {
					t.Errorf("%s were served as %s, want %s", c.arrive, served.String(), c.served)
				}
			})
		})
	}
}

func TestOnePartyCannotFillAWideGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(2)
		enter := func(letter rune) error {
			ctx, cancel := context.WithTimeout(WithParty(t.Context(), named(letter)), time.Second)
			defer cancel()
			_, err := gate.Enter(ctx)
			return err
		}
		for i, want := range []error{nil, context.DeadlineExceeded, nil, context.DeadlineExceeded} {
			if err := enter(rune("aabc"[i])); !errors.Is(err, want) {
				t.Errorf("request %d got %v, want %v", i, err, want)
			}
		}
	})
}

func TestCallersThatGiveUpLoseNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const width = 2
		gate, random := NewGate(width), rand.New(rand.NewPCG(1, 2))
		var inside, served atomic.Int32
		var callers sync.WaitGroup
		for range 2000 {
			party := named(rune("OGHabc"[random.IntN(6)]))
			arrival, patience := time.Duration(random.IntN(500)), time.Duration(random.IntN(8))
			callers.Go(func() {
				time.Sleep(arrival)
				ctx, cancel := context.WithTimeout(WithParty(t.Context(), party), patience)
				defer cancel()
				leave, err := gate.Enter(ctx)
				if err != nil {
					return
				}
				defer leave()
				served.Add(1)
				if inside.Add(1) > width {
					t.Error("too many are inside")
				}
				time.Sleep(time.Nanosecond)
				inside.Add(-1)
			})
		}
		callers.Wait()
		if gate.free != width || len(gate.requests) != 0 || served.Load() < 900 {
			t.Errorf("%d places are free and %d parties remain, after %d turns", gate.free, len(gate.requests), served.Load())
		}
	})
}
