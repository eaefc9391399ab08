package clientcmd

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

// parse makes a method's input of its flags, and says how long to wait.
func (m agentMethod) parse(cmd *cobra.Command, args []string) (input map[string]any, wait time.Duration, err error) {
	longest := program.Catalogue().Bounds().AgentWait
	flags := cmd.Flags()
	flags.DurationVar(&wait, "wait", longest, "")
	hostconn.SocketFlag(cmd)
	m.addFlags(cmd)
	if err := flags.Parse(args); err != nil {
		return nil, 0, err
	}
	if flags.NArg() > 1 {
		return nil, 0, errors.New("unexpected argument " + flags.Arg(1) + "; quote a value that has spaces")
	}
	if wait <= 0 || wait > longest {
		return nil, 0, errors.New("--wait must be positive, and at most " + longest.String())
	}
	input, err = m.readFlags(cmd)
	return input, wait, err
}

func (m agentMethod) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	for _, p := range m.parameters() {
		switch p.Type {
		case "integer":
			flags.Int64(p.name(), 0, "")
		case "boolean":
			flags.Bool(p.name(), false, "")
		default:
			flags.String(p.name(), "", "")
		}
	}
	for _, name := range []string{"id", "api-version", "device-id", "connection-id"} { // harmless where they mean nothing
		if flags.Lookup(name) == nil {
			flags.String(name, "", "")
		}
	}
}

// readFlags returns the parameters that were given, with the local path made absolute.
func (m agentMethod) readFlags(cmd *cobra.Command) (map[string]any, error) {
	input := map[string]any{}
	for _, p := range m.parameters() {
		flag := cmd.Flags().Lookup(p.name())
		switch {
		case !flag.Changed && p.Required:
			return nil, errors.New(p.Flag + " is required")
		case !flag.Changed:
		case p.Type == "integer" || p.Type == "boolean":
			input[p.Parameter] = json.RawMessage(flag.Value.String())
		default:
			input[p.Parameter] = flag.Value.String()
		}
	}
	local := "source"
	if input["direction"] == "download" {
		local = "destination"
	}
	if path, _ := input[local].(string); path != "" {
		absolute, err := cmdio.LocalPath(path)
		if err != nil {
			return nil, err
		}
		input[local] = absolute
	}
	return input, nil
}
