// Package backup copies a home to one ZIP file, and back. It needs no host, and
// a host may be running meanwhile.
package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
)

const (
	labelName    = "patchbay-backup.json"
	format       = 1
	databaseName = "patchbay.db"
	pluginsName  = "plugins"
	attempts     = 20
)

// What a backup has of a home, besides the database and the plugins that it names.
var (
	plainParts  = []string{"config.toml", "rules.toml", "rules.last-good.toml", "agent/required", "themes", "trash"}
	secretParts = []string{"secrets.json", "host.env"}
)

// Label describes a backup, and is stored in it.
type Label struct {
	Format    int    `json:"format"`
	CreatedAt string `json:"createdAt"`
	Secrets   bool   `json:"secrets"`
	// Missing has the folders of installed plugins that were lost or damaged in the home.
	Missing []string `json:"missing,omitempty"`
}

// Create writes a backup of home to a new file, which only its owner can read.
// The file is whole by the time that it has its name. Unless it is to have
// secrets, those that masks finds in the database are masked.
func Create(ctx context.Context, home, file string, secrets bool, masks store.Secrets, now time.Time) (Label, error) {
	if _, err := os.Lstat(file); err == nil {
		return Label{}, fmt.Errorf("%s exists already; choose another name, or remove it", file)
	}
	if empty, err := store.IsEmpty(ctx, filepath.Join(home, databaseName)); err != nil {
		return Label{}, err
	} else if empty {
		return Label{}, fmt.Errorf("%s has no database, so there is nothing to back up", home)
	}
	RemoveDrafts(filepath.Dir(file))
	work, removeWork, err := newDraft(filepath.Dir(file))
	if err != nil {
		return Label{}, fmt.Errorf("%s cannot be written: %w", file, err)
	}
	defer removeWork()

	// An update or a delete may remove a folder that the copy of the database names.
	// A folder that is missing twice running was lost before.
	label, draft := Label{Format: format, CreatedAt: clock.Stamp(now), Secrets: secrets}, filepath.Join(work, "backup.zip")
	for range attempts {
		missing, err := attempt(ctx, home, draft, label, masks)
		if err != nil {
			return Label{}, err
		}
		if slices.Equal(missing, label.Missing) {
			return label, os.Rename(draft, file)
		}
		label.Missing = missing
	}
	return Label{}, errors.New("plugins were replaced faster than they could be copied; try again when their updates have ended")
}

// attempt writes a backup, and returns the plugins' folders that it did not find.
func attempt(ctx context.Context, home, file string, label Label, masks store.Secrets) (missing []string, err error) {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	live, database := filepath.Join(home, databaseName), filepath.Join(filepath.Dir(file), databaseName)
	defer os.Remove(database)
	w := archive{newZipWriter(out), ctx, os.DirFS(home), map[string]bool{}}

	// Copying a large database can outlast several updates, and the copy is of the
	// moment that it began. So plugins go first, and again for what changed meanwhile.
	for range 2 {
		if _, err := w.addPlugins(live); err != nil {
			return nil, err
		}
	}
	if label.Secrets {
		if err := w.addParts(secretParts); err != nil {
			return nil, err
		}
	}
	if err := store.Copy(ctx, live, database); err != nil {
		return nil, err
	}
	if !label.Secrets && masks.All != nil {
		if err := store.MaskCopy(ctx, database, masks); err != nil {
			return nil, err
		}
	}
	missing, err = w.addPlugins(database)
	if err != nil {
		return nil, err
	}
	if err := w.addParts(plainParts); err != nil {
		return nil, err
	}
	if err := w.addFile(os.DirFS(filepath.Dir(database)), databaseName); err != nil {
		return nil, err
	}
	return missing, errors.Join(w.addLabel(label), w.Close(), out.Sync())
}

type archive struct {
	*zip.Writer
	ctx  context.Context
	home fs.FS
	// whole has each plugin's folder that has been tried, and whether all of it was there.
	whole map[string]bool
}

// newZipWriter favours speed, since a hook may be waiting for the backup before an upgrade.
func newZipWriter(out io.Writer) *zip.Writer {
	w := zip.NewWriter(out)
	w.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	return w
}

// addPlugins adds the folders that a database names, each once, and returns those that were not there.
func (w archive) addPlugins(database string) (missing []string, err error) {
	versions, err := installedVersions(w.ctx, database)
	if err != nil {
		return nil, err
	}
	for _, v := range versions {
		folder := v.Folder
		if _, tried := w.whole[folder]; !tried {
			intact := v.isIntact(w.home)
			err := w.addTree(path.Join(pluginsName, folder), false)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			w.whole[folder] = intact && err == nil
		}
		if !w.whole[folder] {
			missing = append(missing, folder)
		}
	}
	return missing, nil
}

func (w archive) addParts(parts []string) error {
	for _, part := range parts {
		if err := w.addTree(part, true); err != nil {
			return err
		}
	}
	return nil
}

// addTree adds a file, or all that is below a folder. If it is optional, whatever
// is not there, or goes meanwhile, is passed over.
func (w archive) addTree(top string, optional bool) error {
	return fs.WalkDir(w.home, top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = w.addFile(w.home, name)
		}
		if optional && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (w archive) addFile(folder fs.FS, name string) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	from, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := w.Create(name)
	if err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

func (w archive) addLabel(label Label) error {
	to, err := w.Create(labelName)
	if err != nil {
		return err
	}
	return json.NewEncoder(to).Encode(label)
}
