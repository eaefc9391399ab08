package cli

import "github.com/spf13/cobra"

func addDeviceCommands(*cobra.Command) {}

func deviceFeature() feature { return feature{} }
