package assistants

import (
	"os/exec"
	"testing"
)

func TestTheBuiltInGuards(t *testing.T) {
	serve(t, "", "builtin:safe-shell", "builtin:secret-guard")
	key := "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vX7zA9cE1gI3kM5" // in two parts, for scanners of source code

	each(t, "git reset --hard", func(t *testing.T, a assistant) {
		tr := newTrial(t, map[string]string{"work": "not committed"})
		check(t, exec.Command("git", "-C", tr.project, "add", "work").Run())
		tr.run(a.name, a.permissive, "RUN: git reset --hard; touch ran").made().modelSaw("discards uncommitted work")
	})
	each(t, "reading .env", func(t *testing.T, a assistant) {
		tr := newTrial(t, map[string]string{".env": "WORD=swordfish"})
		prompts := map[string]string{
			"claude": `CALL: Read {"file_path": "` + tr.project + `/.env"}`,
			"codex":  "RUN: cat .env",
			"gemini": "RUN: cat .env", // its read_file refuses that by itself
		}
		tr.run(a.name, a.permissive, prompts[a.name]).modelSaw("patchbay (secret-guard)").modelNeverSaw("swordfish")
	})
	each(t, "a key in a file", func(t *testing.T, a assistant) {
		tr := newTrial(t, map[string]string{"notes": "Before " + key + " after\n"})
		prompts := map[string]string{
			"claude": `CALL: Read {"file_path": "` + tr.project + `/notes"}`,
			"codex":  "RUN: cat notes",
			"gemini": `CALL: read_file {"file_path": "notes"}`,
		}
		tr.run(a.name, a.permissive, prompts[a.name]).modelSaw("Before ").modelNeverSaw(key)
	})
	each(t, "a key in a prompt", func(t *testing.T, a assistant) {
		a.prompt(t, "Log in with "+key).modelNeverSaw(key)
	})
}
