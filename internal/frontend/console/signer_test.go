package console

import (
	"crypto/ed25519"
	"os"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/signing"
	"golang.org/x/crypto/ssh"
)

// signedNotes returns version 2 of a plugin, and the fingerprint of the key that signed it.
func signedNotes(t *testing.T) (fstest.MapFS, string) {
	_, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	key, err := ssh.NewSignerFromKey(private)
	check(t, err)
	signed, files := guests.Folder("notes", guests.Inert(false), keys{"version": "2", "author": "<b>Ada</b>"}), map[string][]byte{}
	for name, file := range signed {
		files[name] = file.Data
	}
	added, err := signing.Sign(files, key)
	check(t, err)
	for name, content := range added {
		signed[name] = &fstest.MapFile{Data: content}
	}
	return signed, ssh.FingerprintSHA256(key.PublicKey())
}

func TestAChangeOfSignerIsAcceptedOnThePluginsPage(t *testing.T) {
	signed, signer := signedNotes(t)
	h := newHost(t)
	dir := writePlugin(t, guests.Folder("notes", guests.Inert(false), keys{"version": "1"}))
	h.install(dir)
	check(t, os.RemoveAll(dir))
	check(t, os.CopyFS(dir, signed))
	h.install(dir)

	b := h.browse("/plugins/notes")
	b.see("#origin", signer)
	b.see("#origin", "<b>Ada</b>")
	b.press("#rollback", enter)
	b.see("body", "accept it on the plugin's page")
	b.press("#accept [name=signer]", "unsigned"+enter)
	b.see("#origin", "Next signer")
	b.press("#rollback", enter)
	b.see("#rollback", "Roll back to 2")
	b.see("#origin", "unsigned")
}
