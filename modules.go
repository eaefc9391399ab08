package patchbay

import (
	"cmp"
	"strings"
	"sync"
)

// modules remembers which plugins came from one script. The zero value is ready.
type modules struct {
	mu sync.Mutex
	// first has, by lower-case id, the first plugin of each later one's script.
	first map[string]string
}

func (m *modules) add(ids []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.first == nil {
		m.first = map[string]string{}
	}
	for _, later := range ids[1:] {
		m.first[strings.ToLower(later)] = ids[0]
	}
}

func (m *modules) loadedAs(id string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.first[strings.ToLower(id)], id)
}

// remove forgets a plugin, and returns those that were loaded as it.
func (m *modules) remove(id string) (others []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.first, strings.ToLower(id))
	for later, first := range m.first {
		if strings.EqualFold(first, id) {
			others = append(others, later)
			delete(m.first, later)
		}
	}
	return others
}
