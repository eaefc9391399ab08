package patchbay

import (
	"context"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// Command is something that a plugin sent to the virtual board.
type Command struct {
	Name   string
	Fields map[string]string
	// Audio is the WAV of an audio.play.
	Audio []byte
}

// Raise has the virtual board report an event, such as "boot.click", to the
// plugins that declare it; it is an error if none does. Fields may be nil.
// Raise does not wait for them: [Host.Settle] does.
func (h *Host) Raise(ctx context.Context, event string, fields map[string]string) error {
	virtual, err := h.board()
	if err != nil {
		return err
	}
	return virtual.Raise(ctx, board.Event{Name: event, Fields: fields}, 0)
}

func connectBoard(s *station.Station, receive func(Command)) (*board.Virtual, error) {
	return s.ConnectBoard(context.Background(), station.VirtualBoardID, func(c board.Command, audio []byte) {
		if receive != nil {
			receive(Command{c.Name, c.Fields, audio})
		}
	})
}
