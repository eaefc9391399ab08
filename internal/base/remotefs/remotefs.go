// Package remotefs turns the reading of a folder into questions and answers,
// which can cross to another process, and can be asked again to learn whether
// anything that was read has changed.
package remotefs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"sync"
)

// maxNameBytes is as long as a path on a disk can be. A folder in memory would
// take time in proportion to the square of a longer one.
const maxNameBytes = 4096

type verb int

const (
	stat verb = iota + 1
	lstat
	readFile
	readDir
	readLink
)

// Question asks one thing about one name.
type Question struct {
	Verb verb
	Name string
}

// Answer is what a folder says to a Question. It holds no times and no
// permissions, so a copy of the folder says the same.
type Answer struct {
	// Entries has the one that was asked about, or those of a folder.
	Entries []Entry
	// Content is a file's, or a link's target.
	Content []byte
	Failure string
	Missing bool
}

// Entry is a file, folder or link.
type Entry struct {
	Base string
	Kind fs.FileMode
}

// Source answers questions about one folder. It is safe for concurrent use.
type Source func(Question) Answer

// Serve answers from folder. It cuts a file after fileBytes.
func Serve(folder fs.FS, fileBytes int) Source {
	return func(q Question) Answer {
		a, err := answer(folder, q, fileBytes)
		if err != nil {
			return Answer{Failure: cmp.Or(errors.Unwrap(err), err).Error(), Missing: errors.Is(err, fs.ErrNotExist)}
		}
		return a
	}
}

// Memoised returns a source that asks s each question once, unless that is for
// a file's content.
func (s Source) Memoised() Source {
	var answers sync.Map
	return func(q Question) Answer {
		if q.Verb == readFile {
			return s(q)
		}
		a, known := answers.Load(q)
		if !known {
			a, _ = answers.LoadOrStore(q, s(q))
		}
		return a.(Answer)
	}
}

func answer(folder fs.FS, q Question, fileBytes int) (Answer, error) {
	if len(q.Name) > maxNameBytes || !fs.ValidPath(q.Name) {
		return Answer{}, fs.ErrInvalid
	}
	switch q.Verb {
	case stat:
		return describe(fs.Stat(folder, q.Name))
	case lstat:
		return describe(fs.Lstat(folder, q.Name))
	case readLink:
		target, err := fs.ReadLink(folder, q.Name)
		return Answer{Content: []byte(target)}, err
	}
	// Opening a named pipe would wait for ever.
	switch info, err := fs.Stat(folder, q.Name); {
	case err != nil:
		return Answer{}, err
	case q.Verb == readDir && info.IsDir():
		return list(folder, q.Name)
	case q.Verb == readFile && info.Mode().IsRegular():
		return read(folder, q.Name, fileBytes)
	}
	return Answer{}, fs.ErrInvalid
}

func describe(info fs.FileInfo, err error) (Answer, error) {
	if err != nil {
		return Answer{}, err
	}
	return Answer{Entries: []Entry{{info.Name(), info.Mode().Type()}}}, nil
}

func list(folder fs.FS, name string) (a Answer, err error) {
	entries, err := fs.ReadDir(folder, name)
	for _, entry := range entries {
		a.Entries = append(a.Entries, Entry{entry.Name(), entry.Type()})
	}
	return a, err
}

func read(folder fs.FS, name string, limit int) (Answer, error) {
	file, err := folder.Open(name)
	if err != nil {
		return Answer{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	return Answer{Content: content}, err
}
