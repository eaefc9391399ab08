package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCoreCommands(t *testing.T) { testscript.Run(t, scripts(t, "core")) }

func TestAutostart(t *testing.T) { testscript.Run(t, scripts(t, "autostart")) }
