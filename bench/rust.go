package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func rustHook() {
	const target = "wasm32-unknown-unknown"
	built := filepath.Join(guests.Root(), "bin", "cargo")
	cargo := exec.Command(filepath.Join(guests.Root(), "scripts", "rust", "cargo"), "build", "--quiet", "--release", "--target", target, "--target-dir", built)
	cargo.Dir, cargo.Stderr = "guests/rust", os.Stderr
	must.Do(cargo.Run())
	module := func(name string) []byte {
		return must.Get(os.ReadFile(filepath.Join(built, target, "release", "bench_"+name+".wasm")))
	}

	host := embed(guests.Folder("hook", module("hook"), guests.Keys{"hooks": []string{"onTurnInput"}}))
	defer host.Close()
	text, want := prose(1024)
	raceExtism("Turn hook, Rust guest, 1 KiB", hookSide(host.RewriteInput, text), module("extism"), text, want, 30)
}
