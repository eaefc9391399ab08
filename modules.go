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
	// gone has those that stopped with their first, so that a loop which unloads
	// every plugin does not fail at them.
	gone map[string]bool
}

func (m *modules) add(ids []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.first == nil {
		m.first, m.gone = map[string]string{}, map[string]bool{}
	}
	for _, id := range ids {
		delete(m.gone, strings.ToLower(id))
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

// remove forgets a plugin. It returns those that were loaded as it, and whether
// it has stopped already with its own first.
func (m *modules) remove(id string) (others []string, gone bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	gone = m.gone[strings.ToLower(id)]
	delete(m.gone, strings.ToLower(id))
	delete(m.first, strings.ToLower(id))
	for later, first := range m.first {
		if strings.EqualFold(first, id) {
			others = append(others, later)
			delete(m.first, later)
			m.gone[later] = true
		}
	}
	return others, gone
}
