package native

import (
	"errors"
	"testing"

	"github.com/patchbay-host/patchbay/internal/base/child"
	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
	"github.com/tetratelabs/wazero"
)

func TestAnInterpreterIsNeverGivenAnOutline(t *testing.T) {
	module := asm.Guest(nil).Bytes()
	code, err := Compile(t.Context(), module, 100, child.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	interpreter := newLoader(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer interpreter.Close(t.Context())
	if _, err := interpreter.Load(t.Context(), code); !errors.Is(err, ErrUnfit) {
		t.Errorf("an outline: got %v", err)
	}
	if _, err := interpreter.Load(t.Context(), Code{Module: module}); err != nil {
		t.Errorf("a whole module: %v", err)
	}
}
