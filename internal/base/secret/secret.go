// Package secret keeps the values that a plugin may use but not see: it puts
// them in the place of their placeholders, and masks them in what comes back.
package secret

import (
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
)

// The prefixes of a secret's grants.
const (
	sendGrant   = "secret:"
	revealGrant = "reveal:"
)

// SendGrant names the grant to send a secret to a host.
func SendGrant(key, host string) string { return sendGrant + key + "@" + host }

// RevealGrant names the grant to read a secret.
func RevealGrant(key string) string { return revealGrant + key }

// Placeholder is what a plugin reads in place of a secret.
func Placeholder(key string) string { return "{{secret:" + key + "}}" }

// placeholders matches one as it is, or as any URL encoder leaves it.
var placeholders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\{|%7[Bb]){2}secret(?::|%3[Aa])(\w+)(?:\}|%7[Dd]){2}`)
})

// Mentioned reports whether text has a placeholder.
func Mentioned(text string) bool { return placeholders().MatchString(text) }

// Replace puts what with returns in the place of each placeholder. With is also
// given the text before that placeholder.
func Replace(text string, with func(key, before string) (string, error)) (string, error) {
	var replaced []byte
	done := 0
	for _, at := range placeholders().FindAllStringSubmatchIndex(text, -1) {
		value, err := with(text[at[2]:at[3]], text[:at[0]])
		if err != nil {
			return "", err
		}
		replaced = append(replaced, text[done:at[0]]...)
		replaced = append(replaced, value...)
		done = at[1]
	}
	return string(replaced) + text[done:], nil
}

// Set is one plugin's secrets at one time. It never changes. A nil Set is that
// of a plugin that declares none.
type Set struct {
	values  map[string]string
	needles []needle
}

// NewSet takes every declared key, with "" for one that has no value.
func NewSet(values map[string]string) *Set {
	if len(values) == 0 {
		return nil
	}
	s := &Set{values: values}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s.needles = append(s.needles, needlesFor(key, values[key])...)
	}
	return s
}

// Values returns a copy of what NewSet was given.
func (s *Set) Values() map[string]string {
	if s == nil {
		return nil
	}
	return maps.Clone(s.values)
}

// Keyring holds the secrets that a running plugin has now.
type Keyring struct{ current atomic.Pointer[Set] }

// Store replaces the secrets.
func (k *Keyring) Store(s *Set) { k.current.Store(s) }

// Load returns the secrets. A nil Keyring has none.
func (k *Keyring) Load() *Set {
	if k == nil {
		return nil
	}
	return k.current.Load()
}
