package signing

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/manifests"
	"golang.org/x/text/unicode/norm"
)

// The list that is signed: a line for each file, of its SHA-256, two spaces and its path.

func writeList(files map[string][]byte) (list []byte, _ error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.ContainsAny(name, "\\\r\n") { // sha256sum would escape these
			return nil, fmt.Errorf("%.200q has a backslash or a line break in its name, so it cannot be signed; rename it", name)
		}
		if isListed(name) {
			list = fmt.Appendf(list, "%s  %s\n", sum(files[name]), name)
		}
	}
	return list, nil
}

// readList returns the sums by path. Some file systems hand names back in another normal form, so these are in NFC.
func readList(list []byte) (map[string]string, error) {
	sums := map[string]string{}
	for line := range strings.Lines(string(list)) {
		sum, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		name = norm.NFC.String(name)
		if _, repeated := sums[name]; !ok || repeated {
			return nil, fmt.Errorf("%s has the line %.200q, which is not a SHA-256, two spaces and a new path", ListFile, line)
		}
		sums[name] = sum
	}
	return sums, nil
}

// compare names the first difference between a list and a folder. It reads at most limit bytes.
func compare(list []byte, folder fs.FS, limit int) error {
	unseen, err := readList(list)
	if err != nil {
		return err
	}
	err = pluginfiles.Walk(folder, func(name string, info fs.FileInfo) error {
		if info.IsDir() || !isListed(name) {
			return nil
		}
		listedName := norm.NFC.String(name)
		signed, ok := unseen[listedName]
		if !ok {
			return fmt.Errorf("%.200q has been added", name)
		}
		delete(unseen, listedName)
		content, err := manifests.ReadFile(folder, name, limit)
		if err != nil {
			return err
		}
		limit -= len(content)
		if sum(content) != signed {
			return fmt.Errorf("%.200q has been changed", name)
		}
		return nil
	})
	if err == nil && len(unseen) > 0 {
		return fmt.Errorf("%.200q has been removed", slices.Min(slices.Collect(maps.Keys(unseen))))
	}
	return err
}

func sum(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:])
}
