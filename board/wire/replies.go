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
		revision, query := s.config.Revision(), r.URL.RawQuery // first, so that a change during answer outdates it
		fresh, found := kept.find(revision, query)
		if !found {
			fresh = answer(r)
			kept.keep(revision, query, fresh)
		}
		return fresh
	}
}

func (k *replies) find(revision uint64, query string) (reply, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if revision > k.revision {
		k.revision = revision
		clear(k.byQuery)
	}
	found, ok := k.byQuery[query]
	return found, ok
}

func (k *replies) keep(revision uint64, query string, fresh reply) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if revision == k.revision && fresh.status == http.StatusOK && len(k.byQuery) < keptReplies && len(query) <= keptQueryBytes {
		k.byQuery[query] = fresh
	}
}
