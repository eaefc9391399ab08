package child

import (
	"encoding/gob"
	"fmt"
	"os"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/remotefs"
)

const requestsDescriptor, repliesDescriptor = 3, 4

// parent is the other process, as a child sees it.
type parent struct {
	requests *gob.Decoder
	answers  chan remotefs.Answer

	mu      sync.Mutex // held from a question to its answer
	replies *gob.Encoder
}

func serve(name string) error {
	task := tasks[name]
	if task == nil {
		return fmt.Errorf("there is no task %q", name)
	}
	p := &parent{
		requests: gob.NewDecoder(os.NewFile(requestsDescriptor, "requests")),
		replies:  gob.NewEncoder(os.NewFile(repliesDescriptor, "replies")),
		answers:  make(chan remotefs.Answer),
	}
	if err := p.replies.Encode(os.Getpid()); err != nil {
		return err
	}
	var limits Limits
	if err := p.requests.Decode(&limits); err != nil {
		return err
	}
	if limits.MemoryMiB > 0 {
		limitOwnMemory(limits.MemoryMiB << 20)
	}
	return task(p)
}

// listen passes answers on. It ends the process when the pipe closes, which is
// how a child dies with its parent on every system.
func (p *parent) listen() {
	for {
		var answer remotefs.Answer
		if err := p.requests.Decode(&answer); err != nil {
			os.Exit(1)
		}
		p.answers <- answer
	}
}

func (p *parent) ask(question remotefs.Question) remotefs.Answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.replies.Encode(reply{Question: &question}) // if the parent has gone, listen exits
	return <-p.answers
}

func (p *parent) finish(out any, failure error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if failure != nil {
		return p.replies.Encode(reply{Failure: failure.Error()})
	}
	if err := p.replies.Encode(reply{}); err != nil {
		return err
	}
	return p.replies.Encode(out)
}
