package plugin

import (
	"cmp"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
)

// callbacks is what waits for a timer, a result or a cancellation.
type callbacks struct {
	mu      sync.Mutex
	waiting map[wakeUp]func(abi.Message) error
}

type wakeUp struct {
	name string
	id   int64
}

// set replaces a callback; nil removes it.
func (c *callbacks) set(name string, id int64, callback func(abi.Message) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if callback == nil {
		delete(c.waiting, wakeUp{name, id})
	} else {
		c.waiting[wakeUp{name, id}] = callback
	}
}

// run calls a callback once; one that repeats sets itself again.
func (c *callbacks) run(message abi.Message) error {
	ids := lazily[struct{ ID, Ticket, CallID int64 }](message.JSON)
	key := wakeUp{message.Name, cmp.Or(ids.ID, ids.Ticket, ids.CallID)}
	c.mu.Lock()
	callback := c.waiting[key]
	delete(c.waiting, key)
	c.mu.Unlock()
	if callback == nil {
		return nil
	}
	return callback(message)
}
