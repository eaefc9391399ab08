// Package sshkey opens the key with which an author signs, and recognises one that is about to be published.
package sshkey

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// fileBytes is far more than any key has. It ends the reading of a wrong file.
const fileBytes = 1 << 20

// Open finds a key as Git does for user.signingKey. File is a private key, or a public
// one whose private half is in ssh-agent or beside it. The passphrase is asked only for
// a key that the agent lacks. A connection to the agent lasts until ctx ends.
func Open(ctx context.Context, file string, askPassphrase func(file string) (string, error)) (ssh.Signer, error) {
	content, err := read(file)
	if err != nil {
		return nil, err
	}
	public, _, _, _, err := ssh.ParseAuthorizedKey(content)
	if err != nil {
		return openPrivate(ctx, file, content, askPassphrase)
	}
	key, agentErr := inAgent(ctx, public)
	if agentErr == nil {
		return key, nil
	}
	privateFile, hasEnding := strings.CutSuffix(file, ".pub")
	content, err = read(privateFile)
	if err != nil || !hasEnding {
		return nil, fmt.Errorf("%s is a public key, and %w; add its private half with ssh-add, or name that file", file, agentErr)
	}
	key, err = openPrivate(ctx, privateFile, content, askPassphrase)
	if err == nil && !same(key.PublicKey(), public) {
		return nil, fmt.Errorf("%s is not the public half of %s; name the key that you mean", file, privateFile)
	}
	return key, err
}

func read(file string) ([]byte, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("the key %s: %w; name a file such as ~/.ssh/id_ed25519", file, cmp.Or(errors.Unwrap(err), err))
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(opened, fileBytes))
	if err != nil {
		return nil, err
	}
	return text.Decode(content)
}

func openPrivate(ctx context.Context, file string, content []byte, askPassphrase func(string) (string, error)) (ssh.Signer, error) {
	key, err := ssh.ParsePrivateKey(content)
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	if !isLocked {
		return key, unusable(file, err)
	}
	if locked.PublicKey != nil { // the older PEM format encrypts that too
		if key, err := inAgent(ctx, locked.PublicKey); err == nil {
			return key, nil
		}
	}
	passphrase, err := askPassphrase(file)
	if err != nil {
		return nil, err
	}
	key, err = ssh.ParsePrivateKeyWithPassphrase(content, []byte(passphrase))
	if passphrase == "" || errors.Is(err, x509.IncorrectPasswordError) {
		return nil, fmt.Errorf("that is not the passphrase of %s", file)
	}
	return key, unusable(file, err)
}

// unusable returns nil for nil.
func unusable(file string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is not an SSH key that patchbay can read (%w); name an Ed25519, ECDSA or RSA key, or the .pub file of a key in ssh-agent", file, err)
}

func inAgent(ctx context.Context, public ssh.PublicKey) (ssh.Signer, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, errors.New("SSH_AUTH_SOCK names no ssh-agent")
	}
	connection, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not answer (%w)", err)
	}
	context.AfterFunc(ctx, func() { connection.Close() })
	keys, err := agent.NewClient(connection).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not list its keys (%w)", err)
	}
	for _, key := range keys {
		if same(key.PublicKey(), public) {
			return key, nil
		}
	}
	return nil, errors.New("ssh-agent does not hold it")
}

func same(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
