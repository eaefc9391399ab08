package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/patchbay-host/patchbay/internal/wiring/autostart"
	"github.com/spf13/cobra"
)

func addAutostartCommands(root *cobra.Command) {
	install := &cobra.Command{
		Use: "install", Short: "Run the host from boot, and after you log out", Args: cobra.NoArgs,
		Long: "Have systemd or launchd run the host as you, with your present PATH so that it finds your assistants.",
	}
	printOnly := install.Flags().Bool("print", false, "print the service's file, and change nothing")
	install.RunE = withAutostart(func(cmd *cobra.Command, plan autostart.Plan) (string, error) {
		if *printOnly {
			return plan.Content, nil
		}
		if err := os.MkdirAll(filepath.Dir(plan.File), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(plan.File, []byte(plan.Content), 0o600); err != nil {
			return "", err
		}
		return "Installed " + plan.File + "; see patchbay status\n", runEach(cmd, plan.Install)
	})
	uninstall := &cobra.Command{Use: "uninstall", Short: "Stop the host, and no longer start it. Its home stays", Args: cobra.NoArgs}
	uninstall.RunE = withAutostart(func(cmd *cobra.Command, plan autostart.Plan) (string, error) {
		if !isFile(plan.File) {
			return "The service is not installed.\n", nil
		}
		if err := runEach(cmd, plan.Uninstall); err != nil {
			return "", err
		}
		return "Removed " + plan.File + "\n", os.Remove(plan.File)
	})
	jsonFlag(install)
	jsonFlag(uninstall)
	group(root, "service", "Have the system run the host").AddCommand(install, uninstall)
}

func withAutostart(act func(*cobra.Command, autostart.Plan) (said string, err error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		plan, err := autostartPlan(cmd.Context())
		if err != nil {
			return err
		}
		said, err := act(cmd, plan)
		if err != nil {
			return err
		}
		if wantsJSON(cmd) {
			return printJSON(cmd.OutOrStdout(), map[string]string{"file": plan.File, "content": plan.Content})
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), said)
		return err
	}
}

func autostartPlan(ctx context.Context) (autostart.Plan, error) {
	program, programErr := os.Executable()
	account, accountErr := user.Current()
	userHome, userHomeErr := os.UserHomeDir()
	configDir, configErr := os.UserConfigDir()
	home, homeErr := homeDir()
	if err := cmp.Or(programErr, accountErr, userHomeErr, configErr, homeErr); err != nil {
		return autostart.Plan{}, err
	}
	service := autostart.Service{Program: program, User: account.Username, UserHome: userHome, Home: home, Path: os.Getenv("PATH")}
	if runtime.GOOS == "darwin" {
		return service.Launchd(), nil
	}
	linger, _ := exec.CommandContext(ctx, "loginctl", "show-user", "--property=Linger", "--value", service.User).Output() // it fails for a user that logind does not know
	service.Lingers = string(linger) == "yes\n"
	return service.Systemd(configDir), nil
}

func runEach(cmd *cobra.Command, commands [][]string) error {
	for _, words := range commands {
		step := exec.CommandContext(cmd.Context(), words[0], words[1:]...)
		step.Stdin, step.Stdout, step.Stderr = cmd.InOrStdin(), cmd.ErrOrStderr(), cmd.ErrOrStderr()
		if err := step.Run(); err != nil {
			line, remedy := strings.Join(words, " "), "once that command works"
			if words[0] == "loginctl" {
				remedy = "after sudo " + line
			}
			return fmt.Errorf("%s: %w; %s, run this one again", line, err, remedy)
		}
	}
	return nil
}
