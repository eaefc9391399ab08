package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/author/scenario"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/loader/made"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

type scenarioResult struct {
	File    string            `json:"file"`
	Name    string            `json:"name,omitempty"`
	OK      bool              `json:"ok"`
	Error   string            `json:"error,omitempty"`
	Failure *scenario.Failure `json:"failure,omitempty"`
}

func newTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a plugin's scenario files",
		Long: `Run each *` + scenario.Suffix + ` in the plugin's folder and beneath it, each on a throwaway host
with a virtual board, the echo assistant and a virtual clock. DIR may also be one such file.`,
		Args: cobra.MaximumNArgs(1),
	}
	only := cmd.Flags().StringArray("scenario", nil, "run only this `FILE`, wherever it is; may be repeated")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path, files := dirArgument(args), *only
		if isScenario(path) {
			path, files = enclosingPlugin(path), append(files, path)
		}
		if _, _, err := buildAndCheck(cmd, path); err != nil {
			return err
		}
		if len(files) == 0 {
			if files = findScenarios(path); len(files) == 0 {
				return fmt.Errorf("%s has no scenarios; write one as tests/NAME%s", path, scenario.Suffix)
			}
		}
		var results []scenarioResult
		failed := 0
		for _, file := range files {
			result := runScenario(cmd.Context(), path, file)
			if results = append(results, result); cmd.Context().Err() != nil {
				return cmd.Context().Err()
			} else if !result.OK {
				failed++
			}
			if !*asJSON {
				result.print(cmd.OutOrStdout())
			}
		}
		var err error
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), map[string]any{"ok": failed == 0, "scenarios": results})
		} else {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", len(results)-failed, failed)
		}
		if failed > 0 {
			return exitError{exitFailure, err}
		}
		return err
	}
	return cmd
}

func isScenario(name string) bool { return strings.HasSuffix(strings.ToLower(name), scenario.Suffix) }

// enclosingPlugin is the nearest folder above file that holds a plugin, or its own.
func enclosingPlugin(file string) string {
	dir := filepath.Dir(file)
	absolute, _ := filepath.Abs(dir) // without it, only the file's own folder is tried
	for range strings.Count(absolute, string(filepath.Separator)) {
		if holdsPlugin(dir) {
			return dir
		}
		dir = filepath.Join(dir, "..")
	}
	return filepath.Dir(file)
}

func holdsPlugin(dir string) bool {
	return slices.ContainsFunc(append([]string{manifests.FileName}, made.Entries...), func(name string) bool { return isFile(filepath.Join(dir, name)) })
}

func findScenarios(path string) (files []string) {
	dir := sourceDir(path)
	lone := dir != pluginDir(path) // a lone script shares its folder, perhaps with other plugins
	// A folder that cannot be read holds no scenario that could be run.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		skipped := entry == nil || name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		switch {
		case skipped && entry != nil && entry.IsDir():
			return fs.SkipDir
		case !skipped && lone && name != "." && entry.IsDir() && holdsPlugin(filepath.Join(dir, name)):
			return fs.SkipDir
		case !skipped && !entry.IsDir() && isScenario(name):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files
}

func runScenario(ctx context.Context, path, file string) scenarioResult {
	result := scenarioResult{File: file}
	s, err := readScenario(file)
	if err == nil {
		result.Name = s.Name
		result.Failure, err = playScenario(ctx, s, path)
	}
	if err != nil {
		result.Error = err.Error()
	}
	result.OK = err == nil && result.Failure == nil
	return result
}

func readScenario(file string) (*scenario.Scenario, error) {
	document, err := manifests.ReadFile(os.DirFS(filepath.Dir(file)), filepath.Base(file), program.Catalogue().Bounds().ScenarioBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file")
	} else if err != nil {
		return nil, err
	}
	return scenario.Parse(program.Catalogue(), filepath.Base(file), document)
}

func playScenario(ctx context.Context, s *scenario.Scenario, path string) (*scenario.Failure, error) {
	config, err := rehearsalConfig()
	if err != nil {
		return nil, err
	}
	folder, closeFolder, err := openPlugin(path)
	if err != nil {
		return nil, err
	}
	defer closeFolder()
	return s.Run(ctx, config, folder)
}

func (r scenarioResult) print(w io.Writer) {
	const margin = "      "
	verdict, title := "ok  ", r.File
	if !r.OK {
		verdict = "FAIL"
	}
	if r.Name != "" {
		title += ": " + r.Name
	}
	fmt.Fprintf(w, "%s  %s\n", verdict, text.Line(title))
	if r.Error != "" {
		fmt.Fprintln(w, margin+indented(r.Error, margin))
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
		fmt.Fprintf(w, "%slog %s: %s\n", margin, line.Level, indented(line.Text, margin))
	}
}
