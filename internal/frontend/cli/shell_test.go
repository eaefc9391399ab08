package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestShell(t *testing.T) { testscript.Run(t, hostScripts(t, "shell")) }
