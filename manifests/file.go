package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// ReadFile reads one of a plugin's files, of at most limit bytes.
func ReadFile(folder fs.FS, name string, limit int) ([]byte, error) {
	problem := func(format string, args ...any) error {
		return Problems{{File: name, Message: fmt.Sprintf(format, args...)}}
	}
	// Opening a named pipe would wait for ever.
	info, err := fs.Stat(folder, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Such a file is not missing: it must not pass for an optional one left out.
		if other := inOtherCase(folder, name); other != "" {
			return nil, problem("there is no such file in the plugin's folder; rename %q, which differs in letter case", other)
		}
		return nil, missing{problem("there is no such file in the plugin's folder; %s", howToGet(name))}
	case err != nil:
		return nil, problem("%v", cmp.Or(errors.Unwrap(err), err))
	case !info.Mode().IsRegular():
		return nil, problem("this is not a regular file")
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, problem("%v", cmp.Or(errors.Unwrap(err), err))
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, problem("the file is larger than the limit of %d bytes; make it smaller", limit)
	}
	return content, err
}

// missing makes a problem match [fs.ErrNotExist].
type missing struct{ error }

func (m missing) Unwrap() []error { return []error{m.error, fs.ErrNotExist} }

func inOtherCase(folder fs.FS, name string) string {
	siblings, _ := fs.ReadDir(folder, path.Dir(name))
	for _, sibling := range siblings {
		if strings.EqualFold(sibling.Name(), path.Base(name)) {
			return sibling.Name()
		}
	}
	return ""
}

func howToGet(name string) string {
	if name == FileName {
		return "name the folder that holds one"
	}
	return `build it, or correct "entry" in ` + FileName
}
