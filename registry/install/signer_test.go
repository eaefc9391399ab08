package install_test

import (
	"bytes"
	"crypto/ed25519"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/cargo"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/registry/install"
	"golang.org/x/crypto/ssh"
)

type author struct {
	*testing.T
	key         ssh.Signer
	fingerprint string
}

func newAuthor(t *testing.T) author {
	_, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	key, err := ssh.NewSignerFromKey(private)
	check(t, err)
	return author{t, key, ssh.FingerprintSHA256(key.PublicKey())}
}

func (a author) sign(folder fstest.MapFS) fstest.MapFS {
	files := map[string][]byte{"docs/caf\u00e9.txt": []byte("not needed to run")}
	for name, file := range folder {
		files[name] = file.Data
	}
	added, err := signing.Sign(files, a.key)
	check(a, err)
	maps.Copy(files, added)
	signed := fstest.MapFS{}
	for name, content := range files {
		signed[name] = &fstest.MapFile{Data: content}
	}
	return signed
}

// forms writes a package in each form that can be installed.
func forms(t *testing.T, folder fstest.MapFS) []string {
	var entries []entry
	for name, file := range folder {
		entries = append(entries, entry{name: "wrapped/" + name, content: file.Data})
	}
	dir := t.TempDir()
	zipFile, tarFile := filepath.Join(dir, "notes.zip"), filepath.Join(dir, "notes.tgz")
	check(t, os.WriteFile(zipFile, zipped(t, entries), 0o600))
	check(t, os.WriteFile(tarFile, tarred(t, entries), 0o600))
	return []string{write(t, filepath.Join(dir, "notes"), folder), zipFile, tarFile}
}

func (r *rig) accept(who *registry.Principal, signer string) error {
	_, err := registry.Ask[any](r.Context(), r.Registry, who, "plugins.acceptSigner", guests.Keys{"id": "Notes", "signer": signer})
	return err
}

// refusesUnasked expects an install to fail before an owner who approves everything is asked.
func (r *rig) refusesUnasked(path string, code abi.Code, words string) {
	r.Helper()
	r.asked = nil
	_, err := r.installAs(yes(), install.Source{Path: path})
	wantError(r, err, code, words)
	if len(r.asked) > 0 {
		r.Fatalf("the owner was asked: %s", r.asked[0].Summary)
	}
}

func (r *rig) expectSigner(want string) {
	r.Helper()
	if got := r.plugin().Signer; got != want {
		r.Fatalf("the signer is %q, want %q", got, want)
	}
}

func TestASignatureSurvivesEveryForm(t *testing.T) {
	r, ada := newRig(t), newAuthor(t)
	signed := ada.sign(notes("1", nil))
	signed[".DS_Store"] = &fstest.MapFile{}
	signed["docs/cafe\u0301.txt"] = signed["docs/caf\u00e9.txt"]
	delete(signed, "docs/caf\u00e9.txt")
	for _, path := range forms(t, signed) {
		r.install(path)
		r.expectSigner(ada.fingerprint)
	}
	r.restart()
	r.expect("1", "active")
	check(t, r.manage("delete"))
	r.install("trash:notes")
	r.expectSigner(ada.fingerprint)

	r.install(forms(t, ada.sign(guests.Folder("other", guests.Inert(false), nil)))[0])
	want := approval.Fact{Label: "Signer", Value: ada.fingerprint + ", the key that signed your notes 1"}
	if facts := r.asked[len(r.asked)-1].Facts; !slices.Contains(facts, want) {
		t.Errorf("%v lacks %v", facts, want)
	}
}

