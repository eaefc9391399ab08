package remotefs

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"time"
)

// A Source is also the folder that it answers for: it can be walked, or copied
// to a disk. Open opens only files, and no entry has a size or a time.
var _ interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadLinkFS
} = Source(nil)

func (s Source) ask(v verb, name string) (Answer, error) {
	a := s(Question{v, name})
	switch {
	case a.Missing:
		return a, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	case a.Failure != "":
		return a, &fs.PathError{Op: "read", Path: name, Err: errors.New(a.Failure)}
	}
	return a, nil
}

// Open reads the whole of a file.
func (s Source) Open(name string) (fs.File, error) {
	a, err := s.ask(readFile, name)
	if err != nil {
		return nil, err
	}
	return file{bytes.NewReader(a.Content), Entry{Base: path.Base(name)}}, nil
}

// Stat follows links.
func (s Source) Stat(name string) (fs.FileInfo, error) { return s.describe(stat, name) }

// Lstat does not follow a link at the end of name.
func (s Source) Lstat(name string) (fs.FileInfo, error) { return s.describe(lstat, name) }

func (s Source) describe(v verb, name string) (fs.FileInfo, error) {
	a, err := s.ask(v, name)
	if err != nil {
		return nil, err
	}
	return info{a.Entries[0]}, nil
}

// ReadDir lists a folder, in the order of its names.
func (s Source) ReadDir(name string) ([]fs.DirEntry, error) {
	a, err := s.ask(readDir, name)
	var entries []fs.DirEntry
	for _, entry := range a.Entries {
		entries = append(entries, fs.FileInfoToDirEntry(info{entry}))
	}
	return entries, err
}

// ReadLink returns a link's target.
func (s Source) ReadLink(name string) (string, error) {
	a, err := s.ask(readLink, name)
	return string(a.Content), err
}

type file struct {
	*bytes.Reader
	entry Entry
}

func (f file) Stat() (fs.FileInfo, error) { return info{f.entry}, nil }
func (file) Close() error                 { return nil }

type info struct{ entry Entry }

func (i info) Name() string      { return i.entry.Base }
func (i info) Mode() fs.FileMode { return i.entry.Kind }
func (i info) IsDir() bool       { return i.entry.Kind.IsDir() }
func (info) Size() int64         { return 0 }
func (info) ModTime() time.Time  { return time.Time{} }
func (info) Sys() any            { return nil }
