package board

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/base/wav"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// How a question looks and sounds on a board.

// A board cannot erase its caption, so one of these takes a question's place.
const (
	approvedCaption   = "Approved."
	deniedCaption     = "Denied."
	idleCaption       = "No question waits."
	distrustedCaption = "This board no longer answers questions."
)

// question is a request as a board shows it.
type question struct {
	id, caption string
	// whole means that the caption has all that an approval would allow.
	whole bool
}

func newQuestion(request approval.Request, captionBytes int) question {
	const tooLong = " asks more than fits here. Look at the console, or press three times to deny."
	room := captionBytes - len(" ") // which the firmware needs after a last character that is not ASCII
	who, what := request.Brief.Who, request.Brief.What
	caption := who + " asks: " + what
	if what != "" && len(request.Warnings) == 0 && len(caption) <= room && !strings.ContainsFunc(caption, isIllegible) {
		return question{request.ID, caption, true}
	}
	if who == "" {
		who = "An assistant"
	}
	return question{request.ID, text.Abridge(text.Visible(who), room-len(tooLong)) + tooLong, false}
}

// isIllegible reports whether a board would leave a character out, draw it as
// another, or let it move the rest out of sight. Its font has no emoji.
func isIllegible(r rune) bool {
	if r <= unicode.MaxASCII {
		return !unicode.IsPrint(r)
	}
	return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Punct) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// chime is two rising notes, each dying away.
var chime = sync.OnceValue(func() []byte {
	const hertz, noteSamples, loudest = 16000, 2400, math.MaxInt16 / 3
	clip := wav.Clip{Channels: 1, Hertz: hertz}
	for _, pitch := range []float64{880, 1320} {
		for n := range noteSamples {
			fading := 1 - float64(n)/noteSamples
			sample := int16(loudest * fading * math.Sin(2*math.Pi*pitch*float64(n)/hertz))
			clip.Samples = binary.LittleEndian.AppendUint16(clip.Samples, uint16(sample))
		}
	}
	return clip.Bytes()
})
