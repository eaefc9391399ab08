package host

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// spareCall is a call with its encoded input. Both are used again, because
// garbage would be a fifth of what a small guest's hook costs.
type spareCall struct {
	call    call
	input   bytes.Buffer
	encoder *json.Encoder // to input
}

var spareCalls = sync.Pool{New: func() any {
	s := &spareCall{}
	s.encoder = json.NewEncoder(&s.input)
	s.encoder.SetEscapeHTML(false)
	return s
}}

func newSpareCall(input topics.Payload) *spareCall {
	s := spareCalls.Get().(*spareCall)
	if err := s.encoder.Encode(input); err != nil {
		panic(err) // every payload can be encoded
	}
	s.input.Truncate(s.input.Len() - len("\n"))
	return s
}

// recycle is for a call that no other goroutine holds.
func (s *spareCall) recycle() {
	s.call = call{}
	s.input.Reset()
	spareCalls.Put(s)
}
