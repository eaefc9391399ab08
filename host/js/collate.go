package js

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// collateBytes bounds each text that is compared, since nothing interrupts that.
const collateBytes = 64 << 10

// collators are by Intl.Collator's sensitivity.
var collators = map[string]*sync.Pool{
	"base":    collatorPool("en-u-ks-level1"),
	"accent":  collatorPool("en-u-ks-level2"),
	"variant": collatorPool("en"),
}

func collatorPool(tag string) *sync.Pool {
	return &sync.Pool{New: func() any { return collate.New(language.MustParse(tag)) }}
}

var digits = regexp.MustCompile(`[0-9]+`)

// withSortableNumbers puts each number's length before it. The collator's own
// numeric option misplaces zero, so that 1.0.2 would follow 1.1.0.
func withSortableNumbers(text string) string {
	return digits.ReplaceAllStringFunc(text, func(number string) string {
		number = strings.TrimLeft(number, "0")
		return fmt.Sprintf("%05d%s", len(number), number)
	})
}

// collate takes a sensitivity, which " numeric" may follow, and two texts. It returns -1, 0 or 1.
func (g *guest) collate(a arguments) value {
	g.CheckDeadline()
	name, _ := g.shortText(a[0], nameBytes)
	sensitivity, numeric := strings.CutSuffix(name, " numeric")
	pool := collators[sensitivity]
	if pool == nil {
		return g.refuse("there is no collator %q", name)
	}
	first, firstFits := g.shortText(a[1], collateBytes)
	second, secondFits := g.shortText(a[2], collateBytes)
	if !firstFits || !secondFits {
		return g.refuse("a text that is compared by locale may have %d bytes; compare longer ones with < and ===", collateBytes)
	}
	if numeric {
		first, second = withSortableNumbers(first), withSortableNumbers(second)
	}
	collator := pool.Get().(*collate.Collator)
	defer pool.Put(collator)
	return value(uint32(collator.CompareString(first, second)))
}
