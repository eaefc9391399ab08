package sandbox

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// meteredCache is a folder of metered modules; "" caches nothing. A hit spares
// the validation and the rewrite, which wazero's own cache cannot. It is only
// an optimisation, so its errors count as misses.
type meteredCache string

func (c meteredCache) path(module []byte, tableEntries int) string {
	return filepath.Join(string(c), fmt.Sprintf("%x-%d.metered", sha256.Sum256(module), tableEntries))
}

// get returns the module that put stored, if its checksum still holds: damage
// could otherwise remove a checkpoint.
func (c meteredCache) get(path string) ([]byte, bool) {
	if c == "" {
		return nil, false
	}
	stored, err := os.ReadFile(path)
	if err != nil || len(stored) < sha256.Size {
		return nil, false
	}
	sum := sha256.Sum256(stored[sha256.Size:])
	return stored[sha256.Size:], bytes.Equal(sum[:], stored[:sha256.Size])
}

func (c meteredCache) put(path string, metered []byte) {
	if c != "" {
		sum := sha256.Sum256(metered)
		_ = os.WriteFile(path, append(sum[:], metered...), 0o600)
	}
}
