package remotefs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
)

// maxRecordBytes bounds a Record, at some tens of thousands of questions.
const maxRecordBytes = 4 << 20

// Record is all that was learnt from a folder. Work that depends on nothing else
// would come out the same with any folder for which the record holds.
type Record struct {
	Answers map[Question]Digest
	// Unreliable says that there was too much to keep, or that an answer changed
	// while it was being recorded.
	Unreliable bool
}

// Digest stands for an Answer.
type Digest string

func (a Answer) digest() Digest {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %t ", a.Entries, a.Failure, a.Missing)
	h.Write(a.Content)
	return Digest(h.Sum(nil))
}

// Recorded returns a source that answers as s does, and notes that in the record.
func (s Source) Recorded() (Source, *Record) {
	r := &Record{Answers: map[Question]Digest{}}
	var mu sync.Mutex
	size := 0
	return func(q Question) Answer {
		a := s(q)
		digest := a.digest()
		mu.Lock()
		defer mu.Unlock()
		earlier, asked := r.Answers[q]
		switch {
		case asked && earlier != digest, size > maxRecordBytes:
			r.Unreliable = true
		case !asked:
			r.Answers[q] = digest
			size += len(q.Name) + len(digest)
		}
		return a
	}, r
}

// Holds reports whether s gives every answer in the record. It is false if ctx
// ends first.
func (r *Record) Holds(ctx context.Context, s Source) bool {
	for q, digest := range r.Answers {
		if ctx.Err() != nil || s(q).digest() != digest {
			return false
		}
	}
	return !r.Unreliable
}
