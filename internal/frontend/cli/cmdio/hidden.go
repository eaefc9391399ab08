package cmdio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// AskHidden reads one line from the terminal, which does not show it.
func AskHidden(cmd *cobra.Command, question string) (string, error) {
	terminal, ok := cmd.InOrStdin().(*os.File)
	if !ok {
		return "", errors.New("standard input is not a terminal")
	}
	descriptor := int(terminal.Fd())
	before, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	// An interrupt leaves the read running, and so the echo off.
	defer term.Restore(descriptor, before) //nolint:errcheck // the terminal has gone
	fmt.Fprint(cmd.ErrOrStderr(), question)
	defer fmt.Fprintln(cmd.ErrOrStderr())

	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(descriptor)
		done <- err
	}()
	select {
	case <-cmd.Context().Done():
		return "", cmd.Context().Err()
	case err := <-done:
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
	}
	if len(line) >= terminalLineBytes() {
		return "", errors.New("the terminal may have cut that line short; give the value through a pipe")
	}
	return string(line), nil
}

// terminalLineBytes is where the system stops taking a line.
func terminalLineBytes() int {
	if runtime.GOOS == "linux" {
		return 4095
	}
	return 1023
}
