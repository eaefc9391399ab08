package board

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/patchbay-host/patchbay/internal/text"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Theme is an installed look for a board.
type Theme struct {
	Name       string `json:"name"`
	Title      string `json:"title"`
	Sound      bool   `json:"sound"`
	Icon       bool   `json:"icon"`
	Background bool   `json:"background"`
}

type themeList struct {
	Themes []Theme `json:"themes"`
}

func (h *Hub) listThemes(context.Context, *registry.Call, registry.None) (themeList, error) {
	themes, err := h.themes()
	return themeList{themes}, err
}

// themes leaves out, and logs, a folder that no board could apply.
func (h *Hub) themes() ([]Theme, error) {
	themes := []Theme{}
	if h.config.ThemesDir == "" {
		return themes, nil
	}
	root := os.DirFS(h.config.ThemesDir)
	folders, err := fs.ReadDir(root, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		if theme, err := h.readTheme(root, folder.Name()); err != nil {
			h.registry.Log.Warn("a theme is left out", "theme", folder.Name(), "error", err)
		} else {
			themes = append(themes, theme)
		}
	}
	return themes, nil
}

func (h *Hub) readTheme(root fs.FS, name string) (Theme, error) {
	catalogue := h.registry.Catalogue
	if err := catalogue.Command("theme.apply").Fields.Validate(registry.MustEncode(map[string]string{"name": name})); err != nil {
		return Theme{}, err
	}
	file, err := manifests.ReadFile(root, path.Join(name, "theme.json"), catalogue.Limit("themeFileBytes"))
	if err != nil {
		return Theme{}, err
	}
	if file, err = text.Decode(file); err != nil {
		return Theme{}, err
	}
	var description struct{ Title string }
	err = json.Unmarshal(file, &description)
	has := func(asset string) bool {
		_, err := fs.Stat(root, path.Join(name, asset))
		return err == nil
	}
	return Theme{name, cmp.Or(description.Title, name), has("chime.wav"), has("icon.bin"), has("bg.bin")}, err
}

// checkTheme matters because a board applies whatever a missing theme's URL
// returns, an error included.
func (h *Hub) checkTheme(name string) error {
	themes, err := h.themes()
	if err != nil || name == "default" || slices.ContainsFunc(themes, func(t Theme) bool { return t.Name == name }) {
		return err
	}
	return registry.NotFound("theme", name).Next("choose default, or one that themes.list returns")
}
