package board

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const formatPCM = 1

// clip is what a WAV file says of its sound.
type clip struct {
	format, channels, hertz, bits int
	samples                       []byte
}

// parseWAV walks the chunks as the firmware does, skipping those it does not know.
func parseWAV(file []byte) (clip, error) {
	const riffHeader, chunkHeader, formatBytes = 12, 8, 16
	if len(file) < riffHeader || string(file[:4]) != "RIFF" || string(file[8:12]) != "WAVE" {
		return clip{}, errors.New("it does not start with RIFF and WAVE")
	}
	var c clip
	u16 := func(b []byte) int { return int(binary.LittleEndian.Uint16(b)) }
	for rest := file[riffHeader:]; len(rest) >= chunkHeader && (c.format == 0 || c.samples == nil); {
		id, size := string(rest[:4]), int64(binary.LittleEndian.Uint32(rest[4:]))
		if rest = rest[chunkHeader:]; size > int64(len(rest)) {
			return clip{}, fmt.Errorf("chunk %q is cut short", id)
		}
		switch {
		case id == "fmt " && size >= formatBytes:
			c.format, c.channels, c.hertz, c.bits = u16(rest), u16(rest[2:]), int(binary.LittleEndian.Uint32(rest[4:])), u16(rest[14:])
		case id == "data":
			c.samples = rest[:size]
		}
		rest = rest[min(size+size%2, int64(len(rest))):] // chunks are padded to even sizes
	}
	switch {
	case c.format == 0:
		return clip{}, errors.New("it has no fmt chunk")
	case len(c.samples) == 0:
		return clip{}, errors.New("it has no samples")
	}
	return c, nil
}
