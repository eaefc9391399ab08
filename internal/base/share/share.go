// Package share keeps one caller from using up what many have in common.
package share

// Admits reports whether a caller may take one more of limit places, of which
// all are taken, own of them by itself. One caller can fill them. Any other
// still gets an eighth as many on top, until there are twice the limit.
func Admits(limit, all, own int) bool {
	return all < limit || own < max(limit/8, 1) && all < 2*limit
}
