package ownercmd

import (
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// rightsFlags name some of Agent Access, to allow or to revoke.
type rightsFlags struct {
	actions, sources, downloads, destinations []string
	storage                                   *string
}

func addRightsFlags(cmd *cobra.Command) *rightsFlags {
	f := &rightsFlags{storage: cmdio.StorageFlag(cmd)}
	cmd.Flags().StringSliceVar(&f.actions, "action", nil, "a `method` of patchbay agent, or all")
	cmd.Flags().StringArrayVar(&f.sources, "source", nil, "a local `folder` whose files may be sent")
	cmd.Flags().StringArrayVar(&f.downloads, "download", nil, "a local `folder` that may receive downloads")
	cmd.Flags().StringArrayVar(&f.destinations, "destination", nil, "a `path` in the storage that may be read and written")
	return f
}

// rights checks the flags, and returns what they name.
func (f *rightsFlags) rights(agentMethods []string) (client.AccessRights, error) {
	if len(f.actions)+len(f.sources)+len(f.downloads)+len(f.destinations) == 0 {
		return client.AccessRights{}, cmdio.Usagef("name an --action, a --source, a --download or a --destination")
	}
	actions := f.actions
	if slices.Contains(actions, "all") {
		actions = agentMethods
	}
	for _, action := range actions {
		if !slices.Contains(agentMethods, action) {
			return client.AccessRights{}, cmdio.Usagef("there is no action %q; did you mean %s?", action, text.Nearest(action, agentMethods))
		}
	}
	sources, err := localPaths(f.sources)
	if err != nil {
		return client.AccessRights{}, err
	}
	downloads, err := localPaths(f.downloads)
	if err != nil {
		return client.AccessRights{}, err
	}
	var destinations []client.DeviceRoot
	for _, path := range f.destinations {
		destinations = append(destinations, client.DeviceRoot{Storage: *f.storage, Path: path})
	}
	return client.AccessRights{Actions: actions, SourceRoots: sources, DownloadRoots: downloads, DestinationRoots: destinations}, nil
}

func localPaths(typed []string) ([]string, error) {
	var paths []string
	for _, path := range typed {
		absolute, err := cmdio.LocalPath(path)
		if err != nil {
			return nil, err
		}
		paths = append(paths, absolute)
	}
	return paths, nil
}
