package loader_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/child"
	"github.com/patchbay-host/patchbay/internal/base/fair"
	"github.com/patchbay-host/patchbay/internal/base/remotefs"
)

// endless asks one question, to show that it has started, and never ends.
var endless = child.Define("endless", func(_ context.Context, _ bool, files remotefs.Source) (bool, error) {
	files(remotefs.Question{Name: "started"})
	select {}
})

// Everyone's scripts wait for the engine, so it must not wait for anyone's child.
func TestTheEngineDoesNotWaitForTheTurnOfWhoeverNeedsItFirst(t *testing.T) {
	dir := t.TempDir()
	newRig(t, dir, nil).answers(script(t, "[1]"), "[1]")
	modules, err := filepath.Glob(filepath.Join(dir, "*", "*.module"))
	if err != nil || len(modules) != 1 {
		t.Fatalf("got %v, %v; want the engine", modules, err)
	}
	check(t, os.Remove(modules[0])) // the bundle stays, and needs no child

	var running sync.WaitGroup
	defer running.Wait()
	clients, cancel := context.WithTimeout(fair.WithParty(t.Context(), fair.Party{Lane: fair.Background, Name: "client"}), time.Minute)
	defer cancel()
	started := make(chan struct{})
	running.Go(func() {
		_, _ = endless.Run(clients, child.Limits{}, true, func(remotefs.Question) remotefs.Answer {
			close(started)
			return remotefs.Answer{}
		})
	})
	<-started
	_, err = newRig(t, dir, nil).Load(clients, script(t, "[1]"), host.Options{})
	check(t, err)
}
