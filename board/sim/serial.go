package sim

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"
)

// The firmware's side of the serial framing.
const (
	lineBytes  = 2048
	chunkBytes = 1024
	readyWait  = 1500 * time.Millisecond
)

var (
	errRelinked = errors.New("the host opened the port afresh")
	errFraming  = errors.New("the host broke the serial framing")
)

type frame struct {
	Type          string `json:"type"`
	Version       int    `json:"version,omitempty"`
	Mode          string `json:"mode,omitempty"`
	DeviceID      string `json:"deviceId,omitempty"`
	DeviceName    string `json:"deviceName,omitempty"`
	ConnectionID  string `json:"connectionId,omitempty"`
	ID            int    `json:"id,omitempty"`
	Method        string `json:"method,omitempty"`
	Path          string `json:"path,omitempty"`
	Authorization string `json:"authorization,omitempty"`
	Status        int    `json:"status,omitempty"`
	ContentType   string `json:"contentType,omitempty"`
	Length        *int   `json:"length,omitempty"`
	Chunk         []byte `json:"chunk,omitempty"`
}

type cable struct {
	port         io.Writer
	frames       chan frame    // closed when the port fails
	writing      chan struct{} // holds a token during a write
	board        identity
	connectionID string
	lastID       int
}

// Serial reaches the host over a port in raw mode, as over a USB cable. It
// reads the port until that fails; closing it is the caller's job.
func Serial(port io.ReadWriter) Link {
	c := &cable{port: port, frames: make(chan frame, 3), writing: make(chan struct{}, 1)}
	go func() {
		defer close(c.frames)
		for lines := bufio.NewScanner(port); lines.Scan(); {
			var f frame
			if len(lines.Bytes()) >= lineBytes || json.Unmarshal(lines.Bytes(), &f) != nil {
				continue
			}
			select {
			case c.frames <- f:
			default: // the receive buffer has overflowed
			}
		}
	}()
	return c
}

// send gives up on a port that nobody reads, when ctx ends.
func (c *cable) send(ctx context.Context, f frame) error {
	line, _ := json.Marshal(f) // which has only plain members
	select {
	case c.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	go func() {
		_, err := c.port.Write(append(line, '\n'))
		<-c.writing
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// next returns the next frame of an exchange. Those with no id are readies.
func (c *cable) next(ctx context.Context, id int) (frame, error) {
	for {
		select {
		case f, open := <-c.frames:
			if !open {
				return frame{}, errors.New("the serial port has closed")
			}
			if f.ID == id {
				return f, nil
			}
		case <-ctx.Done():
			return frame{}, errors.New("no host answers on the serial port")
		}
	}
}

func (c *cable) hello(ctx context.Context) (connectionID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, readyWait)
	defer cancel()
	for len(c.frames) > 0 { // left from before
		<-c.frames
	}
	if err := c.send(ctx, frame{Type: "hello", Version: 1, Mode: "direct", DeviceID: c.board.deviceID, DeviceName: c.board.name}); err != nil {
		return "", err
	}
	ready, err := c.next(ctx, 0)
	if err == nil && (ready.Type != "ready" || ready.Version != 1 || len(ready.ConnectionID) != 32) {
		return "", errFraming
	}
	return ready.ConnectionID, err
}

func (c *cable) find(ctx context.Context, board identity) (_ found, err error) {
	c.board = board
	c.connectionID, err = c.hello(ctx)
	return found{authority: "usb.vibe.local:8788"}, err
}

func (c *cable) exchange(ctx context.Context, r request) (int, []byte, error) {
	if id, err := c.hello(ctx); err != nil {
		return 0, nil, err
	} else if id != c.connectionID {
		return 0, nil, errRelinked
	}
	c.lastID++
	frames := []frame{{Type: "request", Method: r.method, Path: r.path, Authorization: r.authorization, ContentType: r.contentType, Length: new(len(r.body))}}
	for chunk := range slices.Chunk(r.body, chunkBytes) {
		frames = append(frames, frame{Type: "data", Chunk: chunk})
	}
	for _, f := range append(frames, frame{Type: "end"}) {
		f.ID = c.lastID
		if err := c.send(ctx, f); err != nil {
			return 0, nil, err
		}
	}
	return c.readResponse(ctx, r.replyBytes)
}

func (c *cable) readResponse(ctx context.Context, limit int) (status int, body []byte, _ error) {
	response, err := c.next(ctx, c.lastID)
	if err != nil {
		return 0, nil, err
	}
	if response.Type != "response" || response.ContentType == "" || response.Length == nil || *response.Length > limit {
		return 0, nil, errors.Join(errFraming, c.send(ctx, frame{Type: "cancel", ID: c.lastID}))
	}
	for {
		switch f, err := c.next(ctx, c.lastID); {
		case err != nil:
			return 0, nil, err
		case f.Type == "end" && len(body) == *response.Length:
			return response.Status, body, nil
		case f.Type != "data" || len(f.Chunk) == 0 || len(f.Chunk) > chunkBytes || len(body)+len(f.Chunk) > *response.Length:
			return 0, nil, errFraming
		default:
			body = append(body, f.Chunk...)
		}
		if err := c.send(ctx, frame{Type: "ack", ID: c.lastID}); err != nil {
			return 0, nil, err
		}
	}
}
