package station

import (
	"context"

	"github.com/patchbay-host/patchbay/board"
)

// BoardConfig describes how boards reach the host.
type BoardConfig struct{}

type boardParts struct {
	Boards *board.Hub
}

func (s *Station) openBoards(context.Context) error {
	s.Boards = board.NewHub(s.Registry, board.Config{Subscriptions: s.Host.Subscriptions, ThemesDir: s.Path("themes")})
	return nil
}
