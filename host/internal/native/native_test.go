package native_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/patchbay-host/patchbay/host/internal/native"
	"github.com/patchbay-host/patchbay/internal/base/child"
	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
)

// This is also the test that notices if wazero moves the field that a shelf is put in.
func TestAnEngineRunsWhatItIsGivenAndCompilesNothing(t *testing.T) {
	code, err := native.Compile(t.Context(), asm.Guest(nil).Bytes(), 100, child.Limits{})
	if err != nil || len(code.Native) == 0 {
		t.Fatalf("got %d bytes of native code, %v", len(code.Native), err)
	}
	lost, otherProcessor, otherVersion := code, code, code
	lost.Key, lost.Native = nil, nil
	otherProcessor.Key = make([]byte, len(code.Key))
	otherVersion.Native = bytes.Clone(code.Native)
	otherVersion.Native[len("WAZEVO")+1]++

	engine := native.NewEngine(t.Context())
	defer engine.Close(t.Context())
	for name, unfit := range map[string]native.Code{"lost": lost, "another processor's": otherProcessor, "another version's": otherVersion} {
		if _, err := engine.Load(t.Context(), unfit); !errors.Is(err, native.ErrUnfit) {
			t.Errorf("%s code: got %v", name, err)
		}
	}
	if _, err := engine.Load(t.Context(), code); err != nil {
		t.Error(err)
	}
}
