package hook

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// edited is in a folder that checkpoints pass by, unless a call names the file.
const edited = "node_modules/a"

func withCheckpoints(t *testing.T, commands map[string]pipeline.Command) helped {
	return newHelpedWith(t, station.Config{Checkpoints: &station.Checkpoints{}}, commands, map[string]string{edited: "as it was"})
}

// write is a call of Gemini's that gives the file a text.
func (h helped) write(text string) {
	call := object{"tool_name": "write_file", "tool_input": object{"file_path": edited, "content": text}, "tool_response": object{"llmContent": "ok"}}
	h.send(gemini, "BeforeTool", call)
	h.Check(os.WriteFile(filepath.Join(h.workspace, edited), []byte(text), 0o600))
	h.send(gemini, "AfterTool", call)
}

// undo returns the file's text afterwards.
func (h helped) undo(request client.CheckpointsUndoInput) string {
	h.Helper()
	request.Folder = h.workspace
	_, err := h.Owner.CheckpointsUndo(h.Context(), request)
	h.Check(err)
	text, err := os.ReadFile(filepath.Join(h.workspace, edited))
	h.Check(err)
	return string(text)
}

func TestOneUndoTakesBackAnEditAndItsFormatting(t *testing.T) {
	h := withCheckpoints(t, map[string]pipeline.Command{"format": script(`printf ', formatted' >> "$1"`, pipeline.PathsWord)})
	h.plugin("formatter", `
		onToolResult: ({ tool, ran }) => (ran ? {} : { run: "format", paths: tool.paths }),
		onStop: ({ changed, ran }) => (ran ? {} : { run: "format", paths: changed }),
	`, "onToolResult", "onStop")
	h.write("first")
	h.write("second")
	h.send(gemini, "AfterAgent", nil)
	h.same(h.undo(client.CheckpointsUndoInput{}), "first, formatted")
	h.same(h.undo(client.CheckpointsUndoInput{}), "as it was")
}

func TestBeingSentBackBeginsNoTurnForUndo(t *testing.T) {
	h := withCheckpoints(t, nil)
	h.plugin("nag", `onStop: () => ({ decision: "continue", reason: "go on" })`, "onStop")
	h.write("of an earlier turn")
	h.prompt(gemini, "work")
	h.write("first")
	h.prompt(gemini, h.send(gemini, "AfterAgent", nil).Reason)
	h.write("second")
	h.same(h.undo(client.CheckpointsUndoInput{Turn: new(true)}), "of an earlier turn")
}
