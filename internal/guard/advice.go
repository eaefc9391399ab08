package guard

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/secrets"
)

// What plugins tell a model, as one text that every assistant passes on whole.

const gap = "\n[…]\n"

// wordAdvice masks each text before it cuts any.
func (s *Service) wordAdvice(advice []pipeline.Advice, known func() *secrets.Values) string {
	var texts []string
	for i, a := range advice {
		masked := secrets.Mask(a.Text, known())
		if a.Continues && i > 0 { // the first is named with the verdict
			masked = "patchbay (" + a.Plugin + "): " + masked
		}
		texts = append(texts, masked)
	}
	return strings.Join(withinTogether(texts, s.registry.Limits.ContextBytes), "\n\n")
}

// withinTogether cuts only the longest texts, so that one plugin crowds out no other.
func withinTogether(texts []string, bytes int) []string {
	var lengths []int
	for _, t := range texts {
		lengths = append(lengths, len(t))
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := bytes / (len(lengths) - i); length > share {
			for at, t := range texts {
				texts[at] = withoutMiddle(t, share)
			}
			break
		}
		bytes -= length
	}
	return texts
}

// withoutMiddle keeps the start, which says what a text is, and the end, which has a command's result.
func withoutMiddle(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	half := max(bytes-len(gap), 0) / 2
	return text.CutBytes(s, half) + gap + strings.ToValidUTF8(s[len(s)-half:], "")
}

// withMaskNote adds to what a model is told what the masks are, if that or the other text has any.
func withMaskNote(told, other string) string {
	if secrets.Masks(told) == nil && secrets.Masks(other) == nil {
		return told
	}
	return joinContexts(told, secrets.MaskNote)
}

func joinContexts(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
