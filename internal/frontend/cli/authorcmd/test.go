package authorcmd

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/scenario"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/spf13/cobra"
)

type testReport struct {
	OK bool `json:"ok"`
	// Examples are those of a plugin's rules, which hold or it would not load.
	Examples  int              `json:"examples,omitempty"`
	Scenarios []scenarioResult `json:"scenarios"`
}

type scenarioResult struct {
	File    string            `json:"file"`
	Name    string            `json:"name,omitempty"`
	OK      bool              `json:"ok"`
	Error   string            `json:"error,omitempty"`
	Failure *scenario.Failure `json:"failure,omitempty"`
}

// Test is patchbay test.
func Test() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a plugin's scenario files",
		Long: `Run each *` + scenario.Suffix + ` in the plugin's folder and beneath it, each on a throwaway host
with a virtual board, the echo assistant and a virtual clock. DIR may also be one such file.
For rules, their examples are checked first, and are enough by themselves.`,
		Args: cobra.MaximumNArgs(1),
	}
	only := cmd.Flags().StringArray("scenario", nil, "run only this `FILE`, wherever it is; may be repeated")
	addCatalogueFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := dirArgument(args)
		files := *only
		if isScenario(path) {
			files = append(files, path)
			path = enclosingPlugin(path)
		}
		c, err := catalogueFor(cmd, path)
		if err != nil {
			return err
		}
		pkg, _, err := buildAndCheck(cmd, c, path)
		if err != nil {
			return err
		}
		if len(files) == 0 && !isLoneRules(path) {
			files = findScenarios(path)
		}
		examples := pkg.Rules.Examples()
		if len(files)+examples == 0 {
			return errNothingToTest(path, pkg)
		}
		if examples > 0 && !*asJSON {
			fmt.Fprintf(cmd.OutOrStdout(), "ok    %s: examples checked: %d\n", text.Line(pkg.Manifest.Entry), examples)
		}
		results := []scenarioResult{}
		failed := 0
		for _, file := range files {
			result := runScenario(cmd.Context(), c, path, file)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			results = append(results, result)
			if !result.OK {
				failed++
			}
			if !*asJSON {
				result.print(cmd.OutOrStdout())
			}
		}
		if *asJSON {
			err = cmdio.PrintJSON(cmd.OutOrStdout(), testReport{OK: failed == 0, Examples: examples, Scenarios: results})
		} else if len(results) > 0 {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", len(results)-failed, failed)
		}
		if failed > 0 {
			return cmdio.ExitError{Code: cmdio.ExitFailure, Err: err}
		}
		return err
	}
	return cmd
}

func errNothingToTest(path string, pkg *host.Package) error {
	switch {
	case strings.HasPrefix(path, plugins.Prefix):
		return fmt.Errorf("%s is no folder; name the scenarios to run on it with --scenario FILE", path)
	case pkg.Rules != nil:
		return fmt.Errorf("%s has no examples and no scenarios; give its rules stops and passes", path)
	}
	return fmt.Errorf("%s has no scenarios; write one as tests/NAME%s", path, scenario.Suffix)
}

func runScenario(ctx context.Context, c *extension.Catalogue, path, file string) scenarioResult {
	result := scenarioResult{File: file}
	s, err := readScenario(c, file)
	if err == nil {
		result.Name = s.Name
		result.Failure, err = playScenario(ctx, c.Catalogue, s, path, filepath.Dir(file))
	}
	if err != nil {
		result.Error = err.Error()
	}
	result.OK = err == nil && result.Failure == nil
	return result
}

func playScenario(ctx context.Context, c *manifests.Catalogue, s *scenario.Scenario, path, scenarioDir string) (*scenario.Failure, error) {
	config, err := rehearsalConfig(c)
	if err != nil {
		return nil, err
	}
	folder, closeFolder, err := openPlugin(ctx, path)
	if err != nil {
		return nil, err
	}
	defer closeFolder()
	folders := scenario.Plugins{Tested: folder}
	for _, other := range s.Plugins {
		path := other.Path
		if !strings.HasPrefix(path, plugins.Prefix) && !filepath.IsAbs(path) {
			path = filepath.Join(scenarioDir, path)
		}
		folder, closeFolder, err := openPlugin(ctx, path)
		if err != nil {
			return nil, err
		}
		defer closeFolder()
		folders.Others = append(folders.Others, folder)
	}
	return s.Run(ctx, config, folders)
}

func (r scenarioResult) print(w io.Writer) {
	const margin = "      "
	verdict := "ok  "
	if !r.OK {
		verdict = "FAIL"
	}
	title := r.File
	if r.Name != "" {
		title += ": " + r.Name
	}
	fmt.Fprintf(w, "%s  %s\n", verdict, text.Line(title))
	if r.Error != "" {
		fmt.Fprintln(w, margin+cmdio.Indented(r.Error, margin))
	}
	if r.Failure == nil {
		return
	}
	for _, difference := range r.Failure.Differences {
		fmt.Fprintf(w, "%sstep %d (%s): %s (- expected, + got)\n", margin, r.Failure.Step, r.Failure.Action, difference.Key)
		for _, line := range difference.Lines() {
			fmt.Fprintln(w, margin+text.Plain(line))
		}
	}
	for _, line := range r.Failure.Logs {
		fmt.Fprintf(w, "%slog %s: %s\n", margin, line.Level, cmdio.Indented(line.Text, margin))
	}
}
