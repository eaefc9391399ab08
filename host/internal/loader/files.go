package loader

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/scriptapi"
	"github.com/patchbay-host/patchbay/internal/script/bundle"
	"github.com/patchbay-host/patchbay/manifests"
)

// Needs lists the files that [Loader.Load] takes from a folder. It runs none of them.
func (l *Loader) Needs(ctx context.Context, folder fs.FS) ([]string, error) {
	manifest, err := l.catalogue.ReadContext(ctx, folder)
	if err == nil {
		code, err := l.codeOf(ctx, folder, manifest.Entry)
		return slices.Concat(code, []string{manifests.FileName}), err
	}
	entry := madeEntry(l.catalogue, folder)
	if entry == "" {
		return nil, err
	}
	settings := slices.DeleteFunc([]string{manifests.FileName, madeSettingsFile}, func(name string) bool {
		_, err := fs.Stat(folder, name)
		return err != nil
	})
	code, err := l.codeOf(ctx, folder, entry)
	return slices.Concat(code, settings), err
}

func (l *Loader) codeOf(ctx context.Context, folder fs.FS, entry string) ([]string, error) {
	if strings.EqualFold(path.Ext(entry), ".wasm") || manifests.IsRulesFile(entry) {
		_, err := manifests.ReadFile(folder, entry, l.catalogue.Bounds().ModuleBytes) // for its advice
		return []string{entry}, err
	}
	source, err := bundle.Build(ctx, l.catalogue, l.runtime.Cache(), folder, entry, scriptapi.AbsentGlobals)
	if err != nil {
		return nil, err
	}
	return source.Files, nil
}
