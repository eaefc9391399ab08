// Package pattern estimates what a stranger's regular expression will cost.
// Go's take time in proportion to the text, but also to the pattern's program,
// which a few bytes can make very large. It also runs, within bounds, those that
// only [ECMAScript] can read.
package pattern

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

const (
	// maxParseCost is about a tenth of a second.
	maxParseCost = 16 << 10
	// The parser copies the table of a class such as \pL, and folds the case of
	// a range one letter at a time. Each costs as much as this many plain bytes.
	tableCost, foldedRangeCost = 64, 512

	// maxSimpleSize is a few milliseconds of compiling, and a few megabytes.
	maxSimpleSize = 100_000
)

// ErrComplex means that a pattern was not tried, for what it would cost.
var ErrComplex = errors.New("the pattern is too complex")

var (
	foldFlag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?[msU]*i`) })
	wideRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(\\x\{|\\u|[^\x00-\x7f])`) })
)

// QuickToParse reports whether all of sources together are, without parsing any.
func QuickToParse(sources ...string) bool {
	cost := 0
	for _, source := range sources {
		cost += len(source)
		if cost > maxParseCost {
			return false
		}
		cost += tableCost * countTables(source)
		if foldFlag().MatchString(source) {
			cost += foldedRangeCost * len(wideRange().FindAllStringIndex(source, -1))
		}
	}
	return cost <= maxParseCost
}

func countTables(source string) int { return strings.Count(source, `\p`) + strings.Count(source, `\P`) }

// Simple reports whether all of sources together are quick to compile.
func Simple(sources ...string) bool {
	if !QuickToParse(sources...) {
		return false
	}
	size := 0
	for _, source := range sources {
		if linear := Size(source); linear > 0 {
			size += linear
		} else {
			size += ecmaScriptSize(source)
		}
	}
	return size <= maxSimpleSize
}

// MatchSimple is [regexp.MatchString] for a short value, and refuses a pattern
// that is not [Simple].
func MatchSimple(source, value string) (bool, error) {
	if !Simple(source) {
		return false, ErrComplex
	}
	return regexp.MatchString(source, value)
}

// Size is about the most steps that matching takes for each byte of text, and
// the instructions that the pattern takes in memory. It is 0 for an invalid one.
func Size(source string) int {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return 0
	}
	return size(parsed)
}

func size(r *syntax.Regexp) int {
	total := 1
	if r.Op == syntax.OpCharClass {
		total += len(r.Rune) / 8 // each copy of a class may get a table of its own
	} else {
		total += len(r.Rune)
	}
	for _, sub := range r.Sub {
		total += size(sub)
	}
	if r.Op == syntax.OpRepeat {
		total *= max(r.Min, r.Max, 1)
	}
	return total
}
