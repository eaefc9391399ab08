package js

import (
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// collateBytes bounds each text that is compared, since nothing interrupts that.
const collateBytes = 64 << 10

// collators are by Intl.Collator's sensitivity, with " numeric" for that option.
var collators = map[string]*sync.Pool{
	"base":            collatorPool("en-u-ks-level1"),
	"accent":          collatorPool("en-u-ks-level2"),
	"variant":         collatorPool("en"),
	"base numeric":    collatorPool("en-u-kn-true-ks-level1"),
	"accent numeric":  collatorPool("en-u-kn-true-ks-level2"),
	"variant numeric": collatorPool("en-u-kn-true"),
}

func collatorPool(tag string) *sync.Pool {
	return &sync.Pool{New: func() any { return collate.New(language.MustParse(tag)) }}
}

// collate takes the name of a collator and two texts, and returns -1, 0 or 1.
func (g *guest) collate(a arguments) value {
	g.CheckDeadline()
	name, _ := g.shortText(a[0], nameBytes)
	pool := collators[name]
	if pool == nil {
		return g.refuse("there is no collator %q", name)
	}
	first, firstFits := g.shortText(a[1], collateBytes)
	second, secondFits := g.shortText(a[2], collateBytes)
	if !firstFits || !secondFits {
		return g.refuse("a text that is compared by locale may have %d bytes; compare longer ones with < and ===", collateBytes)
	}
	collator := pool.Get().(*collate.Collator)
	defer pool.Put(collator)
	return value(uint32(collator.CompareString(first, second)))
}
