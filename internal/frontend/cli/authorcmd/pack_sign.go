package authorcmd

import (
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/author/sshkey"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"
)

// sign adds a signature to files, and returns the key's fingerprint.
func sign(cmd *cobra.Command, files project.Files, keyFile string) (string, error) {
	ctx, leaveAgent := context.WithCancel(cmd.Context())
	defer leaveAgent()
	key, err := sshkey.Open(ctx, keyFile, func(file string) (string, error) {
		if !cmdio.IsTerminal(cmd.InOrStdin()) {
			return "", fmt.Errorf("the key %s has a passphrase, and there is no terminal to ask it at; add the key to ssh-agent, and name its .pub file", file)
		}
		return cmdio.AskHidden(cmd, "Passphrase of "+file+": ")
	})
	if err != nil {
		return "", err
	}
	added, err := signing.Sign(files, key)
	maps.Copy(files, added)
	return ssh.FingerprintSHA256(key.PublicKey()), err
}

// signerOf verifies the package at path, and returns "" if it is unsigned.
func signerOf(ctx context.Context, c *manifests.Catalogue, path string) (string, error) {
	folder, closeFolder, err := openPlugin(ctx, path)
	if err != nil {
		return "", err
	}
	defer closeFolder()
	signer, err := signing.Verify(c, folder)
	if err != nil {
		return "", manifests.Problems{{File: path, Message: err.Error()}}
	}
	return signer, nil
}

func printSigner(w io.Writer, signer string) {
	if signer != "" {
		fmt.Fprintln(w, "Signed by", signer)
	}
}
