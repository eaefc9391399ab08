package station

import (
	"os"
	"path/filepath"
)

// DefaultCacheDir is where compiled code is kept: $PATCHBAY_CACHE, or else the
// user's cache folder. It is "" for a user who has none.
func DefaultCacheDir() string {
	if dir := os.Getenv("PATCHBAY_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "patchbay")
}
