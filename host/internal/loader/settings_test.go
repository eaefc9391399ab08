package loader_test

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/host/internal/loader"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func TestPatternsShareOneBudget(t *testing.T) {
	guests.NeedEngine(t)
	c := guests.Catalogue(t, limits{"startBudgetMs": 1000})
	bounds := c.Bounds()
	runtime, err := sandbox.NewRuntime(t.Context(), sandbox.Config{
		CacheDir: guests.CacheDir(), CacheBytes: bounds.CacheBytes, ModuleBytes: bounds.ModuleBytes, TableEntries: bounds.TableEntries, StackBytes: bounds.StackBytes,
	})
	check(t, err)
	defer runtime.Close()
	l := loader.New(c, runtime, nil)
	const backtracking, value = "^(?:(a+)+b|a*)$", "aaaaaaaaaaaaaaa" // some milliseconds
	validator := l.Settings()
	for i := 0; i < 10_000 && err == nil; i++ {
		_, err = validator.Match(backtracking, value)
	}
	if want := "more than 1s together"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	if matches, err := l.Settings().Match(backtracking, value); !matches {
		t.Errorf("the next use had no budget of its own: %v", err)
	}
}
