package cli

import "github.com/spf13/cobra"

func addBoardCommands(*cobra.Command) {}

func boardFeature() feature { return feature{} }
