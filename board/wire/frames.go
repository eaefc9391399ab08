package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
)

// The sizes of the serial framing.
const (
	lineBytes  = 2048
	chunkBytes = 1024
	pathBytes  = 512
)

// frame is one line on a serial link, in either direction. Never log one:
// it may hold a board's token, or the password of a dongle's hotspot.
type frame struct {
	Type          string `json:"type"`
	Version       int    `json:"version,omitempty"`
	Mode          string `json:"mode,omitempty"`
	SSID          string `json:"ssid,omitempty"`
	Password      string `json:"password,omitempty"`
	ConnectionID  string `json:"connectionId,omitempty"`
	ID            *int64 `json:"id,omitempty"`
	Method        string `json:"method,omitempty"`
	Path          string `json:"path,omitempty"`
	Authorization string `json:"authorization,omitempty"`
	Status        int    `json:"status,omitempty"`
	ContentType   string `json:"contentType,omitempty"`
	Length        *int   `json:"length,omitempty"`
	Chunk         []byte `json:"chunk,omitempty"`
}

// readFrames hands on each frame until port fails. It skips whatever else a
// board prints: logs, and lines that are torn or too long.
func readFrames(port io.Reader, each func(frame)) error {
	reader := bufio.NewReaderSize(port, lineBytes)
	for overlong := false; ; {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			overlong = true
			continue
		} else if err != nil {
			return err
		}
		var f frame
		if !overlong && line[0] == '{' && json.Unmarshal(line, &f) == nil {
			each(f)
		}
		overlong = false
	}
}
