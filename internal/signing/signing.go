// Package signing signs a plugin's package with an SSH key, and verifies it.
//
// A signed package has two more files: a list of all the others as sha256sum
// prints it, and a signature of that list as ssh-keygen -Y sign writes it. Being
// files, they survive whatever copies or repacks the package, and a host that
// knows no signatures ignores them.
package signing

import (
	"bytes"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
	"golang.org/x/crypto/ssh"
)

// The two files, at the root of a package.
const (
	ListFile      = "patchbay.sums"
	SignatureFile = ListFile + ".sig"
)

// Namespace keeps a signature that was made for something else, such as a commit, from counting.
const Namespace = "patchbay-plugin"

// Sign returns the two files to add to a package's. The same files and key give
// the same bytes, unless an agent holds the key and signs with random numbers.
func Sign(files map[string][]byte, key ssh.Signer) (map[string][]byte, error) {
	if err := checkKey(key.PublicKey()); err != nil {
		return nil, err
	}
	list, err := writeList(files)
	if err != nil {
		return nil, err
	}
	// Without a source of random numbers, ECDSA follows RFC 6979.
	signature, err := sshsig.SignWithRand(bytes.NewReader(list), nil, key, sshsig.HashSHA512, Namespace)
	if err != nil {
		return nil, fmt.Errorf("the key did not sign: %w", err)
	}
	return map[string][]byte{ListFile: list, SignatureFile: sshsig.Armor(signature)}, nil
}

// IsSigned reports whether a package has either of the two files, good or not.
func IsSigned(folder fs.FS) bool {
	return slices.ContainsFunc([]string{ListFile, SignatureFile}, func(name string) bool {
		_, err := fs.Lstat(folder, name)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Verify returns the fingerprint of the key that signed a package, as ssh-keygen -l
// prints it, or "" if the package is unsigned. It fails unless the folder holds exactly
// the files that were signed, apart from [pluginfiles.IsClutter]. Give it the copy that
// will run, since a folder on a disk can change afterwards.
func Verify(c *manifests.Catalogue, folder fs.FS) (signer string, _ error) {
	if !IsSigned(folder) {
		return "", nil
	}
	key, err := verify(folder, c.Bounds().PackageBytes)
	if err != nil {
		return "", fmt.Errorf("its signature is bad: %w; get the package from its author again", err)
	}
	return ssh.FingerprintSHA256(key), nil
}

// IsFingerprint reports whether s has the form of a signer that [Verify] returns.
func IsFingerprint(s string) bool {
	encoded, hasPrefix := strings.CutPrefix(s, "SHA256:")
	digest, err := base64.RawStdEncoding.DecodeString(encoded)
	return hasPrefix && err == nil && len(digest) == sha256.Size
}

func verify(folder fs.FS, limit int) (ssh.PublicKey, error) {
	list, err := readPart(folder, ListFile, limit)
	if err != nil {
		return nil, err
	}
	armoured, err := readPart(folder, SignatureFile, limit)
	if err != nil {
		return nil, err
	}
	signature, err := sshsig.Unarmor(armoured)
	if err != nil {
		return nil, fmt.Errorf("%s is no SSH signature (%.200s)", SignatureFile, text.Line(err.Error()))
	}
	if err := checkKey(signature.PublicKey); err != nil {
		return nil, err
	}
	err = sshsig.Verify(bytes.NewReader(list), signature, signature.PublicKey, signature.HashAlgorithm, Namespace)
	switch {
	case errors.Is(err, sshsig.ErrNamespaceMismatch):
		return nil, fmt.Errorf("it was made for the namespace %.80q, not %q", signature.Namespace, Namespace)
	case err != nil && bytes.Contains(list, []byte("\r\n")):
		return nil, fmt.Errorf("the line endings of %s have been changed to CRLF, as Git's autocrlf does", ListFile)
	case err != nil:
		return nil, fmt.Errorf("it is not a signature of this %s", ListFile)
	}
	return signature.PublicKey, compare(list, folder, limit)
}

func readPart(folder fs.FS, name string, limit int) ([]byte, error) {
	content, err := manifests.ReadFile(folder, name, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has been removed", name)
	}
	return content, err
}

// isListed reports whether a signature covers a file. Clutter is never installed.
func isListed(name string) bool {
	return name != ListFile && name != SignatureFile && !pluginfiles.IsClutter(name)
}

// keyTypes leaves out DSA, which is weak, and certificates, whose terms nothing here checks.
var keyTypes = []string{
	ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSA,
	ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256,
}

const leastRSABits = 2048

func checkKey(key ssh.PublicKey) error {
	if !slices.Contains(keyTypes, key.Type()) {
		return fmt.Errorf("the key is of the type %.80q, and not a plain Ed25519, ECDSA or RSA key", key.Type())
	}
	parsed, err := ssh.ParsePublicKey(key.Marshal()) // an agent's key is only bytes
	if err != nil {
		return err
	}
	if parsed.Type() != ssh.KeyAlgoRSA {
		return nil
	}
	if bits := parsed.(ssh.CryptoPublicKey).CryptoPublicKey().(*rsa.PublicKey).N.BitLen(); bits < leastRSABits {
		return fmt.Errorf("the RSA key has %d bits, and needs at least %d", bits, leastRSABits)
	}
	return nil
}
