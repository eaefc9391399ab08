package console

import (
	"net/http"
	"slices"
	"sync"
)

// notices are the last few failures that no page was waiting to hear of.
type notices struct {
	mu    sync.Mutex
	texts []string
}

func (n *notices) add(text string) {
	const kept = 5
	n.mu.Lock()
	defer n.mu.Unlock()
	n.texts = append(slices.Clone(n.texts[max(len(n.texts)+1-kept, 0):]), text)
}

func (n *notices) list() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.texts
}

func (c *Console) dismissNotices(*http.Request) (string, error) {
	c.notices.mu.Lock()
	defer c.notices.mu.Unlock()
	c.notices.texts = nil
	return "", nil
}
