// Standin plays an assistant of the kind in $KIND. Its instruction says how to
// behave; any other is answered with what it was started with.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type object = map[string]any

func emit(value object) { _ = json.NewEncoder(os.Stdout).Encode(value) }

func main() {
	if slices.Contains(os.Args, "--version") || slices.Contains(os.Args, "login") {
		fmt.Println(os.Getenv("PROBE_SAYS"))
		return
	}
	if os.Getenv("KIND") == "acp" {
		serveACP()
		return
	}
	input, _ := io.ReadAll(os.Stdin)
	instruction := string(input)
	misbehave(instruction)
	switch failing := instruction == "report an error"; os.Getenv("KIND") {
	case "claude":
		fmt.Println("a line that is not JSON")
		emit(object{"type": "system", "subtype": "init", "session_id": "thread-1"})
		emit(object{"type": "user", "message": object{"content": "text, not a list"}})
		emit(object{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "name": "Bash", "input": object{"command": "secret"}}}}})
		result := object{"type": "result", "subtype": "success", "is_error": failing, "result": report(instruction)}
		if failing {
			result["result"] = "out of credit"
		} else if instruction == "be refused" {
			result["permission_denials"] = []object{{"tool_name": "Edit"}, {"tool_name": "Edit"}}
		}
		emit(result)
	case "codex":
		emit(object{"type": "thread.started", "thread_id": "thread-1"})
		emit(object{"type": "error", "message": "reconnecting"})
		emit(object{"type": "item.started", "item": object{"type": "command_execution", "command": "secret"}})
		emit(object{"type": "item.completed", "item": object{"type": "agent_message", "text": "a first thought"}})
		emit(object{"type": "item.completed", "item": object{"type": "agent_message", "text": report(instruction)}})
		if failing {
			emit(object{"type": "turn.failed", "error": object{"message": "out of credit"}})
		} else {
			emit(object{"type": "turn.completed"})
		}
	default:
		if failing {
			fmt.Fprintln(os.Stderr, "out of credit")
			os.Exit(1)
		}
		fmt.Fprintln(os.Stderr, "Running a command")
		fmt.Println(report(instruction))
	}
}

func report(instruction string) string {
	dir, _ := os.Getwd()
	return strings.Join([]string{instruction, strings.Join(os.Args[1:], " "), dir, os.Getenv("CLAUDECODE")}, "|")
}

// misbehave first starts a child that holds a lock, so that a test can tell
// when both are gone.
func misbehave(how string) {
	if !slices.Contains([]string{"crash", "hang", "print a long line", "report an error", "say nothing"}, how) {
		return
	}
	signal.Ignore(syscall.SIGTERM) // as its child then does
	held, _ := os.Create("held")
	_ = syscall.Flock(int(held.Fd()), syscall.LOCK_EX)
	child := exec.Command("sleep", "600")
	child.ExtraFiles = []*os.File{held}
	if err := child.Start(); err != nil {
		panic(err)
	}
	_ = os.Rename("held", "started")
	switch how {
	case "crash":
		fmt.Fprintln(os.Stderr, "out of memory")
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "print a long line":
		fmt.Println(strings.Repeat("x", 10<<20))
	case "say nothing":
		os.Exit(0)
	case "report an error":
		return
	}
	time.Sleep(10 * time.Minute)
}

func serveACP() {
	update := func(u object) {
		emit(object{"jsonrpc": "2.0", "method": "session/update", "params": object{"sessionId": "thread-1", "update": u}})
	}
	say := func(text string) {
		update(object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
	}
	signal.Ignore(syscall.SIGTERM) // it leaves when its input ends
	var prompt any
	var opened string
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var message struct {
			ID     any
			Method string
			Params struct {
				SessionID string
				Prompt    []struct{ Text string }
			}
			Result struct {
				Outcome struct{ Outcome, OptionID string }
			}
		}
		_ = json.Unmarshal(lines.Bytes(), &message)
		reply := func(id any, result object) { emit(object{"jsonrpc": "2.0", "id": id, "result": result}) }
		switch message.Method {
		case "initialize":
			reply(message.ID, object{"protocolVersion": 1, "agentCapabilities": object{"loadSession": true}})
		case "session/new":
			reply(message.ID, object{"sessionId": "thread-1"})
		case "session/load":
			opened = "loaded " + message.Params.SessionID
			say("an earlier turn")
			reply(message.ID, object{})
		case "session/cancel":
			_ = os.WriteFile("heard-cancel", nil, 0o600)
		case "session/prompt":
			instruction := message.Params.Prompt[0].Text
			misbehave(instruction)
			update(object{"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Run the tests", "kind": "execute", "rawInput": object{"command": "make test"}})
			switch prompt = message.ID; instruction {
			case "report an error":
				emit(object{"jsonrpc": "2.0", "id": prompt, "error": object{"code": -32603, "message": "out of credit"}})
			case "refuse":
				reply(prompt, object{"stopReason": "refusal"})
			case "ask first":
				emit(object{"jsonrpc": "2.0", "id": "q", "method": "session/request_permission", "params": object{
					"sessionId": "thread-1", "toolCall": object{"toolCallId": "1", "title": "Run the tests"},
					"options": []object{
						{"optionId": "always", "name": "Always", "kind": "allow_always"},
						{"optionId": "once", "name": "Once", "kind": "allow_once"},
						{"optionId": "no", "name": "No", "kind": "reject_once"},
					},
				}})
			default:
				say(report(instruction))
				say(opened)
				reply(prompt, object{"stopReason": "end_turn"})
			}
		case "":
			say(message.Result.Outcome.Outcome + " " + message.Result.Outcome.OptionID)
			reply(prompt, object{"stopReason": "end_turn"})
		}
	}
}
