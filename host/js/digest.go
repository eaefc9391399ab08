package js

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"slices"
)

const (
	hmacKeyBytes = 64 << 10
	// hashStepBytes is how much is hashed between two looks at the deadline.
	hashStepBytes = 256 << 10
)

var hashes = map[string]func() hash.Hash{"SHA-1": sha1.New, "SHA-256": sha256.New, "SHA-384": sha512.New384, "SHA-512": sha512.New}

// digest takes the name of a hash, the data and, for an HMAC, a key.
func (g *guest) digest(a arguments) value {
	name, _ := g.shortText(a[0], nameBytes)
	newHash := hashes[name]
	if newHash == nil {
		return g.refuse("there is no hash %q", name)
	}
	sum := newHash()
	if a[2] != undefined {
		key, size := g.appendValue(nil, a[2], hmacKeyBytes)
		if size > hmacKeyBytes {
			return g.refuse("an HMAC key may have %d bytes", hmacKeyBytes)
		}
		sum = hmac.New(newHash, key)
	}
	g.read(a[1], func(data []byte) {
		for step := range slices.Chunk(data, hashStepBytes) {
			g.CheckDeadline()
			sum.Write(step)
		}
	})
	return g.newValue(jsNewBytes, sum.Sum(nil))
}
