package cache_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/cache"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnyDamageIsAMissAndOneWarning(t *testing.T) {
	var log strings.Builder
	dir := t.TempDir()
	c := cache.Open(dir, 1<<20, slog.New(slog.NewTextHandler(&log, nil)))
	parts := [][]byte{[]byte("first"), {}, bytes.Repeat([]byte("third"), 40)}
	c.Put("key", parts...)
	c.Put("other", parts[0])
	if got := c.Get("key"); !reflect.DeepEqual(got, parts) || c.Get("absent") != nil || log.Len() > 0 {
		t.Fatalf("got %q, and logged %q", got, &log)
	}
	path := filepath.Join(dir, "key")
	whole, err := os.ReadFile(path)
	check(t, err)
	another, err := os.ReadFile(filepath.Join(dir, "other"))
	check(t, err)
	damaged := [][]byte{another, make([]byte, len(whole))}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, whole[:i])
	}
	for _, content := range damaged {
		check(t, os.WriteFile(path, content, 0o600))
		if got := c.Get("key"); got != nil {
			t.Fatalf("%q gave %q", content, got)
		}
	}
	if c.Put("key", parts...); c.Get("key") == nil {
		t.Error("the entry was not replaced")
	}
	if strings.Count(log.String(), "WARN") != 1 {
		t.Errorf("logged %q", &log)
	}
}

func TestTheOldestEntriesGo(t *testing.T) {
	dir := t.TempDir()
	c := cache.Open(dir, 2<<20, nil)
	for i, key := range []string{"a", "b", "c", "d"} {
		c.Put(key, make([]byte, 1_000_000))
		check(t, os.Chtimes(filepath.Join(dir, key), time.Time{}, time.Unix(int64(i+1), 0)))
	}
	if c.Get("a") != nil || c.Get("b") == nil || c.Get("d") == nil {
		t.Error("want only the first to have gone")
	}
}
