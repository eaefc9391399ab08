package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/spf13/cobra"
)

// scriptFeature gives the host the engine that the environment names.
func scriptFeature() feature {
	return feature{
		configure: func(config *station.Config) (err error) {
			config.ScriptEngine, err = scriptEngine()
			return err
		},
		diagnose: func(context.Context, string) []finding {
			const check = "scripts"
			switch named, err := scriptEngine(); {
			case err != nil:
				return []finding{{Check: check, Status: "problem", Detail: err.Error()}}
			case named != nil:
				return []finding{{Check: check, Status: "ok", Detail: "the JavaScript engine comes from " + engineVariable}}
			case js.BuiltIn() == nil:
				return []finding{{Check: check, Status: "note", Detail: js.ErrNoEngine.Error()}}
			}
			return []finding{{Check: check, Status: "ok", Detail: "the JavaScript engine is built in"}}
		},
	}
}

const engineVariable = "PATCHBAY_SCRIPT_ENGINE"

// scriptEngine reads the engine that the environment names, if it names one.
func scriptEngine() ([]byte, error) {
	path := os.Getenv(engineVariable)
	if path == "" {
		return nil, nil
	}
	engine, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name quickjs.wasm there, or unset it", engineVariable, err)
	}
	return engine, nil
}

func newNotices() *cobra.Command {
	cmd := &cobra.Command{Use: "notices", Short: "Print the licences of the JavaScript engine", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), map[string]string{"notices": string(js.Notices())})
		}
		_, err := cmd.OutOrStdout().Write(js.Notices())
		return err
	}
	return cmd
}
