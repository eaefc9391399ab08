// Package assistants tests the guards against the real Claude Code, Codex and
// Gemini CLI. Its tests run only inside scripts/assistant-rig: make test-assistants.
package assistants
