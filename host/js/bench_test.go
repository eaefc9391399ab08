package js_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
)

const replacer = `export default { onTurnInput: ({ instruction }) => instruction.replace("secret", "[gone]") }`

func openStation(b *testing.B) *station.Station {
	guests.NeedEngine(b)
	s, err := station.Open(b.Context(), station.Config{Catalogue: guests.Catalogue(b, nil), CacheDir: guests.CacheDir()})
	check(b, err)
	b.Cleanup(func() { s.Close() })
	_, err = s.Load(b.Context(), guests.Script("first", replacer, nil), host.Options{})
	check(b, err)
	return s
}

func BenchmarkTurnHook1KiB(b *testing.B) {
	s, text := openStation(b), strings.Repeat("x", 1018)+"secret"
	turn := registry.Turn{Text: text, AgentID: "echo", Job: registry.MustEncode(map[string]string{"id": "1", "instruction": text})}
	for b.Loop() {
		if after, _ := s.Host.TurnInput(b.Context(), turn); !strings.HasSuffix(after, "[gone]") {
			b.Fatal(after)
		}
	}
}

// BenchmarkLoad is one more script on a host whose engine runs.
func BenchmarkLoad(b *testing.B) {
	s := openStation(b)
	for i := 0; b.Loop(); i++ {
		ids, err := s.Load(b.Context(), guests.Script(fmt.Sprint("p", i), replacer, nil), host.Options{})
		check(b, err)
		check(b, s.Host.Unload(ids[0]))
	}
}

// BenchmarkFirstUse is BenchmarkLoad for a script that uses one part of the web platform.
func BenchmarkFirstUse(b *testing.B) {
	s := openStation(b)
	for _, global := range []string{"URL", "fetch", "Intl"} {
		b.Run(global, func(b *testing.B) {
			for b.Loop() {
				ids, err := s.Load(b.Context(), guests.Script("p", "globalThis.kept = "+global+";"+replacer, nil), host.Options{})
				check(b, err)
				check(b, s.Host.Unload(ids[0]))
			}
		})
	}
}
