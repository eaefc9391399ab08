package pipeline

import "time"

// PathsWord is the word of a command's line that stands for the files to run it on.
const PathsWord = "{paths}"

// Command is one that a repository's policy names, and that a hook may ask to have run.
type Command struct {
	// Run is the program and its arguments, for no shell. One argument may be PathsWord.
	Run []string
	// Files are globs from the workspace, which choose among the paths. With none, every path counts.
	Files []string
	// Timeout is the catalogue's runTimeoutMs if it is zero, and never more than runLongestMs.
	Timeout time.Duration
}

// Commands returns a workspace's commands by name, and only those that the owner
// has trusted. Hooks wait for it, so it must be quick. Nobody changes the map.
type Commands func(workspace string) map[string]Command

// RunRequest is a plugin's wish to have one run.
type RunRequest struct {
	Plugin, Name string
	Paths        []string
}
