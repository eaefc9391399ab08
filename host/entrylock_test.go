package host

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestHooksThenTheOwnerThenEachPartyInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lock entryLock
		var order []string
		wait := func(ctx context.Context, who party) {
			go func() {
				if lock.lockWithin(ctx, t.Context(), who) {
					order = append(order, who.name)
					lock.unlock()
				}
			}()
			synctest.Wait()
		}
		impatient, leave := context.WithCancel(t.Context())
		lock.lock()
		for _, who := range []party{{name: "many"}, {name: "many"}, {name: "many"}, {name: "one"}, {ownerRank, "owner"}, {hookRank, "hook"}} {
			wait(t.Context(), who)
		}
		wait(impatient, party{hostRank, "left"})
		leave()
		synctest.Wait()
		lock.unlock()
		synctest.Wait()
		if want := []string{"hook", "owner", "many", "one", "many", "many"}; !slices.Equal(order, want) || !lock.tryLock() {
			t.Errorf("got %q, want %q and a free lock", order, want)
		}
	})
}
