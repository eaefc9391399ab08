package wire

import (
	"net/http"
	"sync"
)

// keptReplies and keptQueryBytes bound the memory that boards can make the host
// use. Past them, a reply is only slower.
const keptReplies, keptQueryBytes = 1024, 256

// replies is the lists of sessions and jobs as of one revision. Every board asks
// for both in every cycle, is allowed the same answers, and rarely gets new ones.
type replies struct {
	reading sync.Mutex // so that boards which ask together share one read

	mu       sync.Mutex
	revision uint64
	byQuery  map[string]reply
}

// reusing answers from the replies that are still current.
func (s *Server) reusing(answer route) route {
	if s.config.Revision == nil {
		return answer
	}
	kept := &replies{byQuery: map[string]reply{}}
	return func(r *request) reply {
		asked, query := s.config.Revision(), r.URL.RawQuery
		if current, found := kept.find(asked, query); found {
			return current
		}
		kept.reading.Lock()
		defer kept.reading.Unlock()
		fresh, found := kept.find(asked, query)
		if !found {
			revision := s.config.Revision() // first, so that a change during answer outdates it
			fresh = answer(r)
			kept.keep(revision, query, fresh)
		}
		return fresh
	}
}

// find returns a reply that is no older than revision.
func (k *replies) find(revision uint64, query string) (reply, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	found, ok := k.byQuery[query]
	return found, ok && k.revision >= revision
}

func (k *replies) keep(revision uint64, query string, fresh reply) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if revision != k.revision {
		k.revision = revision
		clear(k.byQuery)
	}
	if fresh.status == http.StatusOK && len(k.byQuery) < keptReplies && len(query) <= keptQueryBytes {
		k.byQuery[query] = fresh
	}
}
