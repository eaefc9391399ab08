package loader

import (
	"context"
	"io/fs"

	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
)

func (l *Loader) loadRules(ctx context.Context, folder fs.FS, manifest *manifests.Manifest) ([]*Package, error) {
	file, err := manifests.ReadFile(folder, manifest.Entry, l.catalogue.Bounds().RulesBytes)
	if err != nil {
		return nil, err
	}
	set, err := rules.Parse(ctx, file, l.catalogue.Bounds())
	if err != nil {
		return nil, rules.InFile(manifest.Entry, err)
	}
	pkg := &Package{Manifest: manifest, Files: []string{manifest.Entry}, Rules: set}
	if set.Len() == 0 {
		pkg.Warnings = []string{manifest.Entry + " has no rule, so it stops nothing; begin one with [[rule]]"}
	}
	return []*Package{pkg}, nil
}
