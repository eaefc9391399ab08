package sshkey

import (
	"encoding/pem"
	"regexp"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
)

var armoured = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=:,\\-]+?-----END [A-Z ]*PRIVATE KEY-----`)
})

// lineBreak is one in a file or in a string literal, with the space around it.
var lineBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\s|\\r)*(\n|\\n)\s*`) })

// leastKeyBytes is the size of an Ed25519 key in PKCS #8. Anything shorter is a placeholder.
const leastKeyBytes = 48

// HasPrivateKey reports whether a file holds a whole private key, with or without a
// passphrase. Code and manuals that only name the format do not count.
func HasPrivateKey(content []byte) bool {
	decoded, _ := text.Decode(content) // what is not text comes back as it is
	for _, found := range armoured().FindAll(decoded, -1) {
		block, _ := pem.Decode(lineBreak().ReplaceAll(found, []byte("\n")))
		if block != nil && len(block.Bytes) >= leastKeyBytes {
			return true
		}
	}
	return false
}
