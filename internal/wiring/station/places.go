package station

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/base/socket"
	"github.com/patchbay-host/patchbay/internal/guard"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/wiring/autostart"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Where things are on this machine, as guards need to know it.

const secretsFileName = "secrets.json"

func (s *Station) machine() effects.Machine {
	if s.Config.Machine != nil {
		return *s.Config.Machine
	}
	return effects.ThisMachine()
}

func (s *Station) getenv(name string) string {
	if s.Config.Variables != nil {
		return s.Config.Variables[name]
	}
	return os.Getenv(name)
}

// hostHome is the default one for a host that has none, so that a rehearsal
// answers as a served host would. It is "" for a user without a home.
func (s *Station) hostHome() string {
	usual, _ := client.Home()
	return cmp.Or(s.Config.Home, s.Config.Variables["PATCHBAY_HOME"], usual)
}

// hostFiles lists what a host needs to keep guarding. What cannot be found is left out.
func (s *Station) hostFiles() []effects.Protected {
	home := s.hostHome()
	program, _ := os.Executable()
	configDir, _ := os.UserConfigDir()
	if s.Config.Variables != nil { // so that it is the same on every machine
		program, configDir = "/usr/local/bin/patchbay", cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.getenv("HOME"), ".config"))
	}
	all := []effects.Protected{
		{Path: home, Role: effects.Host, IsFolder: true},
		// These two may be links, to a folder of dotfiles.
		{Path: filepath.Join(home, config.FileName), Role: effects.Host, Alone: true},
		{Path: filepath.Join(home, "rules.toml"), Role: effects.Host, Alone: true},
		{Path: CheckpointsDir(home), Role: effects.Checkpoints, IsFolder: true},
		{Path: filepath.Join(home, secretsFileName), Role: effects.HostSecrets, Alone: true},
		{Path: filepath.Join(home, config.VariablesFileName), Role: effects.HostSecrets, Alone: true},
	}
	if s.Config.Home != "" && errors.Is(disk.Check(home), syscall.EROFS) { // the sockets are then elsewhere
		for _, folder := range socket.SpareFolders() {
			all = append(all, effects.Protected{Path: folder, Role: effects.Host, IsFolder: true})
		}
	}
	programs := []string{program, filepath.Join(filepath.Dir(program), "patchbay-hook")}
	for _, name := range append(programs, autostart.Files(s.getenv("HOME"), configDir)...) {
		all = append(all, effects.Protected{Path: name, Role: effects.Host, Alone: true})
	}
	return slices.DeleteFunc(all, func(p effects.Protected) bool { return !filepath.IsAbs(p.Path) })
}

// realPathsOf is the output of paths.real.
func realPathsOf(c guard.Config) map[string]any {
	userHome := c.Variables["HOME"]
	caches := []string{cmp.Or(c.Variables["XDG_CACHE_HOME"], filepath.Join(userHome, ".cache"))}
	for _, name := range []string{"Library/Caches", "Library/Developer/Xcode/DerivedData"} {
		caches = append(caches, filepath.Join(userHome, name))
	}
	resolve := c.Machine.Resolver()
	return map[string]any{
		"userHome": strings.Join(realPaths(resolve, []string{userHome}), ""), // a service may have none
		"temp":     realPaths(resolve, guard.TempFolders(c.Variables)), "caches": realPaths(resolve, caches),
	}
}

func realPaths(resolve func(string) string, names []string) []string {
	paths := []string{}
	for _, name := range names {
		if path := resolve(name); filepath.IsAbs(name) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
