package project

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/glob"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// maxDepth bounds the work of matching a path.
const maxDepth = 64

// view is one project, as far as one plugin may see it.
type view struct {
	*os.Root
	plugin         *registry.Principal
	held, withheld []string
}

func (s service) open(plugin *registry.Principal, projectID string) (view, error) {
	folder, err := s.folder(projectID)
	if err != nil {
		return view{}, err
	}
	dir, err := realPath(folder.Path)
	if err != nil {
		return view{}, errNoFolder(folder, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return view{}, errNoFolder(folder, err)
	}
	return view{root, plugin, plugin.Held(manifests.FilesGrant), plugin.Withheld(manifests.FilesGrant)}, nil
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func errNoFolder(folder Folder, cause error) error {
	return abi.Errorf(abi.OperationUnavailable, "the folder of project %s cannot be opened: %v", folder.ID, withoutPath(cause))
}

// withoutPath keeps from a plugin where its owner's folders are.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// showsFile holds if a granted pattern matches, and no withheld one that is as narrow.
func (v view) showsFile(name string) bool {
	return slices.ContainsFunc(v.held, func(held string) bool {
		return glob.Match(held, name) && !slices.ContainsFunc(v.withheld, func(withheld string) bool {
			// In lower case, since the file system may not tell the cases apart.
			return glob.Match(strings.ToLower(withheld), strings.ToLower(name)) && !glob.Match(withheld, held)
		})
	})
}

func (v view) showsFolder(name string) bool {
	return slices.ContainsFunc(v.held, func(held string) bool { return glob.Enters(held, name) })
}

// resolve follows the links in a name. Both it and where it leads must be shown,
// or a link in the repository would give away any other file.
func (v view) resolve(name string, shows func(string) bool) (string, error) {
	name = path.Clean(name)
	if !fs.ValidPath(name) || strings.Count(name, "/") >= maxDepth {
		return "", abi.Errorf(abi.InvalidInput, "%.200q is not a path inside the project", name).Next("write it from the project's folder")
	}
	if !shows(name) {
		return "", v.plugin.Refusal(manifests.FilesGrant + name)
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(v.Name(), name))
	if err != nil {
		return "", errUnreadable(name, err)
	}
	target, err := filepath.Rel(v.Name(), resolved)
	if err != nil || !fs.ValidPath(target) || !shows(target) {
		return "", abi.Errorf(abi.PermissionDenied, "%.200s is a link to something that %s may not read", name, v.plugin)
	}
	return target, nil
}

func errUnreadable(name string, cause error) error {
	if errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, syscall.ENOTDIR) {
		return registry.NotFound("file", name)
	}
	return abi.Errorf(abi.ProviderFailed, "%.200s cannot be read: %v", name, withoutPath(cause))
}
