// Hook is the Go guest: light work on input, and heavy work on output.
package main

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

var address = regexp.MustCompile(`[a-z0-9.]+@[a-z]+\.[a-z]+`)

func init() {
	plugin.Serve(plugin.Plugin{
		OnTurnInput: func(_ *plugin.Call, turn plugin.Turn) (string, error) {
			return strings.ReplaceAll(turn.Text, "secret", "[hidden]"), nil
		},
		OnTurnOutput: func(_ *plugin.Call, turn plugin.Turn) (string, error) {
			var records []map[string]string
			if err := json.Unmarshal([]byte(turn.Text), &records); err != nil {
				return "", err
			}
			for _, record := range records {
				record["note"] = address.ReplaceAllString(record["note"], "[address]")
			}
			encoded, err := json.Marshal(records)
			return string(encoded), err
		},
	})
}

func main() {}