func TestABadSignatureIsRefused(t *testing.T) {
	r, ada := newRig(t), newAuthor(t)
	good, other := ada.sign(notes("1", nil)), ada.sign(notes("1", guests.Keys{"id": "other"}))
	list := good[signing.ListFile].Data
	for words, changes := range map[string]fstest.MapFS{
		`"docs/café.txt" has been changed`:    {"docs/café.txt": {}},
		`"docs/café.txt" has been removed`:    {"docs/café.txt": nil},
		`"settings.json" has been added`:      {"settings.json": {}},
		`"docs/patchbay.sums" has been added`: {"docs/patchbay.sums": {}},
		"patchbay.sums has been removed":      {signing.ListFile: nil},
		"patchbay.sums.sig has been removed":  {signing.SignatureFile: nil},
		"is no SSH signature":                 {signing.SignatureFile: {Data: []byte("hello")}},
		"not a signature of this":             {signing.SignatureFile: other[signing.SignatureFile]},
		`"plugin.json" has been changed`:      {signing.SignatureFile: other[signing.SignatureFile], signing.ListFile: other[signing.ListFile]},
		"have been changed to CRLF":           {signing.ListFile: {Data: bytes.ReplaceAll(list, []byte("\n"), []byte("\r\n"))}},
	} {
		bad := maps.Clone(good)
		maps.Copy(bad, changes)
		maps.DeleteFunc(bad, func(_ string, file *fstest.MapFile) bool { return file == nil })
		for _, path := range forms(t, bad) {
			r.refusesUnasked(path, abi.InvalidInput, words)
		}
	}
	r.expectNothingLeft()
}

func TestAnotherSignerNeedsAcceptance(t *testing.T) {
	r, ada, eve := newRig(t), newAuthor(t), newAuthor(t)
	dir := filepath.Join(t.TempDir(), "notes")
	refusesOthers := func() {
		t.Helper()
		r.refusesUnasked(write(t, dir, notes("3", nil)), abi.PermissionDenied, "this version is unsigned")
		r.refusesUnasked(write(t, dir, eve.sign(notes("3", nil))), abi.PermissionDenied, "this version is signed by "+eve.fingerprint)
		r.refusesUnasked(forms(t, notes("3", guests.Keys{"id": "NOTES"}))[1], abi.PermissionDenied, "this version is unsigned")
	}
	r.install(write(t, dir, notes("1", nil)))
	r.install(write(t, dir, ada.sign(notes("2", nil))))
	r.restart()
	refusesOthers()
	wantError(t, r.manage("rollback"), abi.PermissionDenied, "this version is unsigned")

	// Neither a client's word counts, nor one that is about a third key, or taken back.
	wantError(t, r.accept(agent, eve.fingerprint), abi.PermissionDenied, "")
	check(t, r.accept(registry.TheOwner, newAuthor(t).fingerprint))
	refusesOthers()
	check(t, r.accept(registry.TheOwner, eve.fingerprint))
	check(t, r.accept(registry.TheOwner, ada.fingerprint))
	refusesOthers()

	// An acceptance is used up.
	check(t, r.accept(registry.TheOwner, "unsigned"))
	check(t, r.manage("rollback"))
	r.expect("1", "active")
	check(t, r.manage("rollback"))
	refusesOthers()

	// Deleting it does not start afresh.
	check(t, r.manage("delete"))
	refusesOthers()
	check(t, r.accept(registry.TheOwner, eve.fingerprint))
	r.install(forms(t, eve.sign(notes("3", nil)))[0])
	r.expectSigner(eve.fingerprint)

	// Nor does the trash bring an earlier signer back.
	r.refusesUnasked("trash:notes@1", abi.PermissionDenied, "this version is signed by "+ada.fingerprint)
	check(t, r.manage("delete"))
	r.refusesUnasked("trash:notes@1", abi.PermissionDenied, "this version is signed by "+ada.fingerprint)
	check(t, r.accept(registry.TheOwner, ada.fingerprint))
	r.install("trash:notes@1")
	r.expect("2", "active")
}

func TestNoUnsignedFileComesInAsCargosOutput(t *testing.T) {
	r, folder := newRig(t), notes("1", nil)
	folder[cargo.SDKManifest] = &fstest.MapFile{}
	var signed []entry
	for name, file := range newAuthor(t).sign(folder) {
		signed = append(signed, entry{name: name, content: file.Data})
	}
	digestOf := func(entries []entry) string {
		path := filepath.Join(t.TempDir(), "notes.zip")
		check(t, os.WriteFile(path, zipped(t, entries), 0o600))
		r.install(path)
		return r.plugin().Digest
	}
	if digestOf(signed) != digestOf(append(signed, entry{name: "target/added.js", content: []byte("1")})) {
		t.Error("the added file was installed")
	}
}
